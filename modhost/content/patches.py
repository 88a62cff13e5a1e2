"""What mods and the game register with a registry: definitions, patches and aliases."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from modhost.content.fields import Fields
from modhost.core.dispatch.callbacks import Callback
from modhost.core.ownership.owner import Registration


@dataclass(frozen=True, slots=True, eq=False)
class Revision:
    """A definition as its owner gave it, or as one patch left it."""

    fields: Fields
    definition: Any
    below: "Revision | None" = None
    changes: Fields | None = None
    """What the patch changed. None if it failed."""


class Entry(Registration):
    """A definition before any patches. `remove` is called with it when it is cancelled."""

    __noun__ = "definition"

    def __init__(self, version: Revision, remove: Callable[["Entry"], None]) -> None:
        super().__init__()
        self.version = version
        self._remove = remove
        self.hold(pin=True)

    def release(self) -> None:
        self._remove(self)


class Patch(Callback):
    """A function that returns changes. `changed` is called when it is removed or reordered."""

    __noun__ = "patch"

    def __init__(
        self, function: Callable[..., Any], name: str, changed: Callable[[], None], *, fixed: bool
    ) -> None:
        super().__init__(function, f"the patch of '{name}'")
        self.fixed: Final = fixed
        """Whether it sets values regardless of the old ones."""
        self.result: Revision | None = None
        """Cached until the version below changes, so that the function does not run needlessly."""
        self.added_at: Final = self.owner.faults.calling_line() if fixed else self.where
        self._changed = changed

    def release(self) -> None:
        super().release()
        self.result = None
        self._changed()

    def reordered(self) -> None:
        super().reordered()
        self._changed()
