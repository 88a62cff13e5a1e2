"""The one registry of how each type travels between Python and a mod's language.

Arguments, results, fields, events, exports, service data and storage all consult it, and so does
the SDK. Scalars, strings and game objects travel as they are, and have no entry.
"""

import enum
import numbers
import os
from abc import ABC
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, Final, Literal, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from modhost.core.fs.files import Resource
from modhost.core.ownership.resources import resource

Kind: TypeAlias = Literal["value", "string", "number", "list", "mapping", "object"]

_MAX_HOLES: Final = 1000
"""How many more nils than items a table may have and still count as a list."""


class RawText(str):
    """A Lua string that is not UTF-8. Each invalid byte is a lone surrogate, so none is lost."""

    __slots__ = ()


def to_bytes(text: str) -> bytes:
    """Return a string's UTF-8, with the bytes of a `RawText` as they were."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="surrogatepass")


def to_text(data: bytes) -> str:
    """Return a Lua string as text, or as `RawText` if it is not UTF-8."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return RawText(data.decode(errors="surrogateescape"))


def key_order(key: object) -> tuple[int, Any]:
    """Order keys the same way in every process: numbers, strings, tuples, and then the rest."""
    if isinstance(key, int | float):
        return 0, key
    if isinstance(key, str | bytes):
        return 1, key if isinstance(key, str) else to_text(key)
    if isinstance(key, tuple | frozenset):
        return 2, list(map(key_order, key if isinstance(key, tuple) else _sorted(key)))
    return key_order(key.value) if isinstance(key, enum.Enum) else (3, 0)


class TableField(NamedTuple):
    """One key of the table that may be given in place of an object."""

    name: str
    annotation: Any
    required: bool
    positional: bool


def as_key(value: Any) -> Any:
    """Return a value with its lists as tuples, so that it can be a key or a member of a set."""
    return tuple(map(as_key, value)) if type(value) is list else value


@dataclass(frozen=True)
class Converter:
    """How the instances of one class, and of its subclasses, travel."""

    cls: type
    kind: Kind
    """What a mod sees. An "object" stays a game object, and only gains `from_plain`."""
    to_plain: Callable[[Any], Any] = lambda value: value
    """Returns a scalar, string, bytes, iterable or mapping that stands for an instance."""
    from_plain: Callable[[Any, Any], Any] = lambda cls, value: value
    """Given the expected class and what a mod passed, returns an instance, or else that value."""
    view: Literal["list", "dict", "set", "array"] | None = None
    """The live view through which a field of this type is changed in place, if it can be."""
    table_fields: Callable[[Any], Sequence[TableField]] = lambda cls: ()
    """Given the expected class of an "object", returns the keys that `from_plain` takes."""


class _ArrayLike(ABC):  # noqa: B024
    """numpy's arrays and scalars, recognized without importing numpy."""

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return hasattr(other, "tolist")


class _Array(ABC):  # noqa: B024
    """numpy's arrays."""

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return any(
            f"{each.__module__}.{each.__name__}" == "numpy.ndarray" for each in other.__mro__
        )


def _sorted(items: Any) -> list[Any]:
    return sorted(items, key=key_order)


def to_list(cls: Any, value: Any) -> Any:
    """Accept what Lua cannot tell from a list: an empty table, or one with nils in it."""
    if isinstance(value, dict) and all(type(key) is int and key > 0 for key in value):
        length = max(value, default=0)
        if length <= 2 * len(value) + _MAX_HOLES:
            return [value.get(index + 1) for index in range(length)]
    elif isinstance(value, set | frozenset) and not issubclass(cls, Set):
        return _sorted(value)
    return value.tolist() if isinstance(value, _Array) else value  # type: ignore[attr-defined]


def _to_mapping(cls: Any, value: Any) -> Any:
    if isinstance(value, list):
        return {index: item for index, item in enumerate(value, 1) if item is not None}
    return value


def _to_tuple(cls: Any, value: Any) -> Any:
    value = to_list(cls, value)
    if cls is tuple or hasattr(cls, "_fields") or type(value) not in (list, tuple):
        return value  # pydantic checks and builds these.
    # Without the class's own constructor, whose parameters need not be the items.
    return cls(value) if cls.__new__ is tuple.__new__ else _new_tuple(cls, value)


def _new_tuple(cls: Any, items: Any) -> Any:
    try:
        return cls(*items)
    except TypeError:
        return cls(items)


def _to_array(cls: Any, value: Any) -> Any:
    import numpy

    if isinstance(value := to_list(list, value) if type(value) is dict else value, list):
        array = numpy.array(value)
        return array if array.dtype.kind in "biuf" else value
    return value


def _to_member(cls: Any, value: Any) -> Any:
    """Accept a member's value, or else its name."""
    for member in cls.__members__.values():
        plain = list(member.value) if type(member.value) is tuple else member.value
        if plain == value and isinstance(plain, bool) == isinstance(value, bool):
            return member
    return cls.__members__.get(value, value) if isinstance(value, str) else value


def _to_bytes(cls: Any, value: Any) -> Any:
    return cls(to_bytes(value)) if isinstance(value, str) else value


def _to_path(cls: Any, value: Any) -> Any:
    """Resolve a string inside the mod. Only Python, which has the whole disk, passes a `Path`."""
    return resource(value).on_disk() if isinstance(value, str | Resource) else value


_converters: Final = [  # The first that matches is used.
    Converter(enum.Enum, "value", lambda member: member.value, _to_member),
    Converter(bytes, "string", bytes, _to_bytes),
    Converter(bytearray, "string", bytes, _to_bytes),
    Converter(str, "string", str.__str__),
    Converter(os.PathLike, "string", os.fspath, _to_path),
    Converter(_Array, "value", lambda array: array.tolist(), _to_array, view="array"),
    Converter(_ArrayLike, "value", lambda scalar: scalar.tolist()),
    Converter(numbers.Integral, "number", int),
    Converter(numbers.Real, "number", float),
    Converter(dict, "mapping", from_plain=_to_mapping, view="dict"),
    Converter(Mapping, "mapping", from_plain=_to_mapping),
    Converter(list, "list", from_plain=to_list, view="list"),
    Converter(tuple, "list", from_plain=_to_tuple),
    Converter(set, "list", _sorted, to_list, view="set"),
    Converter(Set, "list", _sorted, to_list),
    Converter(Sequence, "list", from_plain=to_list),
    Converter(Iterator, "list", from_plain=to_list),
    Converter(type({}.values()), "list"),
]
_by_class: Final[WeakKeyDictionary[type, Converter | None]] = WeakKeyDictionary()


def register(converter: Converter) -> None:
    """Add an entry, which goes before all others."""
    _converters.insert(0, converter)
    _by_class.clear()


def unregister(converter: Converter) -> None:
    """Remove an entry, if it is there."""
    _converters[:] = [each for each in _converters if each is not converter]
    _by_class.clear()


def converter_for(cls: type) -> Converter | None:
    """Return the entry for a class, if it has one."""
    try:
        return _by_class[cls]
    except KeyError:
        found = _by_class[cls] = next((c for c in _converters if issubclass(cls, c.cls)), None)
        return found
