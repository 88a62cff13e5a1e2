"""The console commands with which the player steps through any script."""

import weakref
from collections.abc import Callable
from typing import Final

from modhost.core.errors import ModError
from modhost.scripts.conversations import Prompt
from modhost.scripts.run import ScriptRun

_MOST_LINES_SKIPPED: Final = 1_000


class ScriptCommands:
    """`next`, `choose`, `skip`, `hurry` and `back`. `current` returns `Scripts.current`."""

    def __init__(self, current: Callable[[], ScriptRun | None]) -> None:
        self._current = current
        self._spoke_last: weakref.ref[ScriptRun] | None = None

    def register(self, add: Callable[..., object]) -> None:
        add("next", self._next, "go past the line that is shown")
        add("choose", self._choose, "take a menu's choice")
        add("skip", self._skip, "skip to the next menu, or to the end")
        add("hurry", self._hurry, "skip one line or pause, as a held key does")
        add("back", self._back, "step back a line or a menu, and undo what came after it")

    def line_shown(self, run: ScriptRun) -> None:
        self._spoke_last = weakref.ref(run)

    def leave_conversation(self) -> None:
        run = self._latest()
        if run is not None and (run.line or (not run.done and run is self.speaker())):
            raise ModError(f"you are in a conversation. {_hint(run)}")
        self._spoke_last = None

    def _next(self) -> None:
        run = self._playing()
        if not run.advance():
            raise ModError(f"there is no line to go past. {_hint(run)}")

    def _choose(self, n: str) -> None:
        run = self._playing()
        if run.state != "menu":
            raise ModError(f"there is no menu to choose from. {_hint(run)}")
        if not (n.isdecimal() and len(n) < 10):
            raise ModError("usage: choose N, such as: choose 1")
        run.choose(int(n))

    async def _skip(self) -> str | None:
        run = self._playing()
        if run.state == "menu":
            raise ModError(f"a menu cannot be skipped. {_hint(run)}")
        result = await run.fast_forward()
        for _ in range(_MOST_LINES_SKIPPED):  # Each line of a conversation is a run of its own.
            if not isinstance(run, Prompt) or not isinstance(after := self._current(), Prompt):
                break
            if not after.answer.follows_another or after.state != "line":
                break
            result = await after.fast_forward()
        # A refusal is already logged, with its message.
        return "this part cannot be hurried." if result == "stalled" else None

    def _hurry(self) -> None:
        self._playing().skip()

    def _back(self) -> None:
        if (run := self._latest()) is None or not run.undo():
            raise ModError("there is nothing to step back to.")

    def speaker(self) -> ScriptRun | None:
        return self._spoke_last() if self._spoke_last else None

    def _latest(self) -> ScriptRun | None:
        current = self._current()
        return current if current and current.line else self.speaker() or current

    def _playing(self) -> ScriptRun:
        run = self._latest()
        if run is None or (run.done and not run.line):
            run = self._current()
        if run is None:
            raise ModError("nobody is talking to you.")
        return run


def _hint(run: ScriptRun) -> str:
    if run.line is None:
        return "Wait, or type skip."
    if run.line.choices:
        return f"Type choose N, from 1 to {len(run.line.choices)}."
    return "Type next or skip."
