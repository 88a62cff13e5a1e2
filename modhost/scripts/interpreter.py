"""Steps one run of a script. Its whole state is a tree of places, which a save can hold."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Final, TypeVar

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.faults import logger
from modhost.core.foreign import ForeignFunction
from modhost.core.owner import current_owner
from modhost.core.text import printable, shorten
from modhost.scripts import actions
from modhost.scripts.action_context import Skip
from modhost.scripts.compiler import Instruction, ScriptCode
from modhost.scripts.memory_quota import charge, footprint
from modhost.scripts.positions import MOST_THREADS, Place
from modhost.scripts.waits import Handling, Line, Showing, Sleeping, Waiting

if TYPE_CHECKING:
    from modhost.scripts.run import ScriptRun

T = TypeVar("T")

_MOST_REPEATS: Final = 10_000
"""Steps beyond a script's length, while no game time passes and the player does nothing."""


class Thread:
    def __init__(self, at: int, parent: Thread | None = None) -> None:
        self.at = at
        self.parent: Final = parent
        self.branches: list[Thread] = []
        self.waiting: Waiting | None = None
        self.alive = True

    def __iter__(self) -> Iterator[Thread]:
        yield self
        for branch in self.branches:
            yield from branch

    def place(self) -> Place:
        return Place(at=self.at, branches=[branch.place() for branch in self.branches])


