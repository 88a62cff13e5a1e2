"""A script that is playing, as the game and the player control it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal, Self

from pydantic import BaseModel, ConfigDict

from modhost.core.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.expose import Exposed, expose
from modhost.core.faults import logger
from modhost.core.future import Future
from modhost.core.owner import Registration
from modhost.services.machine import Machine, Place, Thread
from modhost.services.waits import Handling, Line, Showing

if TYPE_CHECKING:
    from modhost.services.scripts import Script, Scripts

_MOST_SKIPS: Final = 1_000


class Position(BaseModel):
    """Where a script stands, as a save holds it."""

    model_config = ConfigDict(extra="forbid", strict=True)

    script: str
    digest: str
    label: str | None
    threads: list[Place]


class Outcome(str):
    """Why a fast-forward ended: "menu", "end", "stalled" or "refused", with its `message`."""

    message: str

    def __new__(cls, reason: str, message: str = "") -> Self:
        outcome = super().__new__(cls, reason)
        outcome.message = message
        return outcome


class ScriptRun(Registration):
    """It belongs to the mod that defined the script. `cancel()` ends it."""

    __noun__ = "running script"

    name: Final[Exposed[str]]
    step_timeout: Exposed[float] = 10.0
    """Game time that a fast-forward gives a handler that ignores it."""

    def __init__(self, script: Script, scripts: Scripts) -> None:
        super().__init__(script.owner)
        self.name = script.name
        self.clock: Final = scripts.clock
        self.services: Final = scripts.services
        self.began: Final = scripts.history.serial
        self.fast_forwarding = False
        self._script = script
        self._scripts = scripts
        self._machine = Machine(script.code, self)
        self._failed = False
        self._shown: list[Showing] = []
        self._is_replaying = False
        self._changed: Future[None] = Future(self.clock)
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

    @expose
    def advance(self) -> bool:
        """Goes past the line that is shown, and tells whether there was one. It is no skip."""
        for thread, showing in self._showing()[:1]:
            if not showing.line.choices:
                self._machine.steps = 0
                self._machine.go_on(thread)
                return True
        return False

    @expose
    def choose(self, n: int) -> None:
        """Takes the menu's choice `n`, counted from 1."""
        for thread, showing in self._showing()[:1]:
            if count := len(showing.line.choices):
                if not (isinstance(n, int) and 1 <= n <= count):
                    raise ModError(f"there is no choice {n}. Choose from 1 to {count}.")
                self._machine.steps = 0
                targets = self._machine.code.instructions[thread.at].targets
                return self._machine.go_on(thread, targets[n - 1])
        raise ModError("there is no menu to choose from.")

    @expose
    def skip(self, forced: bool = False) -> None:
        """Asks all that waits to finish. Lines and waits do; a handler decides for itself."""
        self._machine.steps = 0
        for thread, waiting in [(each, each.waiting) for each in self._machine]:
            if waiting is not None and thread.alive and thread.waiting is waiting:
                waiting.skip(forced=forced)

    @expose
    async def fast_forward(self) -> Outcome:
        """Skips until a "menu", the "end", or a handler that has "refused" or "stalled"."""
        self.fast_forwarding = True
        try:
            for _ in range(_MOST_SKIPS):
                if outcome := await self._skip_one_step():
                    return outcome
            return Outcome("stalled")
        finally:
            self.fast_forwarding = False

    @expose
    def undo(self) -> bool:
        """Steps back to the line or menu before, with the game as it was. Tells if it could."""
        entries = self._scripts.history.of(self)[: -1 if self._shown else None]
        if not (self.active and entries and self._scripts.rewind(self, entries[-1])):
            return False
        assert isinstance(entries[-1].position, Position)
        self._is_replaying = True
        self.begin(entries[-1].position)
        return True

    @expose
    async def finished(self) -> None:
        """Waits until it has ended, failed or been cancelled."""
        while not self.done:
            await self._changed

    def position(self) -> Position:
        machine = self._machine
        threads = [root.place() for root in machine.roots]
        return Position(
            script=self.name, digest=machine.code.digest, label=machine.label, threads=threads
        )

    def begin(self, position: Position | None = None) -> None:
        machine, code = self._machine, self._machine.code
        places = [Place(at=0)]
        if (
            position is not None
            and position.digest == code.digest
            and _fit(position.threads, code_size=len(code.instructions))
        ):
            places = position.threads
        elif position is not None and position.label in code.labels:
            at = code.labels[position.label]
            places = places if code.instructions[at].branch else [Place(at=at)]
        self._failed, machine.steps, machine.label = False, 0, position.label if position else None
        machine.begin(places)
        machine.step()

    def halt(self) -> None:
        self._machine.halt()

    def stepped(self) -> None:
        """Called whenever all its threads wait again."""
        shown = [showing for _, showing in self._showing()[:1]]
        is_new = bool(shown) and shown != self._shown
        self._shown = shown
        if is_new and not self._is_replaying:
            self._scripts.history.record(self, self.position())
        self._is_replaying = False
        self._scripts.update(self, is_running=bool(self._machine.roots), shows_new=is_new)
        self.wake()

    def wake(self) -> None:
        changed, self._changed = self._changed, Future(self.clock)
        changed.finish(None)

    def fail(self, error: BaseException, culprit: Callback | None) -> None:
        self._failed = True
        self._machine.halt()
        self.stepped()
        owner = self.owner if culprit is None else culprit.owner
        where = self._script.where if culprit is None else culprit.where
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

    async def _skip_one_step(self) -> Outcome | None:
        await self.clock.idle_moment()  # A handler that was just triggered gets to refuse first.
        before, deadline = self._blockers(), self.clock.now + self.step_timeout
        if outcome := self._ending():
            return outcome
        self.skip(forced=True)
        alarm = self.clock.at(deadline, self.wake)
        self.clock.sleepers += 1
        try:
            while self._blockers() == before:
                if outcome := self._ending():
                    return outcome
                if alarm.is_over:
                    return Outcome("stalled")
                await self._changed
        finally:
            self.clock.sleepers -= 1
            alarm.cancel()
        return None

    def _blockers(self) -> list[object]:
        return [thread.waiting for thread in self._machine.main or ()]

    def _ending(self) -> Outcome | None:
        if self.done or self.state == "menu":
            return Outcome("end" if self.done else "menu")
        if (message := self.refusal) is not None:
            logger.info("%s cannot be skipped here: %s", self.name, message or "a handler refuses")
            return Outcome("refused", message)
        return None


def _fit(places: list[Place], code_size: int) -> bool:
    return all(0 <= each.at < code_size and _fit(each.branches, code_size) for each in places)
