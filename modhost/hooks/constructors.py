"""Making an instance from a table, for the classes that were exposed with `construct`."""

import math
from collections.abc import Callable
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.exposure.expose import HELD_TYPE, Field, class_cache, exposed_members
from modhost.core.exposure.introspection import hints_of, signature_of
from modhost.core.values.converters import Converter, TableField
from modhost.core.values.signatures import Signature


def constructing(cls: type, declared: Callable[..., Any] | None) -> Converter:
    """Return the converter that builds a class. `declared` has its constructor's signature."""

    def constructor(expected: type) -> _Constructor:
        cache = class_cache(expected)
        if _Constructor not in cache:
            is_inherited = _initializer(expected) is _initializer(cls)
            cache[_Constructor] = _Constructor(expected, declared if is_inherited else None)
        found: _Constructor = cache[_Constructor]
        return found

    return Converter(
        cls,
        "object",
        from_plain=lambda expected, value: constructor(expected).build(value),
        table_fields=lambda expected: constructor(expected).fields,
    )


def _initializer(cls: Any) -> Any:
    """Return the method that takes a class's arguments, or None if it is written in C."""
    for base in cls.__mro__:
        for name in ("__init__", "__new__"):
            if name in vars(base) and hasattr(method := getattr(base, name), "__code__"):
                return method
    return None


class _Constructor:
    """A class's constructor, whose arguments a table gives by position or by name."""

    def __init__(self, cls: type, declared: Callable[..., Any] | None) -> None:
        self._cls = cls
        types = {
            name: Any if (annotation := each.annotation()) is HELD_TYPE else annotation
            for name, each in exposed_members(cls).items()
            if isinstance(each, Field)
        }
        function = declared or _initializer(cls)
        self._is_assumed = function is None
        if function is None:
            function = _taking(list(types))
        else:
            types.update(hints_of(function, cls))
        self._signature = Signature(function, cls.__name__, cls, skip=1, types=types)
        self.fields: Final = [
            TableField(
                each.name, each.annotation, each.required, each in self._signature.positional
            )
            for each in self._signature.named.values()
        ]

    def build(self, value: Any) -> Any:
        """Return an instance for a table, and anything else as it is."""
        if type(value) not in (list, dict):
            return value
        items, names = (value, {}) if isinstance(value, list) else _split(value)
        try:
            arguments, keywords = self._signature.bind(items, names)
            if self._is_assumed and keywords:
                raise ValueError(f"it needs '{self.fields[len(arguments)].name}' as well")
            made = self._cls(*arguments, **keywords)
        except (ModError, TypeError, ArithmeticError) as error:
            # A ValueError lets pydantic try the other choices of a union.
            raise ValueError(error.message if isinstance(error, ModError) else error) from None
        if self._is_assumed and not all(_holds(made, *each) for each in names.items()):
            raise ValueError("its constructor does not take these fields in this order")
        return made


def _split(table: dict[Any, Any]) -> tuple[list[Any], dict[str, Any]]:
    """Return the items and the named fields of a table such as `{1, 2, label = "a"}`."""
    names = {key: item for key, item in table.items() if isinstance(key, str)}
    positions = range(1, len(table) - len(names) + 1)
    if not all(position in table for position in positions):
        raise ValueError("its items must be numbered from 1, with no nil among them")
    return [table[position] for position in positions], names


def _taking(names: list[str]) -> Callable[..., Any]:
    """Return a signature for a constructor written in C: the exposed fields, in order."""

    def function(self: Any, *more: Any) -> None: ...

    signature = signature_of(function)
    first, more = signature.parameters.values()
    fields = [first.replace(name=name, default=None) for name in names]
    function.__signature__ = signature.replace(parameters=[first, *fields, more])  # type: ignore[attr-defined]
    return function


def _holds(made: object, name: str, value: Any) -> bool:
    held = getattr(made, name)
    if isinstance(held, float) and isinstance(value, int | float):
        return math.isclose(held, value, rel_tol=1e-6)  # C may keep it in 32 bits.
    return bool(held == value)
