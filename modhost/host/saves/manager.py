"""Taking snapshots of a host, and loading them."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any, Final
from weakref import WeakSet

from modhost.content.catalog import Catalog
from modhost.core.budgets.meter import WorkFor
from modhost.core.ownership.calls import Checkpoint
from modhost.core.ownership.owner import GAME, acting_as
from modhost.core.state.dump import EMPTY, Dump
from modhost.core.state.dumper import dump_value
from modhost.core.state.loader import load_value
from modhost.core.state.referents import Referents
from modhost.core.values import codec
from modhost.host.context import GameContext
from modhost.host.game import (
    SupportsDeserialize,
    SupportsSerialize,
    find_member,
    game_name,
    game_version,
)
from modhost.host.persistence.mod_state import SavedMod
from modhost.host.persistence.undo import Undo
from modhost.host.records import ModRecord, ModRecords
from modhost.host.saves.snapshot import Snapshot, dump_game, encode


@dataclass(frozen=True)
class UndoPoint:
    """A snapshot, and the point that each running mod's registrations had reached."""

    snapshot: Snapshot
    checkpoints: dict[str, Checkpoint]

    def blocks(self) -> list[bytes]:
        """Return its data. What has not changed is the same object as in the point before."""
        snapshot = self.snapshot
        mods = (dump for each in (snapshot.host, *snapshot.mods.values()) for dump in each.dumps())
        return [dump.packed for dump in (snapshot.game, snapshot.queues, *mods)]