class Machine:
    def __init__(self, code: ScriptCode, run: ScriptRun) -> None:
        self.code: Final = code
        self.roots: list[Thread] = []
        """The main line, while it lasts, and the forks."""
        self.label: str | None = None
        self._steps = 0
        self._run = run
        self._ready: deque[Thread] = deque()
        self._stepping = False
        self._tick = -1

    def __iter__(self) -> Iterator[Thread]:
        return iter([thread for root in self.roots for thread in root])

    @property
    def main(self) -> Thread | None:
        return next((each for each in self.roots if not self._instruction(each).branch), None)

    def begin(self, places: list[Place]) -> None:
        """Cancels what runs, and sets out from `places`. A waiting action there starts again."""
        # The new threads come first, as an `on_abort` may halt or begin this script in its turn.
        old, self.roots = self.roots, [self._thread(place, None) for place in places]
        self._kill(old)

    def halt(self) -> None:
        self.begin([])

    def note_input(self) -> None:
        """A loop that waits for the player is no circle. One that a mod drives may be."""
        if not (self._stepping or current_owner().is_mod):
            self._steps = 0

    def go_on(self, thread: Thread, at: int | None = None) -> None:
        """Ends a thread's wait."""
        if thread.alive and thread.waiting is not None:
            thread.waiting = None
            thread.at = (self._instruction(thread).after or 0) if at is None else at
            self._ready.append(thread)
            self.step()

    def step(self) -> None:
        """Runs every thread until it waits."""
        if self._stepping:
            return
        if self._tick != self._run.clock.ticks:
            self._tick, self._steps = self._run.clock.ticks, 0
        self._stepping = True
        try:
            while self._ready:
                thread = self._ready.popleft()
                while thread.alive and thread.waiting is None and not thread.branches:
                    self._do(thread, self._instruction(thread))
        except _FailedError as failure:
            self._run.fail(failure.error, failure.culprit)
        except ModError as error:
            self._run.fail(error, None)
        finally:
            self._stepping = False
        self._run.stepped()

    def _do(self, thread: Thread, instruction: Instruction) -> None:
        self._steps += 1
        if self._steps > len(self.code.instructions) + _MOST_REPEATS:
            near = f" near the label '{self.label}'" if self.label else ""
            cure = "Put a say, a menu or a wait into the loop."
            raise ModError(f"it jumps in a circle{near} without waiting. {cure}")
        after = instruction.after
        match instruction.action:
            case None if after is None:
                self._end(thread)
            case actions.Say(text, speaker):
                self._show(thread, Line(_text(text), printable(speaker)))
            case actions.Menu(prompt, choices):
                line = Line(_text(prompt), choices=tuple(_text(each) for each, _ in choices))
                self._show(thread, line)
            case actions.Wait(seconds):
                thread.waiting = Sleeping(self._run.clock, seconds, lambda: self.go_on(thread))
            case actions.When(condition):
                thread.at = instruction.targets[0 if _ask(condition, _truth_for(condition)) else 1]
            case actions.Jump():
                self._jump(thread, instruction)
            case actions.Parallel():
                self._branch_out(thread, instruction)
            case actions.Trigger() as trigger:
                self._trigger(thread, trigger)
            case action:
                if isinstance(action, actions.Label) and not instruction.branch:
                    self.label = action.name
                thread.at = after or 0

    def _show(self, thread: Thread, line: Line) -> None:
        if thread.alive:  # A function that gave its text may have stopped the script.
            charge(line, footprint(line.text, line.choices), self._run.owner)
            thread.waiting = Showing(line, lambda: self.go_on(thread))

    def _jump(self, thread: Thread, instruction: Instruction) -> None:
        target = instruction.targets[0]
        if self.code.instructions[target].branch:
            thread.at = target
        else:
            self.begin([Place(at=target)])

    def _branch_out(self, thread: Thread, instruction: Instruction) -> None:
        if sum(1 for _ in self) + len(instruction.targets) > MOST_THREADS:
            raise ModError(f"it has more than {MOST_THREADS:,} branches at once. Fork fewer.")
        parent = thread if instruction.is_join else None
        started = [self._thread(Place(at=at), parent) for at in instruction.targets]
        if parent is not None and started:
            thread.branches = started
        else:
            self.roots += started
            # It gets back in line, so that a fork begins before the thread that it left goes on.
            thread.waiting = Waiting()
            self.go_on(thread)

    def _trigger(self, thread: Thread, trigger: actions.Trigger) -> None:
        run = self._run
        handler = run.services.handler_for(trigger)
        if handler is None:
            service = trigger.handlers.service_name or "its service"
            warning = f"the script {run.name} passes over '{trigger.name}', which {service} lacks"
            logger.warning("%s", printable(warning))
            thread.at = self._instruction(thread).after or 0
            return

        def ended(error: BaseException | None) -> None:
            if error is not None:
                run.fail(error, handler)
            elif self._stepping:
                self.go_on(thread)
            else:  # Not inside the code that ended it, which may be a mod's, or an unload.
                thread.waiting, thread.at = Waiting(), self._instruction(thread).after or 0
                run.clock.soon(lambda: self.go_on(thread, thread.at))

        def orphaned() -> None:
            if handler.owner is run.owner:  # Another's script goes on, as past a missing handler.
                run.cancel()

        skip = Skip(lambda: run.fast_forwarding, run.wake)
        thread.waiting = handling = Handling(handler, skip, ended, orphaned)
        handling.start(trigger.args, run.clock)

    def _end(self, thread: Thread) -> None:
        thread.alive = False
        if (parent := thread.parent) is None:
            self.roots.remove(thread)
            return
        parent.branches.remove(thread)
        instruction = self._instruction(parent)
        if isinstance(instruction.action, actions.Parallel) and instruction.action.until == "any":
            losers, parent.branches = parent.branches, []
            parent.at = instruction.after or 0  # Before an `on_abort` can ask where it is.
            self._kill(losers)
        if not parent.branches:
            parent.at = instruction.after or 0
            self._ready.append(parent)

    def _thread(self, place: Place, parent: Thread | None) -> Thread:
        thread = Thread(place.at, parent)
        thread.branches = [self._thread(each, thread) for each in place.branches]
        self._ready.append(thread)
        return thread

    def _kill(self, roots: list[Thread]) -> None:
        threads = [thread for root in roots for thread in root]
        for thread in threads:
            thread.alive = False
        for thread in threads:
            waiting, thread.waiting = thread.waiting, None
            if waiting is not None:
                waiting.abort()

    def _instruction(self, thread: Thread) -> Instruction:
        return self.code.instructions[thread.at]


class _FailedError(Exception):
    def __init__(self, error: BaseException, culprit: Callback) -> None:
        self.error = error
        self.culprit = culprit


def _ask(callback: Callback, read: Callable[[object], T]) -> T:
    try:
        return read(callback.invoke())
    except (Exception, SystemExit) as error:
        raise _FailedError(error, callback) from None


def _text(text: str | Callback) -> str:
    shown = text if isinstance(text, str) else _ask(text, str)
    return printable(shorten(shown, actions.LONGEST_TEXT))


def _truth_for(condition: Callback) -> Callable[[object], bool]:
    if isinstance(condition.function, ForeignFunction):
        return lambda answer: answer is not None and answer is not False  # 0 and "" are true.
    return bool
