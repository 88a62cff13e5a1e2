"""The running mods' files, and which files in an editor stand for them.

A file stands for a mod's if it has the same text, so no line is ever that of another version.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from modhost.bridge.debugging import Debuggee
from modhost.bridge.runtime import Code
from modhost.core.errors import ModError
from modhost.core.fs.files import decode, read_limited
from modhost.core.limits import Limits


@dataclass(eq=False)
class DebuggedMod:
    """One run of a mod."""

    id: str
    number: int
    """How many runs of mods began before it."""
    debuggee: Debuggee
    note_change: Callable[[str], None]
    """Tells its host, by its id, that the debugger has run code in it."""
    files: dict[str, SourceFile] = field(default_factory=dict)


class SourceFile:
    """One file of one run of a mod."""

    def __init__(self, mod: DebuggedMod, code: Code, name: str) -> None:
        self.mod: Final = mod
        self.name: Final = name
        self.shown: Final = code.files.show(name)
        self.text: Final = _plain(code.text(name))
        path = Path(self.shown).absolute()
        self.home: Final = path if text_at(path) == self.text else None
        """Where it is on disk. A file in a zip or a recording may be nowhere."""
        self.copy: Path | None = None
        """Such a file's like, in which the editor has set breakpoints."""

    def is_at(self, path: Path, text: str | None) -> bool:
        if self.home is None:
            return text == self.text
        return text == self.text and self.home.resolve() == path.resolve()


class SourceNumbers:
    """Numbers the files that are nowhere on disk, so that an editor can ask for their text."""

    def __init__(self) -> None:
        self._numbers: Final[dict[tuple[str, str], int]] = {}

    def describe(self, file: SourceFile) -> dict[str, Any]:
        """Return the protocol's `Source`."""
        if path := file.home or file.copy:
            return {"name": path.name, "path": str(path)}
        number = self._numbers.setdefault((file.shown, file.text), len(self._numbers) + 1)
        return {"name": Path(file.name).name, "path": file.shown, "sourceReference": number}

    def text_of(self, number: int) -> str:
        for (_, text), each in list(self._numbers.items()):
            if each == number:
                return text
        raise ModError(f"there is no source {number}.")


def text_at(path: Path) -> str | None:
    with contextlib.suppress(ModError, OSError, ValueError):
        return _plain(decode(read_limited(path, str(path), Limits()), str(path)))
    return None


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n")