class SnapshotManager:
    """Dumps and loads the parts of one host's state, for saves, undo, rollback and replay."""

    def __init__(
        self, game: object, host: GameContext, mods: ModRecords, registries: Catalog
    ) -> None:
        self.game: Final = game
        self.api_version: Final = str(game_version(game))
        self.host: Final = host
        self.mods: Final = mods
        self._registries: Final = registries
        self._first_services: dict[str, Dump] = {}

    def note_beginning(self) -> None:
        """Note the data of the game's services before any mod has run, for `reset`."""
        with acting_as(GAME):
            self.host.services.store_all()
        self._first_services = dict(self.mods.game_state.services)

    def reset(self, seed: int) -> None:
        """Clear the state of the host and of every mod, none of which may be running."""
        self.mods.seed = seed
        self.host.clock.set_time(0.0)
        host = replace(self.mods.fresh_state("").dump(), services=self._first_services)
        no_events = dump_value({}, Referents(self.mods.game_objects))
        self._load_mods(Snapshot("", seed, 0.0, EMPTY, host, {}, no_events, []))

    def serialize_game(self) -> Any:
        """Return the game's data. It may share parts with the game, so encode it at once."""
        with acting_as(GAME):
            self.host.services.store_all()
            serialize = find_member(self.game, SupportsSerialize)
            return serialize() if serialize else None

    def load_game(self, dump: Dump) -> None:
        if deserialize := find_member(self.game, SupportsDeserialize):
            with acting_as(GAME):
                deserialize(codec.loads(dump.text))

    def records(self) -> list[ModRecord]:
        """Return the mods that have a state, by id."""
        known = (record for _, record in sorted(self.mods.known.items()))
        return [r for r in known if r.mod_state.version is not None or r.mod_state.once_keys]

    def dump_mod(self, record: ModRecord, *, with_tasks: bool = False) -> SavedMod:
        if record.instance is None:
            return replace(record.mod_state.dump(), absent=True)
        with acting_as(WorkFor(record.id)):
            tasks = self.host.clock.tasks_of(record.instance.owner) if with_tasks else None
            values, calls = record.instance.state.dump(tasks)
        return replace(record.mod_state.dump(), values=values, calls=calls)

    def dump_mods(self, ids: Iterable[str]) -> dict[str, SavedMod]:
        """Return some mods' state, with their services' data as of the last `serialize_game`."""
        return {id: self.dump_mod(self.mods[id]) for id in sorted(ids)}

    def load_mods(self, saved: dict[str, SavedMod]) -> None:
        """Return some mods to what `dump_mods` returned."""
        if saved:
            with acting_as(GAME):
                self.host.services.store_all()
                for id, each in saved.items():
                    self._load_mod(id, each)
                self.host.services.load_all()

    def snapshot(self, *, with_tasks: bool = False) -> Snapshot:
        """Return the state. With `with_tasks`, it names the tasks that a restart will lose."""
        return Snapshot(
            game_name(self.game),
            self.mods.seed,
            self.host.clock.now,
            dump_game(self.serialize_game()),
            self.mods.game_state.dump(),
            {each.id: self.dump_mod(each, with_tasks=with_tasks) for each in self.records()},
            self._dump_queues(),
            self.host.scripts.positions(),
            {name: each.dump() for name, each in self._registries.numberings().items()},
            self.api_version,
        )

    def check_numbers(self, snapshot: Snapshot) -> None:
        for name, numbering in self._registries.numberings().items():
            numbering.check((snapshot.numbers or {}).get(name, ()))

    def load_numbers(self, snapshot: Snapshot) -> None:
        """Take a snapshot's numbers. It is no part of `apply`, since running mods hold theirs."""
        for name, numbering in self._registries.numberings().items():
            with acting_as(GAME):
                numbering.load((snapshot.numbers or {}).get(name, ()))

    def apply(self, snapshot: Snapshot) -> None:
        """Load a snapshot, starting with the game. What hooks do meanwhile is overwritten."""
        self.load_game(snapshot.game)
        self._load_mods(snapshot)

    def load_game_only(self, snapshot: Snapshot) -> None:
        self.load_game(snapshot.game)
        self.mods.game_state.load(snapshot.host)
        self.host.services.load_all()

    def correct(self, snapshot: Snapshot) -> None:
        """Change the state to a snapshot of the same moment, while what is under way goes on."""
        now = self.snapshot()
        if now.game != snapshot.game:
            self.host.is_correcting = True
            try:
                self.load_game(snapshot.game)
            finally:
                self.host.is_correcting = False
        self._load_mods(snapshot)
        if now.scripts != snapshot.scripts:
            self.host.scripts.stop_all()
            self.host.scripts.resume(snapshot.scripts)

    def _load_mods(self, snapshot: Snapshot) -> None:
        self.mods.game_state.load(snapshot.host)
        self.mods.seed = snapshot.seed
        with acting_as(GAME):
            for id in {**self.mods.known, **snapshot.mods}:
                self._load_mod(id, snapshot.mods.get(id) or self.mods.fresh_state(id).dump())
            queues = load_value(snapshot.queues, Referents(self.mods.game_objects))
            self.host.events.bus.queues.refill(queues)
            self.host.client_events.bus.queues.refill({})
            self.host.services.load_all()

    def _load_mod(self, id: str, saved: SavedMod) -> None:
        record = self.mods.record(id)
        record.mod_state.load(saved)
        record.mod_state.created_by = None
        if record.instance is not None:
            with acting_as(WorkFor(id)):
                record.instance.state.load()
                record.instance.state.resume(is_restart=False)

    def take(self) -> UndoPoint:
        snapshot, clock = self.snapshot(), self.host.clock
        owners = [each.instance.owner for each in self.mods.values() if each.instance]
        points = {each.id: each.calls.checkpoint(WeakSet(clock.tasks_of(each))) for each in owners}
        return UndoPoint(snapshot, points)

    def rewind(self, point: UndoPoint) -> None:
        """Return to a point while the mods keep running."""
        with ExitStack() as stack:
            undos = []
            for id, checkpoint in reversed(point.checkpoints.items()):
                if (instance := self.mods[id].instance) is not None:
                    undo = Undo(
                        instance.owner, checkpoint, self.host.clock.tasks_of(instance.owner)
                    )
                    undos.append(stack.enter_context(closing(undo)))
            for undo in reversed(undos):
                undo.repeat(is_last=False)
            # Some calls need their objects back, and a keep its storage. The game is then loaded
            # again, with the definitions that those have made, and without their other changes.
            if not all(undo.is_done for undo in undos):
                self.load_game(point.snapshot.game)
                for undo in reversed(undos):
                    undo.repeat(is_last=True)
            if any(undo.has_keeps for undo in undos):
                self.apply(point.snapshot)
            self.apply(point.snapshot)

    def running(self) -> frozenset[str]:
        return frozenset(id for id, record in self.mods.items() if record.instance)

    def fingerprint(self, game: Dump | None = None, *, with_queues: bool = True) -> object:
        """Return a value that differs if the state does, apart from time and script positions.

        `game` is the game's data, if that has just been dumped.
        """
        text = game.text if game else encode(self.serialize_game())
        parts: list[object] = [self.mods.game_state.dump()]
        for each in self.records():
            with acting_as(WorkFor(each.id)):
                parts += each.instance and each.instance.state.fingerprint(), each.mod_state.dump()
        return text, parts, with_queues and self._dump_queues()

    def _dump_queues(self) -> Dump:
        in_flight = self.host.events.bus.queues.in_flight()
        return dump_value(in_flight, Referents(self.mods.game_objects))
