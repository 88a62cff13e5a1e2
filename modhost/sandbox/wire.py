"""The messages between the host and the sandbox. Both sides run this module.

A message is JSON in ASCII. An array is a list, and an object has one key, which is a tag: anything
else that crosses is such an object. A request is a list of an operation's name and its arguments.
A reply is a value, or is empty for None. Either may begin with one of the marks below.
"""

import json
import math
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from json.encoder import encode_basestring_ascii as quote
from typing import Any, Final

from modhost.bridge.changes import apply, changes_in
from modhost.core.errors import LimitError
from modhost.core.exposure.foreign import REMOVED, TableChange
from modhost.core.limits import Limits

FAILED: Final = "!"
WAITING: Final = "~"
BETWEEN_MODS: Final = "&"
"""The call's containers are numbered, and its reply has the changes to them too."""
QUICK_CALL: Final = "("
"""A call with only scalars and game objects. It is in marshal's form, which only the host may send,
and has the numbers that the function is likely to read from those objects."""
STOP: Final = "."
"""The whole reply to a mod that has been stopped."""

RETURNS, WAITS, SHOWN = 1, 2, 4
"""The flags of a call into the sandbox."""

ROOT: Final = "/mod/"
"""Where a mod's files seem to be, so that it learns nothing of the real folder."""

FIELD_BITS: Final = 24
"""A short cut names a member by a handle, and below that this many bits for its name's number."""
NAME_MASK: Final = (1 << FIELD_BITS) - 1
_SCALE: Final = 2.0**-1000
_LARGEST_INTEGER: Final = 1 << 51
LEAST_FLOAT: Final = 2 * _LARGEST_INTEGER * _SCALE
"""In a short cut, a number that is further from 0 than this is itself."""

SCALARS: Final = frozenset({int, float, bool, str, type(None)})
_write_scalars: Final = vars(json.encoder)["c_make_encoder"](
    None, None, quote, None, ":", ",", False, False, True
)
_CONSTANTS: Final = {None: "null", True: "true", False: "false"}
_TAGS: Final[dict[type, str]] = {
    list: "",
    set: "s",
    frozenset: "S",
    **dict.fromkeys((dict, defaultdict, OrderedDict, Counter), "d"),
}


def pack_number(value: Any) -> float:
    """Return a value as a short cut carries it: an integer as a tiny float, or else NaN."""
    if type(value) is float:
        return math.nan if -LEAST_FLOAT < value < LEAST_FLOAT and value else value
    if type(value) is int and -_LARGEST_INTEGER < value < _LARGEST_INTEGER:
        return (value + 0.5) * _SCALE
    return math.nan


def unpack_number(number: float) -> float:
    return math.floor(number / _SCALE) if -LEAST_FLOAT < number < LEAST_FLOAT and number else number


def encode_scalars(values: Any) -> str:
    """Return a list or a tuple that has only `SCALARS`, faster than an `Encoder` would."""
    return "".join(_write_scalars(values, 0))


class Tables:
    """The lists, dicts and sets that have crossed in one call between mods, in their order."""

    def __init__(self) -> None:
        self.containers: Final[list[Any]] = []
        self.numbers: Final[dict[int, int]] = {}
        self._before: Final[list[Any]] = []

    def add(self, container: Any) -> Any:
        if not isinstance(container, list | dict | set):
            raise TypeError("only a container has a number")
        self.numbers[id(container)] = len(self.containers)
        self.containers.append(container)
        self._before.append(container.copy())
        return container

    def changes(self) -> list[Any]:
        """Return each container that has changed, its new items, and the keys that it has lost."""
        pairs = zip(self.containers, self._before, strict=True)
        return [
            (
                container,
                tuple(pair for pair in items.items() if pair[1] is not REMOVED),
                tuple(key for key, item in items.items() if item is REMOVED),
            )
            for now, before in pairs
            for container, items in changes_in(now, before)
        ]

    def apply(self, changes: Iterable[Any]) -> None:
        """Make the changes that the other side has found."""
        for container, items, removed in changes:
            own = self.containers[self.numbers[id(container)]]
            apply([TableChange(own, dict(items) | dict.fromkeys(removed, REMOVED))])


