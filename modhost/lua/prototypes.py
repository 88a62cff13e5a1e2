"""Finding a mod's Lua functions in the bytecode of its own source, by what they do."""

import hashlib
from typing import Final

from modhost.core.program import Code
from modhost.core.values.converters import to_bytes
from modhost.lua.interpreter import new_interpreter
from modhost.lua.modules import source_of

_HEADER: Final = 31
_NUMBERS: Final = (3, 19)
_STRINGS: Final = (4, 20)
_DUMP: Final = b"function(text, name) local fn = load(text, name) return fn and string.dump(fn) end"


class Prototypes:
    """The functions in a mod's files, each of which is compiled when it is first needed."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._by_file: dict[str, dict[str, bytes]] = {}

    def fingerprint(self, file: str, dumped: bytes) -> str | None:
        """Return the fingerprint of a dumped function, if it is one of that file's."""
        fingerprint = _Reader(dumped, b"").function()
        return fingerprint if self.find(file, fingerprint) else None

    def find(self, file: str, fingerprint: str) -> bytes | None:
        """Return a binary chunk that loads as that function."""
        if file not in self._by_file and file in self._code.sources:
            name = b"@" + to_bytes(file)
            self._by_file[file] = {}
            if dumped := new_interpreter().eval(_DUMP)(source_of(self._code, file), name):
                reader = _Reader(dumped, name)
                del reader.chunks[reader.function()]  # That would run the whole file.
                self._by_file[file] = reader.chunks
        return self._by_file.get(file, {}).get(fingerprint)


class _Reader:
    """Walks the tree of functions that Lua 5.4's `string.dump` wrote. It is never from a save."""

    def __init__(self, data: bytes, source: bytes) -> None:
        self.chunks: Final[dict[str, bytes]] = {}
        self._data = data
        self._source = _size(len(source) + 1) + source
        self._at = _HEADER + 1
        self._upvalues = b""

    def function(self) -> str:
        """Read one function. Its fingerprint ignores its lines, and where its upvalues are."""
        self._string()
        start = self._at
        self._number(), self._number()
        body = self._at
        self._take(3), self._take(4 * self._number())
        for _ in range(self._number()):
            if (tag := self._take(1)[0]) in _NUMBERS:
                self._take(8)
            elif tag in _STRINGS:
                self._string()
        digest = hashlib.sha256(self._data[body : self._at])
        upvalues = self._take(3 * self._number())
        for _ in range(self._number()):
            digest.update(self.function().encode() + self._upvalues)
        self._take(self._number())
        for _ in range(2 * self._number()):
            self._number()
        for _ in range(self._number()):
            self._string(), self._number(), self._number()
        digest.update(b" ".join([self._string() for _ in range(self._number())]))
        fingerprint, self._upvalues = digest.hexdigest()[:16], upvalues
        head = self._data[:_HEADER] + bytes([len(upvalues) // 3]) + self._source
        self.chunks.setdefault(fingerprint, head + self._data[start : self._at])
        return fingerprint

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
