"""The guest's half of wire.py: its requests, and the values and errors that cross."""

import builtins
import dataclasses
import enum
import functools
import inspect
import itertools
import numbers
import os
import sys
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence, Set
from types import FrameType, FunctionType, MethodType
from typing import Any, Final

import wit_world

from modhost.core.errors import ModError, StoppedError
from modhost.core.exposure.introspection import signature_of
from modhost.core.faults.fault import MOD_MARK
from modhost.core.limits import Limits
from modhost.exports.python_tables import PythonTable
from modhost.sandbox import wire
from modhost.sandbox.wire import Tables

MARKS: Final = "__modhost_marks__"
"""The attribute of a function that lists the host's decorators on it."""
IS_HOSTS: Final = "__modhost_is_hosts__"
"""The attribute of a function that only calls a method of the host's."""
IS_HANDED_ON: Final = "__modhost_handed_on__"
"""The attribute of an error that is another mod's fault."""

objects: Final[dict[int, Any]] = {}
"""The functions and objects that the host holds, by number."""
codes: Final[list[Any]] = [None]
"""The code of each function that has crossed, by number."""
last_error: Final[list[Any]] = [0, None]
"""The last error that has left the guest, and its number, in case the host hands it back."""
read_ahead: Final[list[dict[str, float]]] = []
"""The numbers that came with the running call, each as a proxy's `__dict__`."""

decoder: Final = wire.Decoder()
decoder.tags.update(r=objects.__getitem__, B=lambda name: getattr(builtins, name, object))
converters: Final[list[Callable[[Any], tuple[str, Any] | None]]] = []
"""Each returns the tag and the payload for a value of its kind, and None for any other."""

_USUAL_REPLIES: Final = {"": None, "true": True, "false": False}
_numbers: Final[dict[Any, int]] = {}
_next_number: Final = itertools.count(1).__next__
_headings: Final[dict[Any, str]] = {}
_code_numbers: Final[dict[Any, int]] = {}


class NotInSandboxError(ModError):
    """The mod has tried what only a mod with full rights can do."""


@dataclasses.dataclass
class ByReference:
    """Marks a value that is to stay in the guest, even if it is a container."""

    value: Any
    is_data: bool = False
    """Whether other mods are to have it as a container, and not as a table with methods."""


class GuestEncoder(wire.Encoder):
    """Writes a mod's values for the host."""

    def encode(self, value: Any, depth: int = 0) -> str:
        if self.tables is not None and type(value) is dict and _has_function(value):
            value = ByReference(value)
        return super().encode(value, depth)

    def encode_other(self, value: Any, depth: int) -> str:
        cls = type(value)
        if (own := getattr(cls, "__wire__", None)) is not None:
            return own(value, self, depth)  # type: ignore[no-any-return]
        if cls is ByReference or cls is PythonTable:
            tag = "D" if cls is ByReference and value.is_data else "O"
            return f'{{"{tag}":{number_of(value.value)}}}'
        if cls is not FunctionType and cls is not MethodType:
            for convert in converters:
                if (converted := convert(value)) is not None:
                    tag, payload = converted
                    text = self.encode(payload, depth)
                    return f'{{"{tag}":{text}}}' if tag else text
            if isinstance(value, bytes | bytearray | memoryview):
                return self.encode_bytes(bytes(value))
            if (plain := _as_plain(value)) is not value:
                return self.encode(plain, depth + 1)
            if not is_function(value):
                return f'{{"O":{number_of(value)}}}'
        marks = getattr(value, MARKS, ())
        heading = f"{_heading(value)},{encoder.encode_all(marks) if marks else '[]'}"
        return f'{{"F":[{number_of(value)},{heading}]}}'


class _PlainCallEncoder(GuestEncoder):
    """The encoder outside a call between mods, which has nothing to test first."""

    encode = wire.Encoder.encode


encoder: Final = _PlainCallEncoder(Limits())


def number_of(value: Any) -> int:
    if (number := _numbers.get(key := _identity(value))) is None:
        number = _numbers[key] = _next_number()
        objects[number] = value
    return number


def forget(number: int) -> None:
    if number in objects:
        del _numbers[_identity(objects.pop(number))]


def _identity(value: Any) -> Any:
    """Python makes a new bound method each time that one is read."""
    return (id(value.__func__), id(value.__self__)) if type(value) is MethodType else id(value)


