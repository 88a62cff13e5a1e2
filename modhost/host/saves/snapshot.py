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
from modhost.core.values.plain import refill
from modhost.host.context import GameContext
from modhost.host.game import SupportsDeserialize, SupportsSerialize, find_member
from modhost.host.records import ModRecord, ModRecords
from modhost.loader.manifests.versions import Version
from modhost.scripts.positions import ScriptPosition


def _is_version(text: str) -> str:
    return str(Version.parse(text))


def _is_random_state(text: str) -> str:
    if not any(state_from_hex(text)):
        raise ValueError("a generator that is all zeros gives nothing else")
    return text


def _is_text(value: object) -> str:
    """pydantic's own check refuses the broken UTF-8 that a Lua mod may have used."""
    if not isinstance(value, str):
        raise ValueError("it must be a string")
    return value


_Text: TypeAlias = Annotated[Any, AfterValidator(_is_text)]


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class SavedModState(_Model):
    version: Annotated[str, AfterValidator(_is_version)] | None = None
    """The mod's version when it last had this data."""
    random: Annotated[str, Field(pattern="^[0-9a-f]{64}$"), AfterValidator(_is_random_state)]
    storage: dict[Any, Any] = {}
    once: list[_Text] = []
    services: dict[_Text, Any] = {}

    def put_into(self, mod_state: ModState) -> None:
        """In place, since a running mod may hold its storage, or a table in it, in a variable."""
        mod_state.version, mod_state.created_by = self.version, None
        mod_state.random.setstate(state_from_hex(self.random))
        refill(mod_state.storage, self.storage)
        refill(mod_state.once_keys, dict.fromkeys(self.once))
        refill(mod_state.services, self.services)


class Snapshot(_Model):
    seed: int
    time: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    game: Any
    host: SavedModState
    """The game's own random state and services."""
    mods: dict[_Text, SavedModState]
    scripts: list[ScriptPosition]
    queues: dict[_Text, list[dict[str, Any]]]


class SnapshotManager:
    """Takes snapshots of one host, and returns to them."""

    def __init__(self, game: object, host: GameContext, mods: ModRecords) -> None:
        self._game: Final = game
        self._host: Final = host
        self._mods: Final = mods

    def as_data(self) -> dict[str, Any]:
        """What `Snapshot` validates. It may share parts with the game, so encode it at once."""
        host = self._host
        with acting_as(GAME):
            host.services.store_all()
            serialize = find_member(self._game, SupportsSerialize)
            return {
                "seed": self._mods.seed,
                "time": host.clock.now,
                "game": serialize() if serialize else None,
                "host": _data(self._mods.game_state, {}),
                "mods": {
                    id: _mod_data(record)
                    for id, record in sorted(self._mods.known.items())
                    if record.mod_state.version is not None or record.mod_state.once_keys
                },
                "queues": host.events.bus.queues.in_flight(),
                "scripts": [position.model_dump() for position in host.scripts.positions()],
            }

    def take(self) -> bytes:
        return encode(self.as_data())

    def running(self) -> frozenset[str]:
        return frozenset(id for id, record in self._mods.items() if record.instance)

    def rewind(self, snapshot: bytes) -> None:
        host = self._host
        with acting_as(GAME):
            self.apply(Snapshot.model_validate(codec.loads(snapshot)))
            for record in self._mods.values():
                if record.instance is not None:
                    record.instance.program.refresh()
            host.services.load_all()

    def apply(self, snapshot: Snapshot) -> None:
        """The game goes first: if it refuses its data, nothing has changed.

        And whatever mods' hooks do while it changes is then overwritten.
        """
        host = self._host
        if deserialize := find_member(self._game, SupportsDeserialize):
            deserialize(snapshot.game)
        snapshot.host.put_into(self._mods.game_state)
        self._mods.seed = snapshot.seed
        for id in {**self._mods.known, **snapshot.mods}:
            fresh = self._mods.fresh_state(id)
            data = snapshot.mods.get(id) or SavedModState.model_validate(_data(fresh, {}))
            data.put_into(self._mods.record(id).mod_state)
        host.events.bus.queues.refill(snapshot.queues)
        host.client_events.bus.queues.refill({})


def encode(data: Any) -> bytes:
    try:
        return codec.dumps(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise ModError(f"the game's serialize must give JSON data: {summarize(error)}.") from None


def _mod_data(record: ModRecord) -> dict[str, Any]:
    return _data(
        record.mod_state,
        record.instance.plain_storage() if record.instance else record.mod_state.storage,
    )


def _data(mod_state: ModState, storage: dict[Any, Any]) -> dict[str, Any]:
    return {
        "version": mod_state.version,
        "random": state_to_hex(mod_state.random.getstate()),
        "storage": storage,
        "once": list(mod_state.once_keys),
        "services": dict(sorted(mod_state.services.items())),
    }
