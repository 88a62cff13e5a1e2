"""Steps, which follow one call through its waits and the mods that it calls."""

from typing import Literal, TypeAlias

from modhost.bridge.debugging import Coroutine, Debuggee, LineReport

Direction: TypeAlias = Literal["in", "over", "out"]


class PendingStep:
    """A step that is under way. It has a mark on each coroutine of the stack, innermost first."""

    def __init__(
        self, direction: Direction, stack: list[Coroutine], earlier: "PendingStep | None"
    ) -> None:
        self.goes_in = direction == "in"
        self._marks: list[tuple[Debuggee, int]] = []
        skipped = direction == "out"
        for part in (each for each in stack if each.frames):
            if skipped:
                part.debuggee.unmark(part.frames[0].number)
            for frame in part.frames[skipped:][:1]:
                self._marks.append((part.debuggee, part.debuggee.mark(frame.number)))
            skipped = False
        # A caller that waits for this call is on no stack, but the step that led here knows it.
        self._marks += filter(_is_unfinished, earlier._marks if earlier else ())

    @property
    def is_over(self) -> bool:
        """Whether its calls have all ended, so that the game simply goes on."""
        while self._marks and not _is_unfinished(self._marks[0]):
            del self._marks[0]
        return not self._marks

    def ends_at(self, debuggee: Debuggee, event: LineReport) -> bool:
        if self.is_over:
            return False
        marked, mark = self._marks[0]
        return (
            marked.state_of(mark) == "running"
            if self.goes_in
            else (marked is debuggee and mark == event.mark)
        )


def _is_unfinished(mark: tuple[Debuggee, int]) -> bool:
    return mark[0].state_of(mark[1]) != "over"
