"""The special methods that Lua can use."""

from typing import Final

_ARITHMETIC: Final = {
    **{name: name for name in ("add", "sub", "mul", "mod", "pow")},
    "truediv": "div",
    "floordiv": "idiv",
    "lshift": "shl",
    "rshift": "shr",
    **{name: f"b{name}" for name in ("and", "or", "xor")},
}
OPERATORS: Final = {
    **{f"__{side}{name}__": side + lua for name, lua in _ARITHMETIC.items() for side in ("", "r")},
    "__neg__": "unm",
    "__invert__": "bnot",
    "__eq__": "eq",
    "__lt__": "lt",
    "__le__": "le",
    "__gt__": "rlt",
    "__ge__": "rle",
}
"""Lua's name for the operator of each special method. With an "r", the object is on the right."""

SPECIAL_METHODS: Final = frozenset(
    {
        *OPERATORS,
        "__ne__",
        "__call__",
        "__getitem__",
        "__setitem__",
        "__iter__",
        "__len__",
        "__str__",
    }
)
"""All that may be exposed. Lua derives `~=` from `==`, so `__ne__` adds nothing."""
