"""Where a host gets its mods from: the player's folder, or a recording."""

from abc import ABC, abstractmethod
from pathlib import Path

from modhost.core.errors import ModError
from modhost.loader.discovery.candidates import Candidate, ModSource


class ModRepository(ABC):
    problem: ModError | None = None
    """What is wrong with the player's settings. It is a new error only if they changed."""
    needs_polling = False
    """Whether something may change, or be due, that the file system will not tell of."""

    @abstractmethod
    def scan(self, id: str | None = None, *, debounce: bool = False) -> set[str]:
        """Looks at one mod or at everything, and gives the ids for which something changed."""

    @abstractmethod
    def copies(self, id: str) -> list[Candidate]:
        """Every copy of a mod, the one to try first at the front."""

    def duplicates(self, id: str) -> str | None:
        """Return a message for the player if a mod is installed more than once."""
        return None

    @abstractmethod
    def is_disabled(self, id: str) -> bool: ...

    @abstractmethod
    def set_disabled(self, id: str, *, disabled: bool) -> None: ...

    @abstractmethod
    def is_trusted(self, source: ModSource) -> bool: ...

    @abstractmethod
    def trust(self, source: ModSource) -> None: ...

    @abstractmethod
    def install(self, path: Path) -> str:
        """Adds a mod, and gives its id."""
