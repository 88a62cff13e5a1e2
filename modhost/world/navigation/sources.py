"""Obstacles that are a rule instead of a thing. They are asked afresh, so none is ever stale."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, cast

from modhost import Callback, CallbackList, ForeignObject, ModError, signature_of
from modhost.world.maps.geometry import Rect, checked_extra

if TYPE_CHECKING:
    from modhost.world.movement.mover import Mover


class Source(Callback):
    """What `add_source` gives. `cancel()` takes the source away."""

    __noun__ = "obstacle source"

    def __init__(self, source: Any, area: Rect | None) -> None:
        function = _function_of(source)
        count = _arguments_taken(function)

        def adapt(target: Callable[..., Any]) -> Callable[..., Any]:
            return lambda *arguments: _checked(target(*arguments[:count]))

        super().__init__(function, "an obstacle source", adapt=adapt)
        self.area: Final = area


class Sources:
    """The sources of one map."""

    def __init__(self) -> None:
        self.all: Final = CallbackList("an obstacle source")
        self._asking = False

    def reaching(self, area: Rect) -> list[Source]:
        """A source that asks the map in turn is told of all but the sources."""
        sources = cast("list[Source]", [] if self._asking else list(self.all))
        return [each for each in sources if each.working and (area & (each.area or area)).size]

    def extra(self, x: int, y: int, mover: Mover | None) -> float | None:
        """The steps that they add, or None if one blocks."""
        if self._asking or not self.all:
            return 0.0
        total, self._asking = 0.0, True
        try:
            for source in cast("list[Source]", self.all):
                if source.area is None or source.area.holds(x, y):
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


def _arguments_taken(function: Callable[..., Any]) -> int:
    """A Python source may leave `mover` out, as a Lua one may."""
    try:
        signature_of(function).bind(0, 0, None)
    except (TypeError, ValueError):
        return 2
    return 3


def _checked(answer: Any) -> float | bool:
    answer = answer.item() if hasattr(answer, "item") else answer  # numpy's scalars
    if answer is None or answer is True:
        return 0.0
    return answer is not False and checked_extra(answer, "an obstacle source's answer")
