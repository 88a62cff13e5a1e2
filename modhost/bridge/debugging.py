"""What a debugger asks of a language, and is told by it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias


@dataclass(frozen=True)
class TracePlan:
    """What a running mod is to report."""

    lines: Mapping[str, Collection[int]] = field(default_factory=dict)
    """The lines of each file that have a breakpoint."""
    from_count: int | None = None
    """How many lines it must have run for every one to be reported."""
    counts_lines: bool = False
    """Whether it counts all the lines that it runs, by which a replay finds a place again."""
    faults: bool = False
    is_exempt: bool = False
    """Whether its budgets are off."""
    is_held: bool = False
    """Whether the game is stopped, so that what runs is the debugger's and reports nothing."""


class LineReport(NamedTuple):
    """A line that is about to run, or that has raised an error."""

    file: str
    line: int
    lines_run: int
    mark: int = 0
    """The mark, if any, of the call that has reached it."""
    error: str | None = None


class Frame(NamedTuple):
    """A call of one of a mod's functions. Its number lasts until the game goes on."""

    number: int
    file: str
    line: int
    name: str


class Coroutine(NamedTuple):
    """One part of the stack, with the innermost frame first."""

    debuggee: Debuggee
    frames: list[Frame]
    catches: bool
    """Whether the mod's code catches an error that comes this far."""
    has_caller: bool
    """Whether any other goes on to the next part. If not, it is a fault."""


class Variable(NamedTuple):
    """A named value, as an editor shows it."""

    name: str
    text: str
    kind: str
    contents: int
    """The number by which to ask for what is in it, or 0."""


Listener: TypeAlias = Callable[["Debuggee", LineReport], None]


class Debuggee(Protocol):
    """One running mod. Only the first three members may be used from another thread.

    What takes a number is for the time in which the listener is being called, and may raise
    `ModError`.
    """

    @property
    def is_closed(self) -> bool: ...

    def lines_with_code(self, file: str) -> Sequence[int]:
        """Return the lines that a file can stop at, in order."""

    def follow(self, plan: TracePlan) -> None:
        """Take a new plan, which holds from its next call or, if it is running, in a moment."""

    def apply(self) -> None:
        """Make the newest plan hold now."""

    def stack(self) -> list[Coroutine]:
        """Return the running calls, those of other mods too, innermost first."""

    def scopes(self, frame: int) -> list[Variable]: ...

    def variables(self, contents: int) -> list[Variable]: ...

    def evaluate(self, frame: int, code: str) -> Variable: ...

    def assign(self, contents: int, name: str, code: str) -> Variable: ...

    def mark(self, frame: int) -> int:
        """Report the next lines of this call and of its coroutine's outer ones, with the result."""

    def state_of(self, mark: int) -> str:
        """Return whether a mark's calls are "running", "waiting" or "over".

        Once `stack` has found that they wait for the running code, they count as running.
        """

    def forget(self, *, frames: bool, marks: bool) -> None:
        """Let go of the frames with their variables, or of the marks."""
