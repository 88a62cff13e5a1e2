"""A Lua mod's functions, read from the bytecode and the text of its own source."""

import hashlib
import re
from collections.abc import Hashable, Mapping
from typing import Any, Final, NamedTuple

from modhost.bridge.runtime import Code
from modhost.core.state.definitions import STARTUP_FUNCTIONS, Definitions, SourceFunction, label_of
from modhost.core.values.converters import to_bytes, to_text
from modhost.lua.interpreter import new_interpreter
from modhost.lua.modules import source_of

_HEADER: Final = 31
_NUMBERS: Final = (3, 19)
_STRINGS: Final = (4, 20)
_DUMP: Final = b"function(text, name) local fn = load(text, name) return fn and string.dump(fn) end"
_TOKEN: Final = re.compile(
    r"""--\[(=*)\[.*?\]\1\] | --[^\r\n]* | \[(=*)\[.*?\]\2\] | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | [A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)* | \d\w* | [=~<>]= | \S""",
    re.DOTALL | re.VERBOSE | re.ASCII,
)


class LuaCode(NamedTuple):
    """A Lua function without its upvalues."""

    file: str
    dumped: bytes


class LuaDefinitions(Definitions):
    """The `Definitions` of a Lua mod. A body is a binary chunk that loads as the function."""

    def __init__(self, code: Code, names: Mapping[str, Any]) -> None:
        super().__init__(code.sources, names)
        self._code = code
        self._known: dict[Hashable, SourceFunction | None] = {}
        self._by_line: dict[tuple[str, int, str], SourceFunction] = {}

    def of(self, code: Hashable) -> SourceFunction | None:
        if isinstance(code, LuaCode) and code not in self._known and self.in_file(code.file):
            found = _Reader(code.dumped, code.file).definitions[0]
            self._known[code] = self._by_line.get((code.file, found.line, found.code))
        return self._known.get(code)

    def read(self, file: str) -> list[SourceFunction]:
        source = source_of(self._code, file)
        if not (dumped := _compiled(source, file)):
            return []
        reader = _Reader(dumped, file)
        main, *definitions = reader.definitions  # The first would run the whole file.
        labels = _labels(to_text(source), [each.parent.index for each in definitions])  # type: ignore[union-attr]
        for each, label in zip(definitions, labels, strict=True):
            parent, each.label = each.parent or main, label
            is_once = parent is main or (not parent.parent and parent.label in STARTUP_FUNCTIONS)
            each.from_startup = frozenset(
                name
                for name, is_parents in zip(each.captures, reader.is_local[each], strict=True)
                if parent is main or (is_once if is_parents else name in parent.from_startup)
            )
            each.parent = None if parent is main else parent
            self._by_line.setdefault((file, each.line, each.code), each)
        return definitions


def lines_with_code(code: Code, file: str) -> list[int]:
    """Return the lines of a file that Lua can be at, in order."""
    dumped = _compiled(source_of(code, file), file)
    lines = set()
    for line, deltas, anchors, first in _Reader(dumped, file).line_tables if dumped else ():
        for at, delta in enumerate(memoryview(deltas).cast("b")):
            line = anchors.get(at, line + delta)
            if at >= first:
                lines.add(line)
    return sorted(lines)


def _compiled(source: bytes, file: str) -> bytes | None:
    return new_interpreter().eval(_DUMP)(source, b"@" + to_bytes(file))  # type: ignore[no-any-return]


class _LineTable(NamedTuple):
    """The lines of one function's instructions."""

    start: int
    deltas: bytes
    anchors: dict[int, int]
    """The line of each instruction that has no delta."""
    first: int
    """The first instruction that Lua reports. One before it only collects `...`."""


class _Bracket(NamedTuple):
    """An open bracket, with the method that it calls, if any, and the functions before it."""

    method: str
    functions: int
    strings: list[str]


