"""Obstacle sources: rules that are called for every query, so that no answer is stale."""

from collections.abc import Callable
from typing import Any, Final, cast

from modhost import Callback, CallbackList, ForeignObject, ModError, optional_argument
from modhost.world.checks import checked_extra
from modhost.world.maps.geometry import Rect


class Source(Callback):
    """An obstacle source, as `add_source` returns it. `cancel()` removes it."""

    __noun__ = "obstacle source"

    def __init__(self, source: Any, area: Rect | None) -> None:
        super().__init__(_function_of(source), "an obstacle source", adapt=_adapt)
        self.area: Final = area


class Sources:
    """The sources of one map."""

    def __init__(self) -> None:
        self.all: Final = CallbackList("an obstacle source")
        self.all.on_add = self.all.on_empty = lambda: setattr(self, "any", bool(self.all))
        self.any = False
        self._asking = False

    def reaching(self, area: Rect) -> list[Source]:
        """Return the sources that overlap `area`, or none for a query made by a source."""
        sources = cast("list[Source]", [] if self._asking else list(self.all))
        return [each for each in sources if each.working and (area & (each.area or area)).size]

    def extra(self, x: int, y: int, mover: object) -> float | None:
        """Return the steps that the sources add, or None if one blocks the cell."""
        if self._asking:
            return 0.0
        total, self._asking = 0.0, True
        try:
            for source in cast("list[Source]", self.all):
                if source.area is None or source.area.contains(x, y):
                    if (answer := source(x, y, mover)) is False:
                        return None
                    total += answer or 0.0
        finally:
            self._asking = False
        return total


def _function_of(source: Any) -> Any:
    is_table = isinstance(source, ForeignObject)
    method = source.methods().get("cost") if is_table else getattr(source, "cost", None)
    if not callable(function := method or source):
        raise ModError(
            "an obstacle source is a function of (x, y, mover), or an object with such a "
            "method named 'cost'."
        )
    return function


def _adapt(function: Callable[..., Any]) -> Callable[..., Any]:
    """Check a source's answer. A Python source may omit `mover`, as a Lua one may."""
    call = optional_argument(function, after=2)
    return lambda x, y, mover: _checked(call(x, y, mover))


def _checked(answer: Any) -> float | bool:
    answer = answer.item() if hasattr(answer, "item") else answer  # numpy's scalars
    if answer is None or answer is True:
        return 0.0
    return answer is not False and checked_extra(answer, "an obstacle source's answer")
