"""The one snapshot: what undo returns to, and what a save writes."""

from __future__ import annotations

from typing import Annotated, Any, Final, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from modhost.core.errors import ModError
from modhost.core.faults import summarize
from modhost.core.owner import GAME, acting_as
from modhost.core.program import ModState
from modhost.core.randomness import state_from_hex, state_to_hex
from modhost.core.values import codec
from modhost.core.values.plain import update_in_place
from modhost.host.context import GameContext
from modhost.host.game import SupportsDeserialize, SupportsSerialize, find_member
from modhost.host.records import ModRecord, ModRecords
from modhost.loader.manifests.versions import Version
from modhost.scripts.positions import ScriptPosition


def _is_version(text: str) -> str:
    return str(Version.parse(text))


def _is_random_state(text: str) -> str:
    if not any(state_from_hex(text)):
        raise ValueError("a generator that is all zeros only returns zeros")
    return text


def _is_text(value: object) -> str:
    """Check for a string. pydantic's check refuses the broken UTF-8 that Lua may have used."""
    if not isinstance(value, str):
        raise ValueError("it must be a string")
    return value


_Text: TypeAlias = Annotated[Any, AfterValidator(_is_text)]


class _Model(BaseModel):
    """The strict base of a snapshot's parts."""

    model_config = ConfigDict(extra="forbid", strict=True)


class SavedModState(_Model):
    """A `ModState` as it is saved."""

    version: Annotated[str, AfterValidator(_is_version)] | None = None
    """The mod's version when it last had this data."""
    random: Annotated[str, Field(pattern="^[0-9a-f]{64}$"), AfterValidator(_is_random_state)]
    storage: dict[Any, Any] = {}
    once: list[_Text] = []
    services: dict[_Text, Any] = {}

    def apply_to(self, mod_state: ModState) -> None:
        """Update in place, since a running mod may hold its storage, or a table in it."""
        mod_state.version, mod_state.created_by = self.version, None
        mod_state.random.setstate(state_from_hex(self.random))
        update_in_place(mod_state.storage, self.storage)
        update_in_place(mod_state.once_keys, dict.fromkeys(self.once))
        update_in_place(mod_state.services, self.services)


class Snapshot(_Model):
    """The whole state of a game and its mods, validated."""

    seed: int
    time: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    game: Any
    host: SavedModState
    """The game's own random state and services."""
    mods: dict[_Text, SavedModState]
    scripts: list[ScriptPosition]
    queues: dict[_Text, list[dict[str, Any]]]


class SnapshotManager:
    """Takes snapshots of one host, and restores them."""

    def __init__(self, game: object, host: GameContext, mods: ModRecords) -> None:
        self.game: Final = game
        self.host: Final = host
        self.mods: Final = mods

    def as_data(self) -> dict[str, Any]:
        """Return data for a `Snapshot`. It may share parts with the game, so encode it at once."""
        host = self.host
        with acting_as(GAME):
            host.services.store_all()
            serialize = find_member(self.game, SupportsSerialize)
            return {
                "seed": self.mods.seed,
                "time": host.clock.now,
                "game": serialize() if serialize else None,
                "host": _data(self.mods.game_state, {}),
                "mods": {
                    id: _mod_data(record)
                    for id, record in sorted(self.mods.known.items())
                    if record.mod_state.version is not None or record.mod_state.once_keys
                },
                "queues": host.events.bus.queues.in_flight(),
                "scripts": [position.model_dump() for position in host.scripts.positions()],
            }

    def take(self) -> bytes:
        return encode(self.as_data())

    def fingerprint(self) -> object:
        """Return a value that differs if the state does, apart from time and script positions."""
        return encode({**self.as_data(), "time": 0, "scripts": []})

    def running(self) -> frozenset[str]:
        return frozenset(id for id, record in self.mods.items() if record.instance)

    def rewind(self, snapshot: bytes) -> None:
        with acting_as(GAME):
            self.apply(Snapshot.model_validate(codec.loads(snapshot)))
            for record in self.mods.values():
                if record.instance is not None:
                    record.instance.program.refresh()
            self.host.services.load_all()

    def apply(self, snapshot: Snapshot) -> None:
        """Load a snapshot, starting with the game.

        If the game refuses its data, nothing has changed. What hooks do meanwhile is overwritten.
        """
        if deserialize := find_member(self.game, SupportsDeserialize):
            deserialize(snapshot.game)
        snapshot.host.apply_to(self.mods.game_state)
        self.mods.seed = snapshot.seed
        for id in {**self.mods.known, **snapshot.mods}:
            fresh = self.mods.fresh_state(id)
            data = snapshot.mods.get(id) or SavedModState.model_validate(_data(fresh, {}))
            data.apply_to(self.mods.record(id).mod_state)
        self.host.events.bus.queues.refill(snapshot.queues)
        self.host.client_events.bus.queues.refill({})


def encode(data: Any) -> bytes:
    try:
        return codec.dumps(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise ModError(f"the game's serialize must return JSON data: {summarize(error)}.") from None


def _mod_data(record: ModRecord) -> dict[str, Any]:
    storage = record.instance.plain_storage() if record.instance else record.mod_state.storage
    return _data(record.mod_state, storage)


def _data(mod_state: ModState, storage: dict[Any, Any]) -> dict[str, Any]:
    return {
        "version": mod_state.version,
        "random": state_to_hex(mod_state.random.getstate()),
        "storage": storage,
        "once": list(mod_state.once_keys),
        "services": dict(sorted(mod_state.services.items())),
    }
