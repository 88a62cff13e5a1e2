"""Where a script stands, as a save holds it, and where that is in today's script."""

from __future__ import annotations

from typing import Final

from pydantic import BaseModel, ConfigDict

from modhost.scripts.compiler import ScriptCode

MOST_THREADS: Final = 1_000


class Place(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    at: int
    branches: list[Place] = []
    """Those of an `all` or `any` that are not done."""


class Position(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    script: str
    digest: str
    label: str | None
    threads: list[Place]

    def within(self, code: ScriptCode) -> Position:
        """Itself if it fits the script; or else its label; or else the start."""
        forks = {start for each in code.instructions if each.is_fork for start in each.targets}
        if (
            self.digest == code.digest
            and len(self.threads) <= MOST_THREADS
            and _fit(self.threads, code, once={0}, often=forks)
        ):
            return self
        at = code.labels.get(self.label or "")
        if at is None or code.instructions[at].branch:
            return self.model_copy(update={"label": None, "threads": [Place(at=0)]})
        return self.model_copy(update={"threads": [Place(at=at)]})


def _fit(places: list[Place], code: ScriptCode, *, once: set[int], often: set[int]) -> bool:
    """Whether each place is in one of these branches, and its own branches fit in turn."""
    for place in places:
        if not 0 <= place.at < len(code.instructions):
            return False
        instruction = code.instructions[place.at]
        if instruction.branch not in once and instruction.branch not in often:
            return False
        once.discard(instruction.branch)
        awaited = set(instruction.targets if instruction.is_join else ())
        if not _fit(place.branches, code, once=awaited, often=set()):
            return False
    return True
