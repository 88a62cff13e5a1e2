"""A patch: one mod's layer over a definition."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from modhost import Callback
from modhost.world.checks import Fields


class Values(dict[str, Any]):
    """Reads as `old.hp` and as `old["hp"]`, like a Lua table."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no '{name}' among {', '.join(self)}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


@dataclass(frozen=True, slots=True)
class Layer:
    """What one patch made of the fields below it."""

    below: Fields
    changes: Fields
    fields: Fields
    failed: bool = False


class Patch(Callback):
    """Its function gives the changes. `changed` hears when it leaves or moves in the order."""

    __noun__ = "patch"

    def __init__(
        self, function: Callable[..., Any], name: str, changed: Callable[[], None], *, fixed: bool
    ) -> None:
        super().__init__(function, f"the patch of '{name}'")
        self.fixed: Final = fixed
        """Whether it sets values whatever the old ones are."""
        self.layer: Layer | None = None
        """Kept until the fields below change, so that a function does not run for nothing."""
        self._changed = changed

    def release(self) -> None:
        super().release()
        self.layer = None
        self._changed()

    def reordered(self) -> None:
        super().reordered()
        self._changed()
