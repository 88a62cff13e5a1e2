"""Game objects as a sandboxed mod sees them. Their classes are made from the exposed members."""

import collections
import dataclasses
import enum
import functools
import gc
import itertools
import sys
import weakref
from collections.abc import Callable, Collection, Generator, Iterator
from types import GenericAlias
from typing import Any, ClassVar, Final

import wit_world

from modhost.core import errors
from modhost.core.exposure.operators import OPERATORS
from modhost.core.fs.files import MissingFileError
from modhost.sandbox.guest import link, widgets
from modhost.sandbox.guest.link import (
    NotInSandboxError,
    encoder,
    forget_reads,
    read_ahead,
    receive,
    request,
)
from modhost.sandbox.wire import (
    FIELD_BITS,
    LEAST_FLOAT,
    Tables,
    pack_number,
    unpack_number,
)

CLASS_NUMBER: Final = "__class_number__"

classes: Final[dict[int, Any]] = {}
"""The stand-in for each of the host's classes, by number."""
own_classes: Final[dict[str, Any]] = {
    f"{each.__module__}.{each.__name__}": each
    for each in (MissingFileError, *vars(errors).values())
    if isinstance(each, type)
}
"""The classes that are written for the guest, by the full name of the host's."""
held: Final[dict[int, Any]] = {}
"""The proxies by their handles."""
_parked: Final[dict[int, Any]] = {}
"""The proxies that the mod refers to only weakly. They last as long as their objects."""
_method_numbers: Final[dict[str, int]] = {}
_LARGEST_SHORT: Final = (1 << 30) - 1
_LEAST_SHORT: Final = -_LARGEST_SHORT
_PADDING: Final = (0, 0, 0), (0, 0), (0,), ()
_new: Final = object.__new__
_set: Final = object.__setattr__


class HostHandle:
    """What stands for anything that the host holds for the guest."""

    __slots__ = ("__handle__", "__weakref__")
    __handle__: int

    def __wire__(self, encoder: Any, depth: int) -> str:
        return f'{{"h":{self.__handle__}}}'

    def __copy__(self) -> Any:
        return self

    def __deepcopy__(self, memo: object) -> Any:
        return self