def _labels(source: str, parents: list[int]) -> list[str]:
    """Return the label of each `function` in the text, given the index of each one's parent."""
    tokens = ["", "", *(m[0] for m in _TOKEN.finditer(source) if m[0][:2] != "--"), ""]
    labels, brackets = list[str](), list[_Bracket]()
    for at, token in enumerate(tokens):
        before = tokens[at - 1]
        if token in ("(", "{", "["):
            method = re.split("[.:]", before)[-1] if token != "[" else ""
            brackets.append(_Bracket(method * method.isidentifier(), len(labels), []))
        elif token in (")", "}", "]"):
            brackets.pop()
        elif token[:1] in ("'", '"') and before in ("(", ",") and brackets:
            if brackets[-1].functions == len(labels):
                brackets[-1].strings.append(token[1:-1])
        elif token == "function":
            name = tokens[at + 1] if tokens[at + 1] != "(" else tokens[at - 2] * (before == "=")
            calls = (e for e in reversed(brackets) if e.functions > parents[len(labels)])
            call = next((each for each in calls if each.method), _Bracket("", 0, []))
            labels.append(label_of(call.method, call.strings, name))
    return labels


class _Reader:
    """Walks the tree of functions that Lua 5.4's `string.dump` wrote. It is never from a save."""

    def __init__(self, data: bytes, file: str) -> None:
        self.definitions: Final[list[SourceFunction]] = []
        self.is_local: Final[dict[SourceFunction, bytes]] = {}
        """For each upvalue, whether it is a local of the parent's, and not its upvalue."""
        self.line_tables: Final[list[_LineTable]] = []
        self._data, self._file = data, file
        self._source = _size(len(name := b"@" + to_bytes(file)) + 1) + name
        self._at = _HEADER + 1
        self._function(None)

    def _function(self, parent: SourceFunction | None) -> tuple[SourceFunction, bytes]:
        """Read one function. Its hashes ignore its lines, and where its upvalues are."""
        found = SourceFunction(self._file, len(self.definitions) - 1, parent)
        self.definitions.append(found)
        self._string()
        start = self._at
        found.line, _ = self._number(), self._number()
        body = self._at
        _, is_vararg, _ = self._take(3)
        self._take(4 * self._number())
        for _ in range(self._number()):
            if (tag := self._take(1)[0]) in _NUMBERS:
                self._take(8)
            elif tag in _STRINGS:
                self._string()
        code = hashlib.sha256(self._data[body : self._at])
        shape, upvalues = code.copy(), self._take(3 * self._number())
        for _ in range(self._number()):
            child, its_upvalues = self._function(found)
            code.update(child.code.encode() + its_upvalues)
            shape.update(child.shape.encode() + its_upvalues)
        deltas = self._take(self._number())
        anchors = {self._number(): self._number() for _ in range(self._number())}
        self.line_tables.append(_LineTable(found.line, deltas, anchors, is_vararg))
        for _ in range(self._number()):
            self._string(), self._number(), self._number()
        names = [self._string() for _ in range(self._number())]
        code.update(b" ".join(names))
        found.code, found.shape = code.hexdigest()[:16], shape.hexdigest()[:16]
        found.captures, self.is_local[found] = tuple(map(to_text, names)), upvalues[::3]
        head = self._data[:_HEADER] + bytes([len(upvalues) // 3]) + self._source
        found.body = head + self._data[start : self._at]
        return found, upvalues

    def _take(self, count: int) -> bytes:
        self._at += count
        return self._data[self._at - count : self._at]

    def _number(self) -> int:
        value = byte = 0
        while byte < 0x80:
            byte = self._take(1)[0]
            value = value << 7 | byte & 0x7F
        return value

    def _string(self) -> bytes:
        return self._take(max(0, self._number() - 1))


def _size(value: int) -> bytes:
    digits = [value & 0x7F | 0x80]
    while value := value >> 7:
        digits.append(value & 0x7F)
    return bytes(reversed(digits))
