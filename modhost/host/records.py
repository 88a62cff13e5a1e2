"""What the host knows of each mod, loaded or not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias

from modhost.core.faults import Fault
from modhost.core.program import Memory
from modhost.core.randomness import Generator, seeded_state
from modhost.loader.manifest import Manifest
from modhost.loader.source import Found, Language, ModSource, Unreadable

if TYPE_CHECKING:
    from modhost.host.run import ModRun

State: TypeAlias = Literal["loaded", "unloaded", "waiting", "failed"]


class ModRecord:
    """One entry of `host.mods`."""

    def __init__(self, id: str, memory: Memory) -> None:
        self.id: Final = id
        self.state: State = "unloaded"
        self.problem = ""
        """In words for a player: why it is not loaded, or why not from its newest files."""
        self.disabled = False
        """Whether the player's settings switch it off."""
        self.held = False
        """Whether the user unloaded it, so that only they load it again."""
        self.memory = memory
        self.rank = 0
        self.copies: list[Found] = []
        self.run: ModRun | None = None
        self.working: ModSource | None = None
        """The version that last started, to go back to."""
        self.rejected: dict[Found, Fault] = {}
        """Copies that failed, and are not tried again until something changes."""

    def __repr__(self) -> str:
        return f"<mod {self.id}: {self.state}>"

    @property
    def source(self) -> ModSource | None:
        """The version that runs, or else the best in the folder."""
        if self.run is not None:
            return self.run.source
        return next((each for each in self.copies if isinstance(each, ModSource)), None)

    @property
    def incumbent(self) -> ModSource | None:
        """The version that runs, or that was stopped only to be started again."""
        if self.run is not None:
            return self.run.source
        return self.working if self.state == "unloaded" else None

    @property
    def manifest(self) -> Manifest | None:
        return self.source.manifest if self.source else None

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

    def candidates(self) -> list[Found]:
        """What to try, best first. The last working version stands right behind its edit."""
        copies, working = list(self.copies), self.working
        if working is None or working in copies or not copies:
            return copies
        edit = next((each for each in copies if each.path == working.path), copies[-1])
        if not (isinstance(edit, Unreadable) and edit.has_no_entry):  # That is a deletion.
            copies.insert(copies.index(edit) + 1, working)
        return copies


class ModRecords(dict[str, ModRecord]):
    """The mods that are there, in load order. One that was deleted can still be looked up."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.known: Final[dict[str, ModRecord]] = {}
        self.seed = seed

    def __missing__(self, id: str) -> ModRecord:
        return self.known[id]

    def record(self, id: str) -> ModRecord:
        if id not in self.known:
            self.known[id] = ModRecord(id, self.fresh_memory(id))
        return self.known[id]

    def fresh_memory(self, id: str) -> Memory:
        return Memory(Generator(seeded_state(self.seed, id)))