class Encoder:
    """Writes values as text. A subclass says how everything but plain data crosses."""

    def __init__(self, limits: Limits, tables: Tables | None = None) -> None:
        self.limits = limits
        self.tables = tables

    def encode(self, value: Any, depth: int = 0) -> str:
        kind = type(value)
        if kind is int:
            return str(value)
        if kind is tuple:
            return f'{{"t":{self.encode_all(value, depth)}}}'
        if kind is list and self.tables is None:
            return self.encode_all(value, depth)
        if value is None or kind is bool:
            return _CONSTANTS[value]
        if kind is str:
            return quote(value)
        if kind is float:
            return repr(value) if math.isfinite(value) else json.dumps(value)
        if (tag := _TAGS.get(kind)) is None:
            return self.encode_other(value, depth)
        if self.tables is not None and kind is not frozenset:
            return self._encode_between_mods(self.tables, tag, value, depth)
        return self._encode_container(tag, value, depth)

    def encode_all(self, values: Iterable[Any], depth: int = 0) -> str:
        """Return values as a list, which has no number of its own."""
        if depth > self.limits.value_depth + 4:  # A message has a few levels of its own.
            raise self.too_deep()
        parts, room, depth = [], self.limits.value_bytes, depth + 1
        for value in values:
            parts.append(text := str(value) if type(value) is int else self.encode(value, depth))
            if (room := room - len(text) - 1) < 0:
                raise self.limits.exceeded("value_bytes", "this value is too large to pass")
        return f"[{','.join(parts)}]"

    def tagged(self, tag: str, values: Iterable[Any], depth: int) -> str:
        return f'{{"{tag}":{self.encode_all(values, depth)}}}'

    def too_deep(self) -> LimitError:
        return self.limits.exceeded("value_depth", "this value nests too deeply, or holds itself")

    def encode_other(self, value: Any, depth: int) -> str:
        """Return the text of what is neither a scalar nor a built-in container."""
        raise NotImplementedError

    def encode_bytes(self, data: bytes) -> str:
        return f'{{"b":{quote(data.decode("latin-1"))}}}'

    def _encode_container(self, tag: str, value: Any, depth: int) -> str:
        if tag == "d":
            return self.tagged(tag, [part for pair in value.items() for part in pair], depth)
        return self.tagged(tag, value, depth) if tag else self.encode_all(value, depth)

    def _encode_between_mods(self, tables: Tables, tag: str, value: Any, depth: int) -> str:
        if (number := tables.numbers.get(id(value))) is not None:
            return f'{{"=":{number}}}'
        text = self._encode_container(tag, value, depth)
        tables.add(value)
        return f'{{"n":{text}}}'


class Decoder:
    """Reads values from text. Each side adds what its own tags make to `tags`."""

    def __init__(self) -> None:
        self.tags: Final[dict[str, Callable[[Any], Any]]] = {
            "t": tuple,
            "s": set,
            "S": frozenset,
            "d": lambda parts: dict(zip(parts[::2], parts[1::2], strict=True)),
            "b": lambda text: str.encode(text, "latin-1"),
            "n": lambda container: self._tables.add(container),
            "=": lambda number: self._tables.containers[number],
        }
        self._tables: Any = None
        tags = self.tags

        def from_tag(pairs: list[tuple[str, Any]]) -> Any:
            ((tag, payload),) = pairs
            return tags[tag](payload)

        self.scan: Final[Callable[[str, int], tuple[Any, int]]] = vars(
            json.JSONDecoder(object_pairs_hook=from_tag)
        )["scan_once"]
        """Returns the value that begins at an index of a text, and the index of its end."""

    def decode(self, text: str, start: int, tables: Tables | None) -> Any:
        outer, self._tables = self._tables, tables
        try:
            return self.scan(text, start)[0]
        finally:
            self._tables = outer
