"""The one snapshot: what undo returns to, and what a save writes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Final, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from modhost.core import jsonish
from modhost.core.errors import ModError
from modhost.core.faults import summarize
from modhost.core.owner import GAME, acting_as
from modhost.core.plain import refill
from modhost.core.program import Memory
from modhost.core.randomness import state_from_hex, state_to_hex
from modhost.loader.versions import Version
from modhost.services.places import Position

if TYPE_CHECKING:
    from modhost.host.records import ModRecord
    from modhost.host.stage import Stage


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


class MemoryData(_Model):
    version: Annotated[str, AfterValidator(_is_version)] | None = None
    """The mod's version when it last had this data."""
    random: Annotated[str, Field(pattern="^[0-9a-f]{64}$"), AfterValidator(_is_random_state)]
    storage: dict[Any, Any] = {}
    once: list[_Text] = []
    services: dict[_Text, Any] = {}

    def put_into(self, memory: Memory) -> None:
        """In place, since a running mod may hold its storage, or a table in it, in a variable."""
        memory.version, memory.created_by = self.version, None
        memory.random.setstate(state_from_hex(self.random))
        refill(memory.storage, self.storage)
        refill(memory.done, dict.fromkeys(self.once))
        refill(memory.services, self.services)


class Snapshot(_Model):
    seed: int
    time: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    game: Any
    host: MemoryData
    """The game's own random state and services."""
    mods: dict[_Text, MemoryData]
    scripts: list[Position]
    queues: dict[_Text, list[dict[str, Any]]]


class Snapshots:
    def __init__(self, stage: Stage) -> None:
        self._stage: Final = stage

    def as_data(self) -> dict[str, Any]:
        """What `Snapshot` validates. It may share parts with the game, so encode it at once."""
        stage = self._stage
        with acting_as(GAME):
            stage.services.store_all()
            serialize = getattr(stage.game, "serialize", None)
            return {
                "seed": stage.mods.seed,
                "time": stage.clock.now,
                "game": serialize() if serialize else None,
                "host": _data(stage.memory, {}),
                "mods": {
                    id: _mod_data(record)
                    for id, record in sorted(stage.mods.known.items())
                    if record.memory.version is not None or record.memory.done
                },
                "queues": stage.rules.queues.in_flight(unread=stage.systems_are_due),
                "scripts": [position.model_dump() for position in stage.scripts.positions()],
            }

    def take(self) -> bytes:
        return encode(self.as_data())

    def running(self) -> frozenset[str]:
        return frozenset(id for id, record in self._stage.mods.items() if record.run)

    def rewind(self, snapshot: bytes) -> None:
        stage = self._stage
        with acting_as(GAME):
            self.put_back(Snapshot.model_validate(jsonish.loads(snapshot)))
            for record in stage.mods.values():
                if record.run is not None:
                    record.run.program.refresh()
            stage.services.load_all()

    def put_back(self, snapshot: Snapshot) -> None:
        """The game goes first: if it refuses its data, nothing has changed.

        And whatever mods' hooks do while it changes is then overwritten.
        """
        stage = self._stage
        if deserialize := getattr(stage.game, "deserialize", None):
            deserialize(snapshot.game)
        snapshot.host.put_into(stage.memory)
        stage.mods.seed = snapshot.seed
        for id in {**stage.mods.known, **snapshot.mods}:
            fresh = stage.mods.fresh_memory(id)
            data = snapshot.mods.get(id) or MemoryData.model_validate(_data(fresh, {}))
            data.put_into(stage.mods.record(id).memory)
        stage.rules.queues.refill(snapshot.queues)
        stage.view.queues.refill({})


def encode(data: Any) -> bytes:
    try:
        return jsonish.dumps(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise ModError(f"the game's serialize must give JSON data: {summarize(error)}.") from None


def _mod_data(record: ModRecord) -> dict[str, Any]:
    return _data(record.memory, record.run.plain_storage() if record.run else record.memory.storage)


def _data(memory: Memory, storage: dict[Any, Any]) -> dict[str, Any]:
    return {
        "version": memory.version,
        "random": state_to_hex(memory.random.getstate()),
        "storage": storage,
        "once": list(memory.done),
        "services": dict(sorted(memory.services.items())),
    }
