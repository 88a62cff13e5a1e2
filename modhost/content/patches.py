"""What mods and the game register with a registry: definitions and patches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Final

from modhost.content.edits import Edit
from modhost.content.fields import Fields
from modhost.core.dispatch.callbacks import Callback
from modhost.core.ownership.owner import Owner, Registration


@dataclass(frozen=True, slots=True, eq=False)
class Revision:
    """A definition as its owner gave it, or as one patch left it."""

    fields: Fields
    definition: Any
    owner: Owner
    below: "Revision | None"
    """What it changes. Below a definition's first revision is the last of its base."""
    edits: Sequence[Edit] = ()
    changes: Fields | None = None
    """The new value of each field that it edits. None for a patch that failed."""

    def __iter__(self) -> Iterator["Revision"]:
        """Yield itself and all below it."""
        revision: Revision | None = self
        while revision is not None:
            yield revision
            revision = revision.below


class Entry(Registration):
    """A definition before any patches. `remove` is called with it when it is cancelled."""

    __noun__ = "definition"

    def __init__(
        self, name: str, base: str | None, edits: list[Edit], remove: Callable[["Entry"], None]
    ) -> None:
        super().__init__()
        self.name: Final = name
        self.base: Final = base
        """The full name that it is based on."""
        self.edits: Final = edits
        self.result: Revision | None = None
        """None while its base is absent, or it has a `problem`."""
        self.problem = ""
        """Why it could not be built the last time."""
        self.added_at: Final = self.owner.faults.line_for_later() if base else str
        self._remove = remove

    def release(self) -> None:
        self.result = None
        self._remove(self)


class Patch(Callback):
    """A function that returns changes. `changed` is called when it is removed or reordered."""

    __noun__ = "patch"

    def __init__(
        self, function: Callable[..., Any], name: str, changed: Callable[[], None], *, fixed: bool
    ) -> None:
        super().__init__(function, f"the patch of '{name}'")
        self.fixed: Final = fixed
        """Whether its function returns edits that were checked beforehand, and takes no values."""
        self.result: Revision | None = None
        """Cached until the revision below changes, so that the function does not run needlessly."""
        self.added_at: Final = self.owner.faults.line_for_later() if fixed else str
        self._changed = changed

    def release(self) -> None:
        super().release()
        self.result = None
        self._changed()

    def reordered(self) -> None:
        super().reordered()
        self._changed()
