"""Widgets, which are built in the guest and cross as a whole tree. The host checks them then."""

import operator
from collections.abc import Callable
from itertools import chain, repeat
from typing import Any, ClassVar

from modhost.sandbox.wire import SCALARS, encode_scalars


class GuestWidget:
    """The base of the stand-ins for the host's widgets and shapes."""

    edits: ClassVar[int] = 0
    """How often a field of any widget has been assigned to after it was made."""
    __class_number__: ClassVar[int]
    __values__: ClassVar[Any]

    def __setattr__(self, name: str, value: Any) -> None:
        GuestWidget.edits += 1
        object.__setattr__(self, name, value)

    def __eq__(self, other: object) -> bool:
        """Return whether two look the same."""
        if type(other) is not type(self):
            return False
        own, others = vars(self), vars(other)
        return own == others or ("fn" in own and own | {"fn": None} == others | {"fn": None})

    __hash__ = None  # type: ignore[assignment]

    def __wire__(self, encoder: Any, depth: int) -> str:
        values = [self.__class_number__, *self.__values__(self.__dict__)]
        if SCALARS.issuperset(map(type, values)):
            return f'{{"w":{encode_scalars(values)}}}'
        return encoder.tagged("w", values, depth)  # type: ignore[no-any-return]


class _Children(tuple[Any, ...]):
    """What a widget holds. A canvas has hundreds of shapes, which are written in one step."""

    __slots__ = ()

    def __wire__(self, encoder: Any, depth: int) -> str:
        if all(map(isinstance, self, repeat(GuestWidget))):
            rows = [(each.__class_number__, *each.__values__(each.__dict__)) for each in self]
            if SCALARS.issuperset(map(type, chain.from_iterable(rows))):
                return encode_scalars([{"w": each} for each in rows])
        return encoder.encode_all(self, depth)  # type: ignore[no-any-return]


def make_class(name: str, bases: list[type], fields: list[Any], namespace: dict[str, Any]) -> type:
    """Return a class whose constructor takes what the host's does."""
    defaults = {field: default[0] for field, _, *default in fields if default}
    written = {f: f"{f}=defaults[{f!r}]" if f in defaults else f for f, *_ in fields}
    positional = [written[field] for field, is_keyword, *_ in fields if not is_keyword]
    keywords = [written[field] for field, is_keyword, *_ in fields if is_keyword]
    parameters = ", ".join(["self", *positional, *(["*", *keywords] if keywords else ())])
    values = ", ".join(f"{f}=Children({f})" if f == "children" else f"{f}={f}" for f in written)
    scope: dict[str, Any] = {"defaults": defaults, "Children": _Children}
    exec(f"def __init__({parameters}): self.__dict__.update({values})", scope)
    scope["__init__"].__qualname__ = name
    values_of = operator.itemgetter(*written) if len(written) > 1 else None
    members = namespace | {"__init__": scope["__init__"], "__values__": values_of}
    return type(name, tuple(bases) or (GuestWidget,), members)


def changes_only(function: Callable[[], Any]) -> Callable[[], Any]:
    """Return a function that gives True in place of a tree that is like the last."""
    last: list[Any] = [-1, None]

    def poll() -> Any:
        tree = function()
        if [GuestWidget.edits, tree] == last:
            return True
        last[:] = GuestWidget.edits, tree
        return str(tree) if tree is True else tree

    poll.__wrapped__ = function  # type: ignore[attr-defined]
    return poll
