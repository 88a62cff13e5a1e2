"""An editor's breakpoints, and where they are in the mods that are running now."""

import bisect
import itertools
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from modhost.debug.sources import SourceFile, text_at

_HITS: Final = re.compile(r"\s*(==?|>=?|<=?|%|)\s*([1-9]\d{0,17})\s*")
_COMPARISONS: Final[dict[str, Callable[[int, int], bool]]] = {
    **dict.fromkeys(("", "=", "=="), operator.eq),
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "%": lambda hits, n: hits % n == 0,
}
_NOT_RUNNING: Final = "No Lua mod that is running has a file with this text. It may load later."
_ids: Final = itertools.count(1)


@dataclass(eq=False)
class Breakpoint:
    """One breakpoint. It lasts through its mod's reloads."""

    line: int
    condition: str = ""
    hit_condition: str = ""
    log_message: str = ""
    id: int = field(default_factory=_ids.__next__)
    hits: int = 0
    state: dict[str, Any] = field(default_factory=dict)
    """The protocol's `Breakpoint`."""

    def count_hit(self) -> bool:
        """Return whether this hit is one of those that are asked for."""
        self.hits += 1
        found = _HITS.fullmatch(self.hit_condition)
        return found is None or _COMPARISONS[found[1]](self.hits, int(found[2]))

    def place(self, file: SourceFile | None) -> int | None:
        """Return the first line with code from its own on, and note that in `state`."""
        lines = file.mod.debuggee.lines_with_code(file.name) if file else ()
        self.state = {"id": self.id, "verified": False, "line": self.line}
        if self.hit_condition and not _HITS.fullmatch(self.hit_condition):
            self.state["message"] = "A hit count is written as 5, >= 5, < 5 or % 5."
        elif (at := bisect.bisect_left(lines, self.line)) == len(lines):
            self.state["message"] = "There is no code here or below." if file else _NOT_RUNNING
        else:
            self.state |= {"verified": True, "line": lines[at]}
            return lines[at]
        return None


class Breakpoints:
    """All the breakpoints, by their source: a path, or the text of a file that has none."""

    def __init__(self) -> None:
        self.by_source: Final[dict[Path | str, list[Breakpoint]]] = {}
        self.placed: dict[SourceFile, dict[int, list[Breakpoint]]] = {}
        """Those of each running file, by the line at which they stop."""

    def __iter__(self) -> Iterator[Breakpoint]:
        return itertools.chain.from_iterable(self.by_source.values())

    def place(self, files: list[SourceFile]) -> None:
        """Find the breakpoints in the files that are running now."""
        placed: dict[SourceFile, dict[int, list[Breakpoint]]] = {}
        for source, breakpoints in self.by_source.items():
            found = _files_at(source, files) if breakpoints else []
            for each in breakpoints:
                each.place(None)
                for file in found:
                    if line := each.place(file):
                        placed.setdefault(file, {}).setdefault(line, []).append(each)
        self.placed = placed


def _files_at(source: Path | str, files: list[SourceFile]) -> list[SourceFile]:
    if isinstance(source, str):
        return [each for each in files if each.text == source]
    text = text_at(source)
    found = [each for each in files if each.is_at(source, text)]
    for each in found:
        each.copy = source
    return found
