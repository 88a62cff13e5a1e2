"""Comparing a replay's state with the recorded one, which may be of an older format."""

from collections.abc import Mapping
from typing import Final

from modhost.host.recording.entries import Heading, this_release
from modhost.host.recording.state_parts import Parts, changes_between
from modhost.replay.recording import Recording

_RELEASES: Final = {1: "0.1.0", 2: "0.2.0"}
"""The release that wrote each older format."""
_DIFFERENCES_SHOWN: Final = 10
_LONGEST_QUOTE: Final = 60


class RecordedState:
    """The recorded state, rebuilt from the changes in each check."""

    def __init__(self, recording: Recording) -> None:
        self._parts: Parts = {}
        self._format = recording.heading.format
        self._owners = {None, *(copy.id for copy in recording.copies.values())}

    def update(self, changes: Mapping[str, str | None]) -> None:
        for name, value in changes.items():
            if value is None:
                self._parts.pop(name, None)
            else:
                self._parts[name] = value

    def differences(self, now: Parts, *, is_command: bool) -> list[str]:
        """Describe the parts that differ, ignoring the data of mods that were not recorded."""
        recorded = self._parts
        if self._format in _RELEASES:
            recorded, now = _comparable(self._format, recorded, now, is_command=is_command)
        if now == recorded:
            return []
        lines = [
            f"{name}: recorded {_describe(recorded.get(name))}, now {_describe(value)}"
            for name, value in changes_between(recorded, now).items()
            if _mod_of(name) in self._owners
        ]
        more = len(lines) - _DIFFERENCES_SHOWN
        return [*lines[:_DIFFERENCES_SHOWN], f"and {more} more"] if more > 0 else lines


def other_release(heading: Heading) -> str:
    """Return the release that made a recording, or "" if that is this one."""
    is_today = heading.format not in _RELEASES and heading.release == this_release()
    return "" if is_today else _RELEASES.get(heading.format, heading.release)


def _comparable(format: int, recorded: Parts, now: Parts, *, is_command: bool) -> list[Parts]:
    """Return both states, with only what an older format and today's write alike.

    That is the game's state and the mods' storage. Storage was not always read after a command.
    Where it has references, those are numbered in another way.
    """
    has_references = {
        _mod_of(name)
        for name, text in (*recorded.items(), *now.items())
        if name.endswith(".$") or '"$"' in text or _root(name) in ("shared", "objects")
    }

    def is_compared(name: str) -> bool:
        if _mod_of(name) is None:  # Format 1 has no record of what mods have added to a world.
            return name.startswith("game") and (format > 1 or name[:9] != "game.mods")
        if _root(name) != "storage" or is_command:
            return False
        texts = recorded.get(name, "#"), now.get(name, "#")
        is_scalar = not any(text[0] in "#[{" for text in texts)
        is_plain = is_scalar and not name.endswith((".$", ".to", ".number", ".id"))
        return is_plain or _mod_of(name) not in has_references

    return [{k: v for k, v in parts.items() if is_compared(k)} for parts in (recorded, now)]


def _mod_of(name: str) -> str | None:
    return name.removeprefix("mod ").partition(":")[0] if name.startswith("mod ") else None


def _root(name: str) -> str:
    return name.partition(": ")[2].partition(".")[0].partition("[")[0]


def _describe(value: str | None) -> str:
    return "nothing" if value is None else value[:_LONGEST_QUOTE]
