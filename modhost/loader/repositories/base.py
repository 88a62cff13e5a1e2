"""Where a host gets its mods from: the player's folder, or a recording."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from modhost.content.translations.languages import ENGLISH
from modhost.core.errors import ModError
from modhost.loader.discovery.candidates import Candidate, ModSource
from modhost.loader.manifests.game_requirement import UNVERSIONED
from modhost.loader.repositories.transaction import Change
from modhost.loader.settings.player_settings import DEFAULT_VOLUME
from modhost.loader.settings.presets import Preset


class ModRepository(ABC):
    """The mods that a host can load, by id, and whether each is enabled and trusted."""

    problems: Sequence[ModError] = ()
    """What is wrong with the folder and the player's settings."""
    game_version = UNVERSIONED
    """The API version that its mods must fit."""
    language = ENGLISH
    volume = DEFAULT_VOLUME
    """In percent."""
    indexes: Sequence[str] = ()
    """The addresses of the player's indexes."""
    order: Sequence[str] = ()
    """The player's load order."""
    held: Sequence[str] = ()
    """The mods that stay at their versions."""
    keys: Mapping[str, str] = {}
    """The key of each binding that the player has moved, by `MOD:ID`."""
    needs_polling = False
    """Whether something may change, or become due, without a file system event."""

    @abstractmethod
    def scan(self, id: str | None = None, *, debounce: bool = False) -> set[str]:
        """Check one mod or everything, and return the ids for which something changed."""

    @abstractmethod
    def copies(self, id: str) -> list[Candidate]:
        """Return every copy of a mod, in the order in which to try them."""

    def duplicates(self, id: str) -> str | None:
        """Return a message for the player if a mod is installed more than once."""
        return None

    @abstractmethod
    def is_disabled(self, id: str) -> bool: ...

    @abstractmethod
    def set_disabled(self, id: str, *, disabled: bool) -> None: ...

    @abstractmethod
    def change_setting(self, id: str, key: str, value: Any) -> Callable[[], object]:
        """Change a setting, and return what changes it back.

        A mod's is given as text. The player's own have the `id` "" or "game", as in the file.
        """

    def use_preset(self, preset: Preset) -> None:
        """Enable exactly its mods, with its order and settings."""
        raise ModError("this host has no mod folder.")

    @abstractmethod
    def is_trusted(self, source: ModSource) -> bool: ...

    def was_waiting(self, source: ModSource) -> bool:
        """Return whether a recording has this mod waiting now, for trust or for its sandbox."""
        return False

    @abstractmethod
    def trust(self, source: ModSource) -> None: ...

    @abstractmethod
    def apply(self, change: Change) -> None:
        """Add, retire, enable and disable mods, all or nothing."""

    @abstractmethod
    def install(self, path: Path) -> str:
        """Add a mod, and return its id."""
