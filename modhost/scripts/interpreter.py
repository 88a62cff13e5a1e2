"""The interpreter for one run of a script. Its state is a tree of positions, which saves hold."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final, TypeVar

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.foreign import ForeignFunction
from modhost.core.faults.fault import logger
from modhost.core.limits import FixedLimit
from modhost.core.ownership.owner import current_owner
from modhost.core.ownership.quota import Quota
from modhost.core.text import printable, shorten
from modhost.scripts import actions
from modhost.scripts.action_context import SkipControl
from modhost.scripts.changes import ChangeTracker
from modhost.scripts.compiler import Instruction, ScriptCode
from modhost.scripts.memory_quota import charge
from modhost.scripts.positions import BRANCHES, ThreadPosition
from modhost.scripts.waits import HandlerWait, Line, LineWait, ThreadWait, TimerWait

if TYPE_CHECKING:
    from modhost.scripts.run import ScriptRun

T = TypeVar("T")

LOOP_STEPS: Final = FixedLimit(
    10_000,
    "steps in a script's loop that never waits",
    "Put a say, a menu or a wait into the loop.",
)


@dataclass(eq=False)
class ScriptThread:
    """A script's main line, or one of its parallel branches. Iterating includes its branches."""

    at: int
    parent: ScriptThread | None
    branches: list[ScriptThread] = field(default_factory=list)
    waiting: ThreadWait | None = None
    alive: bool = True
    is_admitted: bool = False
    """Whether its next handler has waited for a save already."""

    def __iter__(self) -> Iterator[ScriptThread]:
        yield self
        for branch in self.branches:
            yield from branch

    def position(self) -> ThreadPosition:
        return ThreadPosition(at=self.at, branches=[branch.position() for branch in self.branches])


