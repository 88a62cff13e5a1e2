"""Patches: a mod's changes to a definition."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from modhost import Callback
from modhost.world.checks import Fields


class Values(dict[str, Any]):
    """A definition's fields or a special's settings, read as `old.hp` or as `old["hp"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no '{name}' among {', '.join(self)}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


@dataclass(frozen=True, slots=True)
class PatchResult:
    """The result of applying one patch to the fields below it."""

    below: Fields
    changes: Fields
    fields: Fields
    failed: bool = False


class Patch(Callback):
    """A function that returns changes. `changed` is called when it is removed or reordered."""

    __noun__ = "patch"

    def __init__(
        self, function: Callable[..., Any], name: str, changed: Callable[[], None], *, fixed: bool
    ) -> None:
        super().__init__(function, f"the patch of '{name}'")
        self.fixed: Final = fixed
        """Whether it sets values regardless of the old ones."""
        self.result: PatchResult | None = None
        """Cached until the fields below change, so that the function does not run needlessly."""
        self._changed = changed

    def release(self) -> None:
        super().release()
        self.result = None
        self._changed()

    def reordered(self) -> None:
        super().reordered()
        self._changed()
