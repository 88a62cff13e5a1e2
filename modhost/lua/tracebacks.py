"""Turns Lua's names for a mod's files into the paths that the user knows."""

import re
from typing import Final

from modhost.core.errors import ModError
from modhost.core.program import Code

_PREFIX: Final = re.compile(r"(.{1,500}?):(\d+): ")
_FRAME: Final = re.compile(r"^(.*:\d+)(?=: in )", re.MULTILINE)
_MOST_PREFIXES: Final = 200
"""As deep as coroutines nest."""

_NIL_CALL: Final = re.compile(r"attempt to call a nil value \((?:global|method) '(\w+)'\)")
_SPELLINGS: Final = {
    **{
        name: f"For the script's action, write mod.actions.{name}."
        for name in ("say", "menu", "when", "label", "jump", "all", "any", "fork")
    },
    **dict.fromkeys(
        ("on", "trigger"), "For a service, call it on what mod.services:register returns."
    ),
    "wait": "Write mod:wait(seconds), or for the script's action, mod.actions.wait.",
    "Signal": "Write mod.events:new_signal().",
    "Delegate": "Write mod.events:new_delegate().",
    "EventTarget": "Write mod.events:new_target().",
    "EventChain": "Write mod.events:new_chain().",
}
"""Names of the host's that Lua reaches in another way than Python does."""


class Places:
    def __init__(self, code: Code) -> None:
        self._paths = {name: code.files.show(name) for name in code.sources}

    def locate(self, place: str) -> str:
        """`file:line` with the file's whole path, or "" if the file is not one of the mod's."""
        name, _, line = place.rpartition(":")
        path = self._path(name)
        return f"{path}:{line}" if path else ""

    def error(self, message: bytes, trace: bytes, fallback: str) -> ModError:
        """The error at the line that its message names, or else at its innermost frame."""
        text, frames = message.decode(errors="replace"), trace.decode(errors="replace")
        where = ""
        # coroutine.wrap adds a prefix of its own, so the last is the innermost.
        start = 0
        for _ in range(_MOST_PREFIXES):
            prefix = _PREFIX.match(text, start)
            if not (prefix and (place := self.locate(prefix[0][:-2]))):
                break
            where, start = place, prefix.end()
        if (call := _NIL_CALL.fullmatch(text, start)) and call[1] in _SPELLINGS:
            text += f". {_SPELLINGS[call[1]]}"
        located = filter(None, map(self.locate, _FRAME.findall(frames)))
        return ModError(
            text[start:],
            where=where or next(located, fallback) or None,
            trace=_FRAME.sub(lambda frame: self.locate(frame[0]) or frame[0], frames),
        )

    def _path(self, name: str) -> str | None:
        if name in self._paths:
            return self._paths[name]
        # Lua cuts a long name to its end, and the host's own messages give the whole path.
        ending = name.removeprefix("...").lstrip("\N{REPLACEMENT CHARACTER}")
        is_cut = name.startswith("...")
        paths = self._paths.values()
        return next((p for p in paths if p == name or (is_cut and p.endswith(ending))), None)