def _has_function(table: dict[Any, Any]) -> bool:
    return any(type(key) is str and callable(item) for key, item in table.items())


def is_function(value: Any) -> bool:
    """Return whether a value crosses as a function. An object with hooks does not."""
    if type(value) in (FunctionType, MethodType) or isinstance(value, type):
        return True
    return callable(value) and not any(name.startswith("on_") for name in dir(value))


def _as_plain(value: Any) -> Any:
    """Return a built-in value for an instance of a class like one, and anything else as it is."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, str | os.PathLike):
        return "".join(str.__iter__(os.fspath(value)))
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Iterator | MappingView):
        return tuple(value) if isinstance(value, tuple) else list(value)  # type: ignore[arg-type]
    return set(value) if isinstance(value, Set) else value


def _heading(function: Any) -> str:
    """Return a function's code, name, place, kind and parameters, as text."""
    inner = function.__func__ if type(function) is MethodType else function
    if type(inner) is not FunctionType or vars(inner).keys() & {"__wrapped__", IS_HOSTS}:
        return _new_heading(function)
    defaults = len(inner.__defaults__ or ()), len(inner.__kwdefaults__ or ())
    if (key := (id(inner.__code__), inner is function, defaults)) not in _headings:
        _headings[key] = _new_heading(function)  # That keeps the code, and so its id, in use.
    return _headings[key]


def _new_heading(function: Any) -> str:
    inner = function
    while isinstance(inner, functools.partial):
        inner = inner.func
    if id(code := getattr(inner, "__code__", None)) not in _code_numbers:
        _code_numbers[id(code)] = len(codes)
        codes.append(code)
    written = getattr(getattr(inner, "__wrapped__", inner), "__code__", None)
    place = f"{written.co_filename}:{written.co_firstlineno}" if written else ""
    kind = "async" if inspect.iscoroutinefunction(function) else "plain"
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        kind = "generator"
    try:
        parameters = _parameters(function)
    except (TypeError, ValueError):
        parameters = "args,2,0"
    name = str(getattr(inner, "__name__", type(inner).__name__))
    return encoder.encode_all([_code_numbers[id(code)], name, place, kind, parameters])[1:-1]


def _parameters(function: Any) -> str:
    if type(function) is MethodType and hasattr(function.__func__, IS_HOSTS):
        return request("parameters", function.__self__.__handle__, function.__name__)  # type: ignore[attr-defined,no-any-return]
    listed = signature_of(function).parameters.values()
    return " ".join(f"{e.name},{e.kind:d},{e.default is not e.empty:d}" for e in listed)


def forget_reads() -> None:
    """Drop the numbers that were read ahead. Call it whenever the host has run."""
    while read_ahead:
        read_ahead.pop().clear()


def request(*message: Any) -> Any:
    """Have the host do an operation, and return its result."""
    return receive(wit_world.request(encoder.encode_all(message)))


def request_between_mods(tables: Tables, *message: Any) -> Any:
    """Do the same for a call of another mod, whose changes to the arguments come back."""
    text = GuestEncoder(encoder.limits, tables).encode_all(message)
    return receive(wit_world.request(wire.BETWEEN_MODS + text), tables)


def receive(reply: str, tables: Tables | None = None) -> Any:
    """Return the value, or raise the error, that the host's reply stands for."""
    if read_ahead:
        forget_reads()
    if reply in _USUAL_REPLIES:
        return _USUAL_REPLIES[reply]
    if reply[0] in "!.":
        raise StoppedError("it was stopped") if reply == wire.STOP else _error(reply)
    if tables is None:
        return decoder.scan(reply, 0)[0]
    result, changes = decoder.decode(reply, 0, tables)
    tables.apply(changes)
    return result


def _error(reply: str) -> BaseException:
    cls, text, number, is_handed_on = decoder.scan(reply, 1)[0]
    if number and number == last_error[0]:
        return last_error[1]  # type: ignore[no-any-return]
    error = cls.__new__(cls)
    (ModError if issubclass(cls, ModError) else BaseException).__init__(error, text)
    setattr(error, IS_HANDED_ON, is_handed_on)
    return error  # type: ignore[no-any-return]


def mod_frames() -> Iterator[FrameType]:
    """Yield the running frames of the mod's own code, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if MOD_MARK in frame.f_globals:
            yield frame
        frame = frame.f_back
