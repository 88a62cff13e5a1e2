"""What is compared when a recording of an older format replays under today's rules."""

from typing import Final

from modhost.host.recording.entries import Heading, this_release
from modhost.host.recording.state_parts import Parts, mod_of

_RELEASES: Final = {1: "0.1.0", 2: "0.2.0"}


def other_release(heading: Heading) -> str:
    """Return the release that made a recording, or "" if that is this one."""
    is_today = heading.format not in _RELEASES and heading.release == this_release()
    return "" if is_today else _RELEASES.get(heading.format, heading.release)


def comparable(heading: Heading, recorded: Parts, now: Parts, *, is_command: bool) -> list[Parts]:
    """Return both states, with only what the recording's format and today's write alike.

    For an older one, that is the game's state and the mods' storage. Storage was not always read
    after a command. Where it has references, those are numbered in another way.
    """
    if heading.format not in _RELEASES:
        return [recorded, now]
    has_references = {
        mod_of(name)
        for name, text in (*recorded.items(), *now.items())
        if name.endswith(".$") or '"$"' in text or _root(name) in ("shared", "objects")
    }

    def is_compared(name: str) -> bool:
        if mod_of(name) is None:  # Format 1 has no record of what mods have added to a world.
            return name.startswith("game") and (heading.format > 1 or name[:9] != "game.mods")
        if _root(name) != "storage" or is_command:
            return False
        texts = recorded.get(name, "#"), now.get(name, "#")
        is_scalar = not any(text[0] in "#[{" for text in texts)
        is_plain = is_scalar and not name.endswith((".$", ".to", ".number", ".id"))
        return is_plain or mod_of(name) not in has_references

    return [{k: v for k, v in parts.items() if is_compared(k)} for parts in (recorded, now)]


def _root(name: str) -> str:
    return name.partition(": ")[2].partition(".")[0].partition("[")[0]
