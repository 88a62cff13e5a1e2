"""Matching the calls of a mod's start-up with what they made in an earlier start."""

import zlib
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeAlias

from modhost.core.ownership.owner import Owner
from modhost.loader.discovery.candidates import ModSource

Call: TypeAlias = tuple[str | int, ...]
"""The kind of thing that a call makes, and then its arguments."""


class CallSite(NamedTuple):
    """Checksums of where a call was made."""

    line: int
    """Of the line's text, which an edit elsewhere in the file does not change."""
    revision: int
    """Of all the mod's code and settings."""


@dataclass(eq=False)
class StartupEntry:
    """One call of a mod's start-up, and what it made. That is None once it is gone."""

    call: Call
    """Its kind and arguments."""
    site: CallSite
    """Where it was made."""
    thing: Any
    """What it made."""


class StartupLedger:
    """Matches the calls of one start with `entries`, which it updates and the game saves."""

    def __init__(self, owner: Owner, source: ModSource, entries: list[StartupEntry]) -> None:
        self._owner: Final = owner
        self._entries: Final = entries
        self._unclaimed: Final = dict.fromkeys(entries)
        self._by_call: Final = _grouped((each.call, each) for each in entries)
        self._by_site: Final = _grouped(((each.call[:2], each.site), each) for each in entries)
        code = source.code
        self._lines: Final = {
            f"{code.files.show(name)}:{number}": zlib.crc32(line.strip())
            for name, text in sorted(code.sources.items())
            for number, line in enumerate(text.splitlines(), 1)
        }
        contents = [*self._lines.values()], sorted(source.settings.items())
        self._revision: Final = zlib.crc32(ascii(contents).encode())
        self.added: Final[list[StartupEntry]] = []
        """The entries that are new in this start."""

    def claim(self, call: Call, site: CallSite, *, exact: bool) -> StartupEntry | None:
        """Return the entry of the same call in an earlier start, at most once.

        Unless `exact`, a line of an unedited mod is the same call if its first argument is. The
        others then depend on the state of the game, such as where the hero stands.
        """
        entry = self._take(self._by_call[call])
        if entry is None and not exact:
            entry = self._take(self._by_site[call[:2], site])
        if entry is not None:
            entry.site = site
        return entry

    def add(self, call: Call, site: CallSite, thing: object) -> StartupEntry:
        """Record what a call has made."""
        entry = StartupEntry(call, site, thing)
        self._entries.append(entry)
        self.added.append(entry)
        return entry

    def amend(self, entry: StartupEntry, call: Call) -> None:
        """Make an unclaimed entry that of another call, whose thing the game changed in place."""
        if entry in self._unclaimed:
            entry.call = call
            self._by_call[call].append(entry)

    def finish(self) -> list[StartupEntry]:
        """Remove and return the entries whose calls an edit has changed.

        A call that this start merely skipped still has its line, and nothing new came from that.
        """
        lines, old = set(self._lines.values()), self._unclaimed
        edited = [each for each in old if each.site.revision != self._revision]
        by_line = _grouped(
            ((each.call[0], each.site.line if each.site.line in lines else None), each)
            for each in edited
        )
        replaced = []
        for new in self.added:
            kind = new.call[0]
            if entry := self._take(by_line[kind, new.site.line]) or self._take(by_line[kind, None]):
                replaced.append(entry)
        gone = set(replaced)
        self._entries[:] = [each for each in self._entries if each not in gone]
        return replaced

    def site(self) -> CallSite:
        """Return the site of the call that the mod is making now."""
        return CallSite(self._lines.get(self._owner.faults.calling_line(), 0), self._revision)

    def _take(self, candidates: deque[StartupEntry]) -> StartupEntry | None:
        while candidates:
            if (entry := candidates.popleft()) in self._unclaimed:
                del self._unclaimed[entry]
                return entry
        return None


def _grouped(pairs: Iterable[tuple[Any, StartupEntry]]) -> defaultdict[Any, deque[StartupEntry]]:
    groups = defaultdict[Any, deque[StartupEntry]](deque)
    for key, entry in pairs:
        groups[key].append(entry)
    return groups