class Interpreter:
    """Runs the threads of one `ScriptRun`."""

    def __init__(self, code: ScriptCode, run: ScriptRun) -> None:
        self.code: Final = code
        self.roots: list[ScriptThread] = []
        """The main line, while it lasts, and the forks."""
        self.label: str | None = None
        self.involves_mods = False
        """Whether a mod has affected its course, if only by a missing handler."""
        self._run = run
        self._ready: deque[ScriptThread] = deque()
        self._stepping = False
        self._inputs = 0
        self._steps = Quota(lambda: (run.clock.ticks, self._inputs))

    def __iter__(self) -> Iterator[ScriptThread]:
        return iter([thread for root in self.roots for thread in root])

    @property
    def main(self) -> ScriptThread | None:
        return next((each for each in self.roots if not self._instruction(each).branch), None)

    def begin(self, positions: list[ThreadPosition]) -> None:
        """Cancel all threads, and start at `positions`. An action that was waiting restarts."""
        # Create the new threads first, as an `on_abort` may itself halt or restart this script.
        old, self.roots = self.roots, [self._new_thread(position, None) for position in positions]
        self._cancel(old)

    def note_input(self) -> None:
        """Reset the infinite-loop counter, on player input only."""
        if current_owner().is_mod:
            self.involves_mods = True
        elif not self._stepping:
            self._inputs += 1

    def resume(self, thread: ScriptThread, at: int | None = None) -> None:
        """End a thread's wait, and continue at `at` or after its instruction."""
        if thread.alive and thread.waiting is not None:
            thread.waiting = None
            thread.at = (self._instruction(thread).after or 0) if at is None else at
            self._ready.append(thread)
            self.step()

    def step(self) -> None:
        """Run every thread until it waits."""
        if self._stepping:
            return
        self._stepping = True
        try:
            while self._ready:
                if failure := self._run_thread(self._ready.popleft()):
                    self._run.fail(*failure)
        finally:
            self._stepping = False
        self._run.after_step()

    def _run_thread(self, thread: ScriptThread) -> tuple[BaseException, Callback | None] | None:
        """Run a thread until it waits. If it fails, return the error and the callback to blame."""
        try:
            while thread.alive and thread.waiting is None and not thread.branches:
                self._execute(thread, self._instruction(thread))
        except _CallbackError as failure:
            return failure.error, failure.callback
        except ModError as error:
            return error, None
        return None

    def _execute(self, thread: ScriptThread, instruction: Instruction) -> None:
        if self._steps.spend() > len(self.code.instructions) + LOOP_STEPS.value:
            near = f" near the label '{self.label}'" if self.label else ""
            raise LOOP_STEPS.exceeded(f"it loops{near} for too many steps without waiting")
        after = instruction.after
        match instruction.action:
            case None if after is None:
                self._end(thread)
            case actions.Say(text, speaker):
                self._show(thread, Line(self._text(text), printable(str(speaker))))
            case actions.Menu(prompt, choices):
                shown, texts = self._text(prompt), tuple(self._text(each) for each, _ in choices)
                self._show(thread, Line(shown, choices=texts))
            case actions.Wait(seconds):
                thread.waiting = TimerWait(self._run.clock, seconds, lambda: self.resume(thread))
            case actions.When(condition):
                is_true = self._evaluate(condition, _truth_for(condition))
                thread.at = instruction.targets[0 if is_true else 1]
            case actions.Jump():
                self._jump(thread, instruction)
            case actions.Parallel():
                self._start_branches(thread, instruction)
            case actions.Trigger() as trigger:
                if self._admit(thread):
                    self._trigger(thread, trigger)
            case action:
                if isinstance(action, actions.Label) and not instruction.branch:
                    self.label = action.name
                thread.at = after or 0

    def _show(self, thread: ScriptThread, line: Line) -> None:
        if thread.alive:  # A function that supplies its text may have stopped the script.
            charge(line, (line.text, line.choices), self._run.owner)
            thread.waiting = LineWait(line, lambda: self.resume(thread))

    def _jump(self, thread: ScriptThread, instruction: Instruction) -> None:
        target = instruction.targets[0]
        if self.code.instructions[target].branch:
            thread.at = target
        else:
            self.begin([ThreadPosition(at=target)])

    def _start_branches(self, thread: ScriptThread, instruction: Instruction) -> None:
        BRANCHES.check(sum(1 for _ in self) + len(instruction.targets))
        parent = thread if instruction.is_join else None
        started = [self._new_thread(ThreadPosition(at=at), parent) for at in instruction.targets]
        if parent is not None and started:
            thread.branches = started
        else:
            self.roots += started
            thread.at = instruction.after or 0

    def _admit(self, thread: ScriptThread) -> bool:
        """Return whether a handler may start now. During a save, make the thread wait instead."""
        clock = self._run.clock
        if thread.is_admitted or (gate := clock.actions.gate()) is None:
            thread.is_admitted = False
            return True
        thread.waiting, thread.is_admitted = ThreadWait(gate), True
        gate.then(lambda: clock.soon(lambda: self._without_caller(self.resume, thread, thread.at)))
        return False

    def _trigger(self, thread: ScriptThread, trigger: actions.Trigger) -> None:
        run = self._run
        handler = run.find_handler(trigger)
        self.involves_mods |= handler is None or handler.owner.is_mod
        after = self._instruction(thread).after or 0
        if handler is None:
            service = trigger.handlers.service_name or "its service"
            logger.warning(
                "the script %s skips '%s', which %s lacks", run.name, trigger.name, service
            )
            thread.at = after
            return

        def on_end(error: BaseException | None) -> None:
            if self._stepping:
                if error is not None:
                    raise _CallbackError(error, handler)
                self.resume(thread)
            elif error is not None:
                self._without_caller(run.fail, error, handler)
            else:  # Continue outside the code that ended it, which may be a mod's, or an unload.
                thread.waiting, thread.at = ThreadWait(), after
                run.clock.soon(lambda: self._without_caller(self.resume, thread, after))

        def on_unload() -> None:
            if handler.owner is run.owner:  # Other scripts continue, as after a missing handler.
                run.cancel()

        skip = SkipControl(lambda: run.fast_forwards > 0, run.notify)
        changes = ChangeTracker(run.state_reader)
        thread.waiting = waiting = HandlerWait(handler, skip, changes, on_end, on_unload)
        waiting.start(trigger.args, run.clock)

    def _without_caller(self, fn: Callable[..., None], *args: object) -> None:
        """Call `fn`. It has no caller, so the game's exception is raised from the next tick."""
        try:
            fn(*args)
        except BaseException as error:
            self._run.clock.crash(error)

    def _end(self, thread: ScriptThread) -> None:
        thread.alive = False
        if (parent := thread.parent) is None:
            self.roots.remove(thread)
            return
        parent.branches.remove(thread)
        instruction = self._instruction(parent)
        if isinstance(instruction.action, actions.Parallel) and instruction.action.until == "any":
            losers, parent.branches = parent.branches, []
            parent.at = instruction.after or 0  # Before an `on_abort` can read its position.
            self._cancel(losers)
        if not parent.branches:
            parent.at = instruction.after or 0
            self._ready.append(parent)

    def _new_thread(self, position: ThreadPosition, parent: ScriptThread | None) -> ScriptThread:
        thread = ScriptThread(position.at, parent)
        thread.branches = [self._new_thread(each, thread) for each in position.branches]
        self._ready.append(thread)
        return thread

    def _cancel(self, roots: list[ScriptThread]) -> None:
        threads = [thread for root in roots for thread in root]
        for thread in threads:
            thread.alive = False
        for thread in threads:
            waiting, thread.waiting = thread.waiting, None
            if waiting is not None:
                waiting.abort()

    def _instruction(self, thread: ScriptThread) -> Instruction:
        return self.code.instructions[thread.at]

    def _evaluate(self, callback: Callback, convert: Callable[[object], T]) -> T:
        self.involves_mods |= callback.owner.is_mod
        try:
            return convert(callback.invoke())
        except (Exception, SystemExit) as error:
            raise _CallbackError(error, callback) from None

    def _text(self, text: str | Callback) -> str:
        shown = str(text) if isinstance(text, str) else self._evaluate(text, str)
        return printable(shorten(shown, actions.TEXT_LENGTH.value))


@dataclass(eq=False)
class _CallbackError(Exception):
    """An error from a handler, condition or text function."""

    error: BaseException
    callback: Callback


def _truth_for(condition: Callback) -> Callable[[object], bool]:
    function = condition.function
    return function.is_true if isinstance(function, ForeignFunction) else bool
