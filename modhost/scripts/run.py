"""A playing script, and the controls that the game and the player have over it."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Final, Literal, Self

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import LimitError, ModError
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.faults.fault import logger
from modhost.core.ownership.owner import Registration
from modhost.core.scheduling.future import Future
from modhost.scripts.interpreter import Interpreter, ScriptThread
from modhost.scripts.positions import ScriptPosition, ThreadPosition
from modhost.scripts.waits import HandlerWait, Line, LineWait, ThreadWait

if TYPE_CHECKING:
    from modhost.scripts.registry import Scripts
    from modhost.scripts.script import Script


class FastForwardResult(str):
    """Why a fast-forward ended: "menu", "end", "stalled" or "refused", with its `message`."""

    message: str

    def __new__(cls, reason: str, message: str = "") -> Self:
        result = super().__new__(cls, reason)
        result.message = message
        return result


class _Change(Future[None]):
    """The next change in a run, which depends on what its main line waits for."""

    def __init__(self, run: ScriptRun) -> None:
        super().__init__(run.clock)
        self._run = weakref.ref(run)

    def waits_for(self) -> Iterable[Future[Any]]:
        waits = run.main_waits() if (run := self._run()) else []
        return [wait.future for wait in waits if wait and wait.future is not None]


class ScriptRun(Registration):
    """One run of a script, which belongs to the script's mod. `cancel()` ends it."""

    __noun__ = "running script"

    name: Final[Exposed[str]]
    """The full name of its script."""
    step_timeout: Exposed[float] = 10.0
    """How long, in game time, a fast-forward waits for a handler that ignores it."""

    def __init__(self, script: Script, scripts: Scripts) -> None:
        super().__init__(script.owner)
        self.name = script.name
        self.clock: Final = scripts.clock
        self.find_handler: Final = scripts.find_handler
        self.state_reader: Final = scripts.state_reader
        self.fast_forwards = 0
        """How many fast-forwards are in progress."""
        self.script: Final = script
        self._scripts = scripts
        self._interpreter = Interpreter(script.code, self)
        self._failed = False
        self._shown: list[LineWait] = []
        self._is_replaying = False
        self._is_shown_recorded = False
        self.changed: Future[None] = _Change(self)
        self.owner.hold(self)

    @property
    @expose
    def state(self) -> Literal["line", "menu", "waiting", "ended", "failed", "cancelled"]:
        """What it waits for, or how it ended."""
        if self._failed or not self.active:
            return "failed" if self._failed else "cancelled"
        if (line := self.line) is not None:
            return "menu" if line.choices else "line"
        return "ended" if self.done else "waiting"

    @property
    @expose
    def done(self) -> bool:
        """Whether its main line is over. A fork may still run."""
        return self._interpreter.main is None

    @property
    @expose
    def line(self) -> Line | None:
        """The line or menu to show. Of several in parallel branches, it is the first."""
        return next((wait.line for _, wait in self._line_waits()), None)

    @property
    @expose
    def refusal(self) -> str | None:
        """The newest message of a handler that refuses to be skipped, or none."""
        main = self._interpreter.main or ()
        skips = [
            each.waiting.context.skip for each in main if isinstance(each.waiting, HandlerWait)
        ]
        messages = {each.serial: text for skip in skips for each, text in skip.refusals.items()}
        return messages[max(messages)] if messages else None

    @expose
    def advance(self) -> bool:
        """Move past the line that is shown, and return whether there was one. It is not a skip."""
        if self.line is None or self.line.choices:
            return False
        thread, _ = self._line_waits()[0]
        self._interpreter.note_input()
        self._interpreter.resume(thread)
        return True

    @expose
    def choose(self, n: int) -> None:
        """Take the menu's choice `n`, counted from 1."""
        if self.line is None or not self.line.choices:
            raise ModError("there is no menu to choose from.")
        thread, wait = self._line_waits()[0]
        count = len(wait.line.choices)
        if not (isinstance(n, int) and 1 <= n <= count):
            raise ModError(f"there is no choice {n}. Choose from 1 to {count}.")
        self._interpreter.note_input()
        targets = self._interpreter.code.instructions[thread.at].targets
        self._interpreter.resume(thread, targets[n - 1])

    @expose
    def skip(self, forced: bool = False) -> None:
        """Ask every waiting action to finish. Lines and waits do; a handler decides for itself."""
        self._interpreter.note_input()
        for thread, waiting in [(each, each.waiting) for each in self._interpreter]:
            if waiting is not None and thread.alive and thread.waiting is waiting:
                waiting.skip(forced=forced)

    @expose
    async def fast_forward(self) -> FastForwardResult:
        """Skip until a "menu", the "end", or a handler that has "refused" or "stalled"."""
        self.fast_forwards += 1
        try:
            return await self._scripts.fast_forwarder.forward(self)
        finally:
            self.fast_forwards -= 1

    @expose
    def undo(self) -> bool:
        """Step back to the previous line or menu and restore the game. Return whether it could."""
        entries = self._earlier_entries()
        return self.active and bool(entries) and self._scripts.rewind(self, entries[-1])

    @property
    def has_earlier_line(self) -> bool:
        """Whether there is a line or menu that `undo` could step back to."""
        return bool(self._earlier_entries())

    @expose
    async def finished(self) -> None:
        """Wait until it has ended, failed or been cancelled."""
        while not self.done:
            await self.changed

    def position(self) -> ScriptPosition:
        interpreter = self._interpreter
        threads = [root.position() for root in interpreter.roots]
        is_simple = len(threads) == 1 and not threads[0].branches
        return ScriptPosition(
            script=self.name,
            digest=interpreter.code.digest,
            label=interpreter.label,
            threads=threads,
            shape=interpreter.code.shape,
            landmarks=interpreter.code.landmarks(threads[0].at) if is_simple else {},
        )

    def begin(self, position: ScriptPosition | None = None, *, replaying: bool = False) -> None:
        """Start at `position`. With `replaying`, the first line is in the history already."""
        if not self.active:
            return
        interpreter = self._interpreter
        position = None if position is None else position.adjusted_to(interpreter.code)
        self._failed, self._is_replaying = False, replaying
        interpreter.label = None if position is None else position.label
        interpreter.note_input()
        interpreter.begin([ThreadPosition(at=0)] if position is None else position.threads)
        interpreter.step()

    def main_waits(self) -> list[ThreadWait | None]:
        """Return what its main line waits for."""
        return [thread.waiting for thread in self._interpreter.main or ()]

    def half_done(self) -> list[HandlerWait]:
        """Return its handlers that have changed something and have not ended."""
        waits = [thread.waiting for thread in self._interpreter]
        return [wait for wait in waits if isinstance(wait, HandlerWait) and wait.is_half_done]

    def halt(self) -> None:
        self._interpreter.begin([])

    def after_step(self) -> None:
        """Record and announce a new line. Called whenever all its threads are waiting again."""
        shown = [wait for _, wait in self._line_waits()[:1]]
        is_new = bool(shown) and shown != self._shown
        self._shown = shown
        if is_new:
            self._is_shown_recorded = self._is_replaying or self._scripts.record(self)
        self._is_replaying = False
        is_running = bool(self._interpreter.roots)
        self.script.mark_transient(not is_running)  # One that has ended is no loss.
        self._scripts.update(self, is_running=is_running, shows_new=is_new)
        self.notify()

    def notify(self) -> None:
        """Wake whatever awaits `changed`."""
        changed, self.changed = self.changed, _Change(self)
        changed.finish(None)

    def fail(self, error: BaseException, culprit: Callback | None) -> None:
        """Stop the script. Report a mod's error as a fault, and raise the game's own."""
        self._failed = True
        self.halt()
        self.after_step()
        owner, where = self.owner, self.script.where
        if culprit is not None and culprit.owner.is_mod:
            owner, where = culprit.owner, culprit.where
        hit_limit = culprit is None and isinstance(error, LimitError)
        if hit_limit and not owner.is_mod and self._interpreter.involves_mods:
            # The game's loop may have relied on a mod's action to wait, so a mod may be the cause.
            logger.error("%s: the script %s failed: %s", where, self.name, error)
        else:
            owner.report(error, where=where, hook=f"the script {self.name}")

    def release(self) -> None:
        self.halt()
        self._scripts.history.forget(self)
        self.after_step()

    def _earlier_entries(self) -> list[Any]:
        is_on_newest = any(wait in self._shown for _, wait in self._line_waits())
        own = [entry for entry in self._scripts.history.entries if entry.run is self]
        return own[:-1] if is_on_newest and self._is_shown_recorded else own

    def _line_waits(self) -> list[tuple[ScriptThread, LineWait]]:
        return [
            (each, each.waiting) for each in self._interpreter if isinstance(each.waiting, LineWait)
        ]