class HostObject(HostHandle):
    """A game object. Its `__dict__` has only what was read ahead."""

    __fields__: ClassVar[dict[str, int]] = {}
    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def __new__(cls, *args: Any, **keywords: Any) -> Any:
        if CLASS_NUMBER not in vars(cls):
            problem = f"a sandboxed mod cannot extend the game's classes, as {cls.__name__} does."
            raise NotInSandboxError(problem)
        return request("construct", vars(cls)[CLASS_NUMBER], args, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        if isinstance(found := request("get", self.__handle__, name), type):
            setattr(type(self), name, found)  # A widget's class.
        return found

    def __setattr__(self, name: str, value: Any) -> None:
        number = value if type(value) is float and value > LEAST_FLOAT else pack_number(value)
        field = self.__fields__.get(name)
        if field is None or number != number:
            request("set", self.__handle__, name, value)
        elif wit_world.write(self.__handle__ << FIELD_BITS | field, number):
            request("outcome")
        elif read_ahead:
            forget_reads()

    def __hash__(self) -> int:
        return self.__handle__  # So that a set of objects has one order in every run.

    def __str__(self) -> str:
        return request("text", self.__handle__)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<{self}>"


set_fields: Final = vars(HostObject)["__dict__"].__set__


class HostFunction(HostHandle):
    """A function of the game's, or of another mod's."""

    __slots__ = ("_is_mods", "takes_self")
    _is_mods: bool
    takes_self: bool

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if not self._is_mods:
            return request("invoke", self.__handle__, args, keywords)
        tables = Tables()
        named = tuple(keywords.items())
        result = link.request_between_mods(tables, "invoke", self.__handle__, args, named)
        if type(result) is HostAwaitable:
            result.tables = tables
        return result


class HostAwaitable(HostHandle):
    """What the host awaits for the guest. `calls.py` takes it from the coroutine that yields it."""

    __slots__ = ("tables",)
    tables: Tables | None

    def __await__(self) -> Generator[Any, None, Any]:
        yield self
        return receive(wit_world.request('["outcome"]'), getattr(self, "tables", None))


def proxy_for(handle: int, cls: Any) -> Any:
    """Return the one proxy that has a handle."""
    if (proxy := held.get(handle)) is None:
        if (proxy := _parked.pop(handle, None)) is None:
            _set(proxy := _new(cls), "__handle__", handle)
        held[handle] = proxy
    return proxy


def adopt(proxy: HostHandle, handle: int) -> None:
    """Make an object of the mod's own the proxy for a handle."""
    _set(proxy, "__handle__", handle)
    held[handle] = proxy


def sweep(freed: set[int], *, thoroughly: bool) -> tuple[list[int], list[int]]:
    """Return the handles that the mod has dropped, and those that it refers to only weakly."""
    for handle in freed:
        _parked.pop(handle, None)
    if thoroughly:
        gc.collect()
    held[0] = object()  # To learn how many references the search itself makes.
    counts = {handle: sys.getrefcount(each) for handle, each in held.items()}
    del held[0]
    least, released, parked = counts.pop(0), [], []
    for handle in [handle for handle, count in counts.items() if count <= least]:
        if weakref.getweakrefcount(proxy := held.pop(handle)):
            _parked[handle] = proxy
            parked.append(handle)
        else:
            released.append(handle)
    return released, parked


@functools.cache
def method(name: str) -> Callable[..., Any]:
    """Return the function that calls a method. All classes share it."""

    def call(self: Any, /, *args: Any, **keywords: Any) -> Any:
        if keywords:
            return request("call", self.__handle__, name, args, keywords)
        for each in args:
            if type(each) is not int or not _LEAST_SHORT < each < _LARGEST_SHORT:
                break
        else:
            if (count := len(args)) <= 3:
                first, second, third = args + _PADDING[count]
                method = self.__handle__ << FIELD_BITS | _method_numbers[name]
                return receive(wit_world.call(method, count, first, second, third))
        text = encoder.encode_all(args, 1)
        return receive(wit_world.request(f'["call",{self.__handle__},{quoted},{text}]'))

    quoted = encoder.encode(name)
    call.__name__ = call.__qualname__ = name
    setattr(call, link.IS_HOSTS, True)
    return call


def _passing_references(name: str, flags: list[bool]) -> Callable[..., Any]:
    """Return a method whose flagged parameters take a dict as itself, as `add_hook` does."""

    def call(self: Any, /, *args: Any, **keywords: Any) -> Any:
        pairs = itertools.zip_longest(args, flags[: len(args)])
        given = (link.ByReference(e) if flag and type(e) is dict else e for e, flag in pairs)
        return method(name)(self, *given, **keywords)

    return call


class _HostField:
    """An exposed field. With no `__set__`, it gives way to a number that was read ahead."""

    __slots__ = ("_has_number", "_message", "_number")

    def __init__(self, name: str, number: int) -> None:
        self._number, self._has_number = number, True
        self._message = f'["get",%d,{encoder.encode(name)}]'

    def __get__(self, target: Any, cls: type | None = None) -> Any:
        if target is None:
            return self
        if self._has_number:
            packed = wit_world.read(target.__handle__ << FIELD_BITS | self._number)
            if read_ahead:
                forget_reads()
            if packed > LEAST_FLOAT:
                return packed
            if packed == packed:
                return unpack_number(packed)
        text = '["outcome"]' if self._has_number else self._message % target.__handle__
        value = receive(wit_world.request(text))
        self._has_number = type(value) is int or type(value) is float
        return value


def _special_methods(names: Collection[str]) -> dict[str, Any]:
    """Return the methods by which Python's own syntax reaches the exposed ones."""

    def asking(operation: str) -> Callable[..., Any]:
        return lambda self, *args: request(operation, self.__handle__, *args)

    def operator(name: str) -> Callable[..., Any]:
        return lambda self, *operands: request("operate", self.__handle__, name, operands)

    found: dict[str, Any] = {name: operator(OPERATORS[name]) for name in names if name in OPERATORS}
    if "__iter__" in names or "__getitem__" in names:
        found |= {"__getitem__": asking("get_item"), "__contains__": asking("contains")}
        found["__iter__"] = lambda self: iter(request("items", self.__handle__))
    if "__iter__" in names or "__len__" in names:
        found["__len__"] = asking("length")
    if "__iter__" in names and "__len__" not in names:
        found["__bool__"] = lambda self: True
    return found | {"__hash__": HostObject.__hash__, "__str__": HostObject.__str__}


def members_of(described: dict[str, Any]) -> dict[str, Any]:
    _method_numbers.update(names := described["methods"])
    members = {name: method(name) for name in names if name != "__ne__"} | _special_methods(names)
    members |= {name: _passing_references(name, f) for name, f in described["by_reference"].items()}
    members |= {name: _HostField(name, number) for name, number in described["fields"].items()}
    if described["is_awaitable"]:
        members["__await__"] = _await_object
    if described["event_name"] is not None:
        members["event_name"] = described["event_name"]
    return members | {"__fields__": described["fields"]}


def _await_object(self: Any) -> Generator[Any, None, Any]:
    yield self
    return request("outcome")


def class_for(number: int) -> Any:
    if number not in classes:
        classes[number] = cls = _make_class(request("class", number), number)
        type.__setattr__(cls, CLASS_NUMBER, number)
    return classes[number]


def _make_class(described: dict[str, Any], number: int) -> Any:
    name, kind = described["name"], described["kind"]
    namespace = {"__module__": described["module"], CLASS_NUMBER: number}
    if (own := own_classes.get(f"{described['module']}.{name}")) is not None:
        for key, member in members_of(described).items() if kind == "object" else ():
            if key not in vars(own):
                setattr(own, key, member)
        return own
    if kind == "enum":
        return _make_enum(name, described["values"], described["bases"])
    if kind == "error":
        return type(name, tuple(described["bases"]), namespace)
    if kind == "widget":
        return widgets.make_class(name, described["bases"], described["fields"], namespace)
    if kind == "record":
        return dataclasses.make_dataclass(name, described["fields"], frozen=True)
    bases = [each for each in described["bases"] if issubclass(each, HostObject)]
    members = members_of(described) | namespace | {"__slots__": ()}
    return type(name, tuple(bases) or (HostObject,), members)


def _make_enum(name: str, values: dict[str, Any], bases: list[str]) -> Any:
    base: Any = enum.Flag if "Flag" in bases else enum.Enum
    mixed = int if "int" in bases else str if "str" in bases else None
    return base(name, values, type=mixed, module="modhost")


def is_record(value: object) -> bool:
    return CLASS_NUMBER in vars(type(value)) and dataclasses.is_dataclass(value)


def _record(payload: list[Any]) -> Any:
    cls = class_for(payload[0])
    return cls(**dict(zip(_field_names(cls), payload[1:], strict=True)))


def _field_names(cls: Any) -> Iterator[str]:
    return (each.name for each in dataclasses.fields(cls) if each.init)


def object_for(payload: Any) -> Any:
    """Return the proxy for a handle and the number of its class."""
    handle, number = payload
    return held[handle] if handle in held else proxy_for(handle, class_for(number))


def _function(payload: list[Any]) -> Any:
    function = proxy_for(payload[0], HostFunction)
    function._is_mods, function.takes_self = payload[1:]
    return function


def _awaitable(payload: list[Any]) -> Any:
    """Return a real coroutine for one of the host's, so that a missing `await` is noticed."""

    async def call() -> Any:
        return await awaitable

    awaitable = proxy_for(payload[0], HostAwaitable)
    if not payload[1]:
        return awaitable
    call.__name__ = call.__qualname__ = payload[1]
    return call()


@functools.cache
def _named_tuple(names: str) -> Any:
    return collections.namedtuple("record", names, rename=True)


def _fields_of(record: Any) -> Iterator[Any]:
    return (getattr(record, name) for name in _field_names(record))


def _convert(value: Any) -> tuple[str, Any] | None:
    if isinstance(value, type) and CLASS_NUMBER in vars(value):
        return "c", vars(value)[CLASS_NUMBER]
    return (
        ("R", [vars(type(value))[CLASS_NUMBER], *_fields_of(value)]) if is_record(value) else None
    )


link.converters.append(_convert)
link.decoder.tags.update(
    h=object_for,
    f=_function,
    a=_awaitable,
    c=class_for,
    R=_record,
    e=lambda payload: class_for(payload[0])(payload[1]),
    N=lambda payload: _named_tuple(payload[0])(*payload[1:]),
)
