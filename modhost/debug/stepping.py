"""Steps, which follow one call through its waits and the mods that it calls."""

from typing import Literal, TypeAlias
from weakref import WeakSet

from modhost.bridge.debugging import Coroutine, Debuggee, LineReport
from modhost.core.ownership.running import this_thread
from modhost.debug.stop import Stop

Direction: TypeAlias = Literal["in", "over", "out"]


class PendingStep:
    """A step that is under way. It has a mark on each coroutine of the stack, innermost first."""

    def __init__(self, direction: Direction, stack: list[Coroutine]) -> None:
        self.goes_in = direction == "in"
        self._marks: list[tuple[Debuggee, int]] = []
        self._seen: WeakSet[object] = WeakSet()
        skipped = direction == "out"
        for part in (each for each in stack if each.frames):
            for frame in part.frames[skipped:][:1]:
                self._marks.append((part.debuggee, part.debuggee.mark(frame.number)))
            skipped = False

    @property
    def is_over(self) -> bool:
        """Whether its calls have all ended, so that the game simply goes on."""
        while self._marks and self._marks[0][0].state_of(self._marks[0][1]) == "over":
            del self._marks[0]
        return not self._marks

    def ends_at(self, stop: Stop, report: LineReport) -> bool:
        if self.is_over:
            return False
        marked, mark = self._marks[0]
        if not self.goes_in:
            return marked is stop.mod.debuggee and mark == report.mark
        task = this_thread.running.task
        if marked.state_of(mark) == "waiting" and task is not None and task not in self._seen:
            self._seen.add(task)  # Reading the stack at each line of other tasks would be slow.
            return bool(stop.stack) and marked.state_of(mark) == "running"
        return marked.state_of(mark) == "running"
