"""Turns Lua's error messages and tracebacks into errors that name the mod's real paths."""

import re
from typing import Final

from modhost.bridge.runtime import Code
from modhost.core.errors import ModError

_PREFIX: Final = re.compile(r"(.{1,500}?):(\d+): ")
_FRAME: Final = re.compile(r"^(?! {4})(.*:\d+)(?=: in )", re.MULTILINE)
_MAX_PREFIXES: Final = 200
"""As deep as coroutines nest."""

_NIL_CALL: Final = re.compile(r"attempt to call a nil value \((?:global|method) '(\w+)'\)")
_HINTS: Final = {
    **{
        name: f"For the script's action, write mod.actions.{name}."
        for name in ("menu", "when", "label", "jump", "all", "any", "fork")
    },
    **dict.fromkeys(
        ("on", "trigger"), "For a service, call it on what mod.services:register returns."
    ),
    "say": "Write mod:say(text), or for the script's action, mod.actions.say.",
    "ask": "Write mod:ask(prompt, choices).",
    "wait": "Write mod:wait(seconds), or for the script's action, mod.actions.wait.",
    "Signal": "Write mod.events:new_signal().",
    "Delegate": "Write mod.events:new_delegate().",
    "EventTarget": "Write mod.events:new_target().",
    "EventChain": "Write mod.events:new_chain().",
}
"""Hints for the host's names that are written differently in Lua than in Python."""


class SourceMap:
    """Maps Lua's chunk names to the paths of a mod's files."""

    def __init__(self, code: Code) -> None:
        self._paths = {name: code.files.show(name) for name in code.sources}

    def locate(self, location: str) -> str:
        """Return `file:line` with the full path, or "" if the file is not one of the mod's."""
        name, _, line = location.rpartition(":")
        path = self._path(name)
        return f"{path}:{line}" if path else ""

    def error(self, message: bytes, trace: bytes, fallback: str) -> ModError:
        """Return the error, at the line that its message names or else at its innermost frame."""
        text, frames = message.decode(errors="replace"), trace.decode(errors="replace")
        # coroutine.wrap adds a prefix of its own, so the last is the innermost.
        where, start = "", 0
        for _ in range(_MAX_PREFIXES):
            prefix = _PREFIX.match(text, start)
            if not (prefix and (location := self.locate(prefix[0][:-2]))):
                break
            where, start = location, prefix.end()
        if (call := _NIL_CALL.fullmatch(text, start)) and call[1] in _HINTS:
            text += f". {_HINTS[call[1]]}"
        located = filter(None, map(self.locate, _FRAME.findall(frames)))
        return ModError(
            text[start:],
            where=where or next(located, fallback) or None,
            trace=_FRAME.sub(lambda frame: self.locate(frame[0]) or frame[0], frames),
        )

    def _path(self, name: str) -> str | None:
        if name in self._paths:
            return self._paths[name]
        # Lua keeps only the end of a long name, and the host's own messages have the full path.
        ending = name.removeprefix("...").lstrip("\N{REPLACEMENT CHARACTER}")
        is_short = name.startswith("...")
        paths = self._paths.values()
        return next((p for p in paths if p == name or (is_short and p.endswith(ending))), None)
