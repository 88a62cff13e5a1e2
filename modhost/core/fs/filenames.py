"""How the name of a mod's file is matched, the same on every system and in every form of mod."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from typing import Final

# What archivers, file managers, browsers, editors and tools leave beside a mod.
_JUNK: Final = re.compile(
    r"[.#].*|~\$.*|.*~|__macosx|__pycache__|node_modules|thumbs\.db|desktop\.ini"
    r"|.*\.(tmp|temp|bak|orig|sw[a-p]|pyc|part|partial|crdownload|download)|.*___jb_[a-z]{3}___",
    re.IGNORECASE | re.DOTALL,
)
_DEVICES: Final = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def is_junk(name: str) -> bool:
    """Return whether a file or folder of this name should be ignored in a mod."""
    return _JUNK.fullmatch(name) is not None


def is_device(name: str) -> bool:
    """Return whether Windows keeps this name for a device, as it does whatever the ending."""
    return _DEVICES.fullmatch(name.partition(".")[0].strip()) is not None


def hidden_ending_problem(name: str) -> str:
    """Return the message for a file such as `main.lua.txt`."""
    return (
        f"{name} ends in .txt, which Notepad adds and Explorer hides. "
        f"Rename it to {posixpath.basename(name)[: -len('.txt')]}."
    )


def compose(name: str) -> str:
    """Return `name` with its accents composed, as typed. macOS stores them decomposed."""
    return unicodedata.normalize("NFC", name)


def fold(name: str) -> str:
    """Return the key shared by all names that differ only in case or Unicode normal form."""
    return compose(unicodedata.normalize("NFD", name).casefold())


def closest(wanted: str, matches: Iterable[str]) -> str:
    """Choose among names that fold as `wanted` does: itself, one in its case, or the first."""
    return min(matches, key=lambda name: (name != wanted, compose(name) != compose(wanted), name))


class NameIndex:
    """A set of names that is searched without regard to case or Unicode normal form."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, list[str]] = {}
        for name in names:
            self._names.setdefault(fold(name), []).append(name)

    def matches(self, wanted: str) -> list[str]:
        return self._names.get(fold(wanted), [])

    def starting_with(self, prefix: str) -> list[str]:
        key = fold(prefix)
        return [name for each in self._names if each.startswith(key) for name in self._names[each]]

    def find(self, wanted: str) -> str | None:
        """Return the name that `wanted` means, if there is one."""
        matches = self.matches(wanted)
        return closest(wanted, matches) if matches else None
