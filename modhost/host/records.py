"""What the host knows of each mod, loaded or not."""

from typing import Any, Final, Literal, Protocol, TypeAlias

from modhost.bridge.runtime import Runtime
from modhost.core.faults.fault import Fault
from modhost.core.ownership.owner import Owner
from modhost.core.state.plain import dump_entries, plain_dict
from modhost.core.state.randomness import Xoshiro256, seeded_state
from modhost.core.state.referents import GameObjects
from modhost.core.values.data import deep_copy
from modhost.host.persistence.mod_state import ModState, plain_storage
from modhost.host.persistence.persistent_data import PersistentData
from modhost.host.persistence.running_state import RunningState
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource
from modhost.loader.manifests.manifest import Manifest

State: TypeAlias = Literal["loaded", "unloaded", "waiting", "failed"]

BUILDING: Final = "its sandbox is being built, which happens once. It starts in about 20 seconds."


class RunningMod(Protocol):
    """What the rest of the host needs of a `ModInstance`."""

    @property
    def source(self) -> ModSource: ...

    @property
    def owner(self) -> Owner: ...

    @property
    def runtime(self) -> Runtime: ...

    @property
    def state(self) -> RunningState: ...

    @property
    def stop_fault(self) -> Fault | None: ...

    @property
    def has_stale_words(self) -> bool: ...

    async def start(self) -> Fault | None: ...

    def all_started(self) -> None: ...

    async def begin_game(self) -> Fault | None: ...

    async def undo_start(self) -> None: ...

    async def end_game(self) -> None: ...

    async def end(self) -> None: ...

    def stop(self, error: Exception) -> None: ...


class ModRecord:
    """What the host knows of one mod, loaded or not: a value of `host.mods`."""

    def __init__(self, id: str, mod_state: ModState) -> None:
        self.id: Final = id
        """The mod's id."""
        self.state: State = "unloaded"
        """One of "loaded", "unloaded", "waiting" and "failed"."""
        self.problem = ""
        """Why it is not loaded, or not from its newest files, in words for a player."""
        self.disabled = False
        """Whether the player's settings switch it off."""
        self.held = False
        """Whether the player keeps it at its version."""
        self.sandboxed = False
        """Whether it is Python that runs in the sandbox, or would if it ran."""
        self.unloaded_by_user = False
        """Whether it was unloaded on request, and so is only loaded again on request."""
        self.mod_state = mod_state
        """Internal: the data that it keeps across reloads."""
        self.persistent_data: Final = PersistentData()
        """Internal: the data that it keeps across games."""
        self.rank = 0
        """Its position in the load order."""
        self.copies: list[Candidate] = []
        """Internal: its copies in the mod folder, best first."""
        self.instance: RunningMod | None = None
        """Internal: its running instance."""
        self.last_working: ModSource | None = None
        """Internal: the version that last started, to fall back to."""
        self.rejected: dict[Candidate, Fault] = {}
        """Internal: copies that failed, and are not tried again until something changes."""

    def __repr__(self) -> str:
        return f"<mod {self.id}: {self.state}>"

    @property
    def source(self) -> ModSource | None:
        """Internal: the running version, or else the best in the folder."""
        if self.instance is not None:
            return self.instance.source
        return next((each for each in self.copies if isinstance(each, ModSource)), None)

    @property
    def active_source(self) -> ModSource | None:
        """Internal: the running version, or the one that was stopped only to be restarted."""
        if self.instance is not None:
            return self.instance.source
        return self.last_working if self.state == "unloaded" else None

    @property
    def expected(self) -> ModSource | None:
        """Internal: the version that will be tried next, unless it is off or waiting."""
        if self.disabled or self.unloaded_by_user or self.state == "waiting":
            return None
        untried = (each for each in self.candidates() if each not in self.rejected)
        return next((each for each in untried if isinstance(each, ModSource)), None)

    @property
    def settings(self) -> dict[str, Any]:
        """The value of each setting that its manifest declares."""
        return deep_copy(self.source.settings) if self.source else {}

    @property
    def manifest(self) -> Manifest | None:
        """Its manifest, or None if no copy can be read."""
        return self.source.manifest if self.source else None

    @property
    def version(self) -> str | None:
        """Its version, or None if no copy can be read."""
        return self.source.version if self.source else None

    @property
    def language(self) -> str | None:
        """One of "lua", "python" and "data", or None if no copy can be read."""
        return self.source.language.name if self.source else None

    @property
    def awaits_build(self) -> bool:
        """Whether its `problem` is the sandbox's first build, which ends by itself."""
        return self.problem == BUILDING

    @property
    def storage(self) -> dict[Any, Any]:
        """The mod's storage as Python data. A change to it reaches only a running Python mod."""
        if self.instance is not None:
            return self.instance.state.storage()
        return plain_storage(self.mod_state.values, self.mod_state.game_objects)

    @property
    def persistent(self) -> dict[Any, Any]:
        """A copy of the mod's persistent data. It is empty until the mod has started."""
        self.persistent_data.collect()
        return plain_dict(dump_entries(self.persistent_data.entries))

    def candidates(self) -> list[Candidate]:
        """Internal: return what to try, best first. The last working version follows its edit."""
        copies, working = list(self.copies), self.last_working
        if working is None or working in copies or not copies:
            return copies
        edit = next((each for each in copies if each.path == working.path), copies[-1])
        if not (isinstance(edit, InvalidMod) and edit.has_no_entry):  # That is a deletion.
            copies.insert(copies.index(edit) + 1, working)
        return copies


class ModRecords(dict[str, ModRecord]):
    """The mods that are present, in load order. A deleted one can still be looked up."""

    def __init__(self, seed: int, game_objects: GameObjects) -> None:
        super().__init__()
        self.game_objects: Final = game_objects
        self.known: Final[dict[str, ModRecord]] = {}
        self.renames: Final[dict[str, str]] = {}
        """The current id for each former one that the installed mods answer to."""
        self.seed = seed
        self.game_state: Final = self.fresh_state("")
        """The game's own random state and services."""

    def __missing__(self, id: str) -> ModRecord:
        return self.known[id]

    def record(self, id: str) -> ModRecord:
        if id not in self.known:
            self.known[id] = ModRecord(id, self.fresh_state(id))
        return self.known[id]

    def fresh_state(self, id: str) -> ModState:
        return ModState(Xoshiro256(seeded_state(self.seed, id)), self.game_objects)
