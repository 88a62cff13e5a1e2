"""What the host knows of each mod, loaded or not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias

from modhost.core.program import Memory
from modhost.loader.source import Language, ModSource, Unreadable

if TYPE_CHECKING:
    from modhost.host.run import ModRun

State: TypeAlias = Literal["loaded", "unloaded", "waiting", "failed"]


class ModRecord:
    """One entry of `host.mods`."""

    def __init__(self, id: str, memory: Memory) -> None:
        self.id: Final = id
        self.state: State = "unloaded"
        self.problem = ""
        """Why it is waiting or failed, in words for a player."""
        self.memory = memory
        self.found: ModSource | Unreadable | None = None
        """What the folder holds for it."""
        self.run: ModRun | None = None
        self.held = False
        """Whether the user unloaded it, so that only they load it again."""
        self.rank = 0

    def __repr__(self) -> str:
        return f"<mod {self.id}: {self.state}>"

    @property
    def source(self) -> ModSource | None:
        """The version that runs, or else the one in the folder."""
        source = self.run.source if self.run else self.found
        return source if isinstance(source, ModSource) else None

    @property
    def version(self) -> str | None:
        return self.source.version if self.source else None

    @property
    def language(self) -> Language | None:
        return self.source.language if self.source else None

    @property
    def storage(self) -> dict[Any, Any]:
        """The mod's storage as plain Python data. For a loaded Lua mod it is a copy."""
        if self.run is not None:
            self.run.flush()
        return self.memory.storage
