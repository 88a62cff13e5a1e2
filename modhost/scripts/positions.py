"""A running script's position, as saves and the history store it."""

from __future__ import annotations

from typing import Annotated, Final

from pydantic import BaseModel, Field

from modhost.core.limits import FixedLimit
from modhost.scripts.compiler import FARTHEST_LANDMARK, ScriptCode

BRANCHES: Final = FixedLimit(1_000, "branches of a script running at once", "Fork fewer.")


class ThreadPosition(BaseModel, extra="forbid", strict=True, defer_build=True):
    """The index of one thread's instruction, and the positions of its branches."""

    at: int
    branches: list[ThreadPosition] = []
    """The unfinished branches of an `all` or `any`."""


class ScriptPosition(BaseModel, extra="forbid", strict=True, defer_build=True):
    """The positions of all threads of one run, and the last label that it reached."""

    script: str
    digest: str
    label: str | None
    threads: list[ThreadPosition]
    shape: str = ""
    landmarks: Annotated[
        dict[str, Annotated[int, Field(ge=0, lt=FARTHEST_LANDMARK)]], Field(max_length=2)
    ] = {}

    def found_in(self, code: ScriptCode) -> ScriptPosition | None:
        """Return the same place in `code`, which may be edited, or None if it is gone."""
        forks = {start for each in code.instructions if each.is_fork for start in each.targets}
        fits = len(self.threads) <= BRANCHES.value and _fit(
            self.threads, code, once={0}, often=forks
        )
        if fits and self.digest == code.digest:
            return self
        for landmark, steps in sorted(self.landmarks.items(), key=lambda item: item[1]):
            at = code.find_landmark(landmark, steps)
            if at is not None and not code.instructions[at].branch:
                return self.model_copy(update={"threads": [ThreadPosition(at=at)]})
        return self if fits and self.shape == code.shape else None

    def adjusted_to(self, code: ScriptCode) -> ScriptPosition:
        """Return the same place in `code`, or else its label's, or else the start."""
        if found := self.found_in(code):
            return found
        at = code.labels.get(self.label or "")
        if at is None or code.instructions[at].branch:
            return self.model_copy(update={"label": None, "threads": [ThreadPosition(at=0)]})
        return self.model_copy(update={"threads": [ThreadPosition(at=at)]})


def _fit(
    threads: list[ThreadPosition], code: ScriptCode, *, once: set[int], often: set[int]
) -> bool:
    """Return whether each position is in one of these branches, and its own branches fit too."""
    for thread in threads:
        if not 0 <= thread.at < len(code.instructions):
            return False
        instruction = code.instructions[thread.at]
        if instruction.branch not in once and instruction.branch not in often:
            return False
        once.discard(instruction.branch)
        awaited = set(instruction.targets if instruction.is_join else ())
        if not _fit(thread.branches, code, once=awaited, often=set()):
            return False
    return True
