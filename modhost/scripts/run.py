"""A script that is playing, as the game and the player control it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import LimitError, ModError
from modhost.core.expose import Exposed, expose
from modhost.core.faults import logger
from modhost.core.owner import Registration
from modhost.core.scheduling.future import Future
from modhost.scripts.fast_forward import Outcome
from modhost.scripts.interpreter import Machine, Thread
from modhost.scripts.positions import Place, Position
from modhost.scripts.waits import Handling, Line, Showing

if TYPE_CHECKING:
    from modhost.scripts.registry import Script, Scripts


class ScriptRun(Registration):
    """It belongs to the mod that defined the script. `cancel()` ends it."""

    __noun__ = "running script"

    name: Final[Exposed[str]]
    """The full name of its script."""
    step_timeout: Exposed[float] = 10.0
    """Game time that a fast-forward gives a handler that ignores it."""

    def __init__(self, script: Script, scripts: Scripts) -> None:
        super().__init__(script.owner)
        self.name = script.name
        self.clock: Final = scripts.clock
        self.services: Final = scripts.services
        self._forwards = 0
        self.script: Final = script
        self._scripts = scripts
        self._machine = Machine(script.code, self)
        self._failed = False
        self._shown: list[Showing] = []
        self._is_replaying = False
        self.changed: Future[None] = Future(self.clock)
        self.hold()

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
        return self._machine.main is None

    @property
    @expose
    def line(self) -> Line | None:
        """The line or menu to show. Of several in parallel branches, it is the first."""
        return next((showing.line for _, showing in self._showing()), None)

    @property
    @expose
    def refusal(self) -> str | None:
        """The newest message of a handler that refuses to be skipped, or none."""
        main = self._machine.main or ()
        skips = [each.waiting.context.skip for each in main if isinstance(each.waiting, Handling)]
        standing = [skip.refusal for skip in skips if skip.refusal is not None]
        return max(standing, key=lambda each: each.serial).message if standing else None

    @property
    def fast_forwarding(self) -> bool:
        return self._forwards > 0

    @expose
    def advance(self) -> bool:
        """Goes past the line that is shown, and tells whether there was one. It is no skip."""
        if self.line is None or self.line.choices:
            return False
        thread, _ = self._showing()[0]
        self._machine.note_input()
        self._machine.go_on(thread)
        return True

    @expose
    def choose(self, n: int) -> None:
        """Takes the menu's choice `n`, counted from 1."""
        if self.line is None or not self.line.choices:
            raise ModError("there is no menu to choose from.")
        thread, showing = self._showing()[0]
        count = len(showing.line.choices)
        if not (isinstance(n, int) and 1 <= n <= count):
            raise ModError(f"there is no choice {n}. Choose from 1 to {count}.")
        self._machine.note_input()
        targets = self._machine.code.instructions[thread.at].targets
        self._machine.go_on(thread, targets[n - 1])

    @expose
    def skip(self, forced: bool = False) -> None:
        """Asks all that waits to finish. Lines and waits do; a handler decides for itself."""
        self._machine.note_input()
        for thread, waiting in [(each, each.waiting) for each in self._machine]:
            if waiting is not None and thread.alive and thread.waiting is waiting:
                waiting.skip(forced=forced)

    @expose
    async def fast_forward(self) -> Outcome:
        """Skips until a "menu", the "end", or a handler that has "refused" or "stalled"."""
        self._forwards += 1
        try:
            return await self._scripts.forwarder.forward(self)
        finally:
            self._forwards -= 1

    @expose
    def undo(self) -> bool:
        """Steps back to the line or menu before, with the game as it was. Tells if it could."""
        is_on_newest = any(showing in self._shown for _, showing in self._showing())
        entries = self._scripts.history.of(self)[: -1 if is_on_newest else None]
        return self.active and bool(entries) and self._scripts.rewind(self, entries[-1])

    @expose
    async def finished(self) -> None:
        """Waits until it has ended, failed or been cancelled."""
        while not self.done:
            await self.changed

    def position(self) -> Position:
        machine = self._machine
        threads = [root.place() for root in machine.roots]
        return Position(
            script=self.name, digest=machine.code.digest, label=machine.label, threads=threads
        )

    def begin(self, position: Position | None = None, *, replaying: bool = False) -> None:
        """With `replaying`, the line that it comes to is in the history already."""
        if not self.active:
            return
        machine = self._machine
        position = None if position is None else position.within(machine.code)
        self._failed, self._is_replaying = False, replaying
        machine.label = None if position is None else position.label
        machine.note_input()
        machine.begin([Place(at=0)] if position is None else position.threads)
        machine.step()

    def blockers(self) -> list[object]:
        """What its main line waits for."""
        return [thread.waiting for thread in self._machine.main or ()]

    def halt(self) -> None:
        self._machine.halt()

    def stepped(self) -> None:
        """Called whenever all its threads wait again."""
        shown = [showing for _, showing in self._showing()[:1]]
        is_new = bool(shown) and shown != self._shown
        self._shown = shown
        if is_new and not self._is_replaying:
            try:
                self._scripts.record(self)
            except LimitError as error:
                self.fail(error, None)
                return
        self._is_replaying = False
        self._scripts.update(self, is_running=bool(self._machine.roots), shows_new=is_new)
        self.wake()

    def wake(self) -> None:
        changed, self.changed = self.changed, Future(self.clock)
        changed.finish(None)

    def fail(self, error: BaseException, culprit: Callback | None) -> None:
        self._failed = True
        self._machine.halt()
        self.stepped()
        if culprit is not None and self.owner.is_mod and not culprit.owner.is_mod:
            culprit = None  # As with any call into the game, the error is the caller's.
        owner = self.owner if culprit is None else culprit.owner
        where = self.script.where if culprit is None else culprit.where
        try:
            owner.report(error, where=where, hook=f"the script {self.name}")
        except Exception:
            logger.exception("the script %s failed", self.name)

    def release(self) -> None:
        self._machine.halt()
        self._scripts.history.forget(self)
        self.stepped()

    def _showing(self) -> list[tuple[Thread, Showing]]:
        return [(each, each.waiting) for each in self._machine if isinstance(each.waiting, Showing)]
