"""The state of a mod that is running: dumping its values and calls, and loading them."""

import functools
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Final, NamedTuple

from modhost.bridge.runtime import Functions, Runtime
from modhost.core.errors import ModError, StoppedError
from modhost.core.exposure.expose import noun_of
from modhost.core.ownership.calls import Call, Scope, is_gone, next_serial, weakly
from modhost.core.ownership.owner import Owner, Registration
from modhost.core.ownership.restorable import Restorable
from modhost.core.scheduling.task import Task
from modhost.core.state.checking import losses
from modhost.core.state.dump import EMPTY, TAG, Dump, Node, Reference
from modhost.core.state.dumper import dump_value
from modhost.core.state.loader import Loader
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.state.values import ModValues
from modhost.core.text import printable, with_article
from modhost.host.fault_log import FaultLog
from modhost.host.persistence.call_records import CallRecords
from modhost.host.persistence.captures import Captures
from modhost.host.persistence.matching import ComparedCall, pairs
from modhost.host.persistence.mod_state import ModState
from modhost.host.persistence.places import Places
from modhost.host.persistence.saved_calls import NO_CALLS, SavedCall, SavedCalls
from modhost.host.persistence.settling import Settlement, replace, set_delays
from modhost.host.timers import AFTER, KEEP, TIMERS, Timer, Timers

ROOT_NAMES: Final = {"storage": "mod.storage", "data": "mod.data"}
_MEMBERS: Final = (
    "ui",
    "sound",
    "game",
    "events",
    "client_events",
    "services",
    "settings",
    "initialized",
)


class _Cached(NamedTuple):
    """A dump. It keeps no game object alive, or `mod.data` would never let go of one."""

    key: Hashable
    packed: bytes
    objects: list[Callable[[], Any]]
    handles: frozenset[int] = frozenset()

    def dump(self, game_objects: GameObjects) -> Dump:
        return Dump(self.packed, tuple(game_objects.reference(find()) for find in self.objects))

    def presence(self) -> Hashable:
        return tuple(is_gone(target) + (target is None) for target in (e() for e in self.objects))


class Pending(NamedTuple):
    """A mod's calls at one moment."""

    records: dict[Any, SavedCall]
    functions: Functions
    ids: frozenset[int]
    """Those of the live calls, whose handles are worth storing."""


class RunningState:
    """Dumps and loads what a running mod holds."""

    def __init__(
        self,
        mod: Any,
        owner: Owner,
        state: ModState,
        runtime: Runtime,
        values: ModValues,
        timers: Timers,
        places: Places,
        log: FaultLog,
    ) -> None:
        self.owner, self.runtime, self.timers = owner, runtime, timers
        self.records = CallRecords(owner, runtime, places, state.game_objects)
        self.problem = ""
        """Why the last dump failed, so that the one before it stands."""
        self._mod, self._state, self._values, self._log = mod, state, values, log
        self._dumps: dict[bool, _Cached] = {}
        """The last dump with functions, and the last without. Empty until the first load."""
        self._last_calls = NO_CALLS
        """The calls that go with the first of those."""
        self._pending: tuple[int, Pending, _Cached] | None = None
        self._loading: tuple[Settlement, Referents] | None = None
        self._remade: list[Registration] = []
        """What the game's `object_for` has registered again, since the mod had stored it."""
        self._absent: list[Reference] = []
        """The stored game objects that did not exist when storage was loaded."""
        self._lost: list[ComparedCall] = []
        self._resumed: list[ComparedCall] = []
        self._reported: set[str] = set()

    def load(self) -> None:
        """Take the values from the `ModState`. `resume` then takes the calls."""
        state, first = self._state, next_serial()
        if self._loading is None:
            settlement = Settlement(self, state.calls, state.calls.read(state.game_objects))
        else:  # They are loaded again for `migrate`. The generator goes on from where it is.
            settlement, _ = self._loading
            self.runtime.revision({})  # This updates the generator.
        self._loading = settlement, (referents := self._referents(frozenset(), set()))
        self.runtime.load(state.values, referents)
        objects = referents.objects
        self._remade += [e for e in objects if isinstance(e, Registration) and e.serial > first]
        found = zip(state.values.references, objects, strict=False)
        self._absent = [each for each, target in found if target is None and each.key is not None]
        loaded = _Cached(None, state.values.packed, [*map(weakly, objects)])
        self._dumps, self._last_calls = {False: loaded, True: loaded}, state.calls

    def resume(self, *, is_restart: bool) -> None:
        """Make the live calls equal to those that were loaded."""
        if self._loading is None:
            return
        (settlement, referents), state = self._loading, self._state
        if state.calls.records != EMPTY or not is_restart:
            lost = settlement.settle(state.values, referents, is_restart=is_restart)
            if is_restart:
                self._lost, self._resumed = lost, settlement.resumed
        self.runtime.finish_load()
        self._loading, state.values, state.calls = None, EMPTY, NO_CALLS
        self._settle_remade()
        absent, self._absent = self._absent, []
        for found in filter(None, map(state.game_objects.resolve, absent if is_restart else ())):
            what = f"{with_article(noun_of(type(found)))} in its storage"
            cause = "it did not exist until start-up made it again. Store its name instead."
            self._log.lose(self.owner.id, "", f"{what} is lost, since {cause}")

    def replace_for(self, startup: Scope, made: list[Call]) -> None:
        """Let the calls that it made for another mod's start-up replace the earlier ones."""
        ended, id = self.owner.calls.startup.ended, startup.owner.id
        older = [
            call
            for call in (*self.owner.calls.all_live(), *ended)
            if (root := call.scope.root) is not startup and root.owner.id == id and not root.keep
        ]
        saved = [each for each in self._lost if each.record.mod == id]
        if older or saved:
            entries = self.entries([*sorted(older, key=lambda each: each.order), *made])
            new = [each for each in entries if each.call and each.call.scope.root is startup]
            saved += entries[: len(entries) - len(new)]
            found, lines = list(pairs(saved, new)), {(e.name, e.where) for e in made}
            set_delays([d for each in found for d in replace(*each, is_edited=True)])
            self._lost = [each for each in self._lost if all(each is not e[0] for e in found)]
            # What was not made again stays, since it may be made only for the first caller.
            for call in older:
                if call.is_early and call.name != AFTER and (call.name, call.where) in lines:
                    call.cancel()
        for call in older:
            ended.pop(call, None)

    def name_losses(self) -> None:
        """Tell what the restart has lost or reset. Call it when every mod has started."""
        places, id = self.records.places, self.owner.id
        lost = {(e.record.where, e.record.method or e.record.title, e.loss) for e in self._lost}
        for where, what, cause in sorted(each for each in lost if each[2]):
            self._log.lose(id, places.shown(where), f"{what} is lost: {cause}")
        alike = {(e.record.file, e.record.index): e for e in self._resumed if e.record.reads}
        for entry in (each for each in alike.values() if each.call and each.call.is_live):
            record, now = entry.record, self.records.reads(entry.call.function)  # type: ignore[union-attr]
            if names := sorted(k for k in now if record.reads.get(k, now[k]) != now[k]):
                self._log.notify(
                    id,
                    f"{places.shown(record.where)}: {record.method} goes on, but the restart has "
                    f"reset what it uses: {printable(', '.join(names))}. Keep that in mod.storage, "
                    "or in a local of the function that makes the call.",
                )
        self._lost, self._resumed = [], []

    def pending(self) -> Pending:
        """Return the saved calls. While they have not changed, that costs nothing."""
        if self._pending is None or self._pending[0] != self.owner.calls.revision:
            records, live = self.records.of_saved(), self.records.saved()
            pending = Pending(records, self.records.functions(live), frozenset(e.id for e in live))
            self._pending = self.owner.calls.revision, pending, self._dump_records(records)
        return self._pending[1]

    def dump(self, tasks: Iterable[Task[Any]] | None = None) -> tuple[Dump, SavedCalls]:
        """Return its values and its calls. With `tasks`, those name what a restart may lose."""
        if self._loading is not None or not self._dumps:
            return self._state.values, self._state.calls
        if tasks is not None:
            return self._dump_with(self.before_end(tasks))
        values = self._dump_functions(self.pending())
        assert self._pending is not None
        return self._with_calls(values, self._pending[2])

    def before_end(self, tasks: Iterable[Task[Any]]) -> Pending:
        """Return its calls, with those that no save holds, while all of them are still there."""
        if self.pending().ids - self.pending().functions.keys():
            self._dump_functions(self.pending())
        records, functions, ids = self.pending()
        records = {k: v.model_copy() for k, v in records.items()} | self.records.of_unsaved(tasks)
        self.records.note_reads(records.values(), functions)
        return Pending(records, functions, ids)

    def after_destroy(self, before: Pending) -> Pending:
        """Return the same, without the saved calls that `destroy` has cancelled."""
        now = self.pending()
        kept = {k: v for k, v in before.records.items() if v.over or not v.id or k in now.records}
        return now._replace(records=now.records | kept)

    def dump_at_end(self, pending: Pending) -> tuple[Dump, SavedCalls]:
        """Like `dump`, without keeping a game object alive only for a call of start-up's."""
        values, calls = self._dump_with(pending)
        early = {each.id for each in pending.records.values() if each.scope == "start-up"}
        if any(each.target is not None for each in values.references):
            unneeded = early - self._dumps[bool(pending.functions)].handles
            functions = {id: fn for id, fn in pending.functions.items() if id not in unneeded}
            values, calls = self._dump_with(pending._replace(functions=functions))
        return values, calls

    def close(self) -> None:
        self._pending, self._loading, self._lost, self._resumed = None, None, [], []

    def dump_data(self) -> Dump:
        """Return its storage and data alone, which takes no time for its calls."""
        if not self._dumps:
            return self._state.values
        return self._dump_values({}, None).dump(self._state.game_objects)

    def fingerprint(self) -> object:
        """Return a value that differs if its data does, or the saved calls from play."""
        data = self.dump_data()
        ids = [each.id for each in self.records.saved() if not each.is_early]
        return data.packed, sorted(ids), [each.key or id(each.target) for each in data.references]

    def storage(self) -> dict[Any, Any]:
        """Return its storage in a form whose changes reach the mod or, failing that, a copy."""
        new_referents = functools.partial(self._referents, frozenset(), set())
        if self._dumps and (live := self.runtime.live_storage(new_referents)) is not None:
            return live
        return Loader(self.dump_data(), new_referents()).load_storage({})

    def losses(self, values: Dump, *, in_file: bool) -> list[str]:
        found = losses(values, ROOT_NAMES, in_file=in_file, first=self.runtime.first_index)
        return [self.problem, *found] if self.problem else found

    def stored_handles(self) -> frozenset[int]:
        return self._dump_values(self.records.functions(self.records.saved()), None).handles

    def doomed_ids(self) -> set[int]:
        """Return the saved calls from play that a restart with no edit would lose all the same."""
        calls = [each for each in self.records.saved() if not each.is_early]
        dumped = self._dump_values(self.records.functions(self.records.saved()), None)
        problems = Captures(dumped.dump(self._state.game_objects).roots()).problems()
        unheld = (e.id for e in calls if e.name not in (AFTER, KEEP) and e.id not in dumped.handles)
        return {*unheld, *(each.id for each in calls if each.id in problems)}

    def entries(self, calls: list[Call]) -> list[ComparedCall]:
        calls = [each for each in calls if not each.is_quiet]
        own = (each for each in calls if each.owner is self.owner and each.is_live)
        functions = {each.id: each.function for each in own if each.name in TIMERS and each.id}

        @functools.cache
        def digests() -> Callable[[int], Hashable]:
            dumped = self._new_dump(functions, None)
            roots = dumped.dump(self._state.game_objects).roots() if dumped else {}
            return self.digests(Captures(roots), [e() for e in dumped.objects] if dumped else [])

        entries = []
        for call in calls:
            record = self.records.record(call)
            record.due = record.due and max(0.0, record.due - self.timers.now)
            definition = record.file and self.runtime.definitions.at(record.file, record.index)
            entries.append(ComparedCall(record, call, definition or None, lambda id: digests()(id)))
        return entries

    def digests(self, captures: Captures, objects: list[Any]) -> Callable[[int], Hashable]:
        def describe(node: Node) -> Hashable:
            if node[TAG] == "function" and "lost" not in node:
                return self.runtime.definitions.at(node["file"], node["index"])
            if node[TAG] == "object":
                return id(objects[node["number"]])
            call = self.owner.calls.by_id.get(node.get("id") or 0)
            return call and (call.name, call.name in TIMERS or ascii((call.args, call.keywords)))

        return functools.partial(captures.digest, describe=describe)

    def _settle_remade(self) -> None:
        """Cancel what was registered again for a timer that has since been lost or replaced."""
        remade, self._remade = self._remade, []
        objects = self._dump_functions(self.pending()).objects if remade else []
        held = {id(find()) for find in objects}
        for each in remade:
            if each.call is not None:
                each.call.scope, each.call.is_early = self.owner.calls.play, False
            if id(each) not in held:
                each.cancel()

    def _dump_with(self, pending: Pending) -> tuple[Dump, SavedCalls]:
        values = self._dump_values(pending.functions, pending.ids)
        return self._with_calls(values, self._dump_records(pending.records))

    def _with_calls(self, values: _Cached, records: _Cached) -> tuple[Dump, SavedCalls]:
        objects, edition = self._state.game_objects, self.records.places.edition
        if self.problem:
            values = self._dumps[True]
        elif records.packed == EMPTY.packed:
            self._last_calls, self._dumps[True] = NO_CALLS, values
        else:
            outlines, self._dumps[True] = self.runtime.definitions.outlines(), values
            self._last_calls = SavedCalls(records.dump(objects), self.timers.now, edition, outlines)
        return values.dump(objects), self._last_calls

    def _dump_records(self, records: dict[Any, SavedCall]) -> _Cached:
        data = self.records.to_data(records)
        referents = Referents(self._state.game_objects)
        packed = (dump_value(data, referents) if data else EMPTY).packed
        return _Cached(None, packed, [*map(weakly, referents.objects)])

    def _dump_functions(self, pending: Pending) -> _Cached:
        """Dump the values and the functions, with those of the handles that this finds stored."""
        dumped = self._dump_values(pending.functions, pending.ids)
        if not dumped.handles <= self.records.stored:
            self.records.stored.intersection_update(pending.ids)
            self.records.stored.update(dumped.handles)
            if (functions := self.records.functions(self.records.saved())) != pending.functions:
                self.owner.calls.revision += 1
                return self._dump_values(functions, self.pending().ids)
        return dumped

    def _dump_values(self, functions: Functions, ids: frozenset[int] | None) -> _Cached:
        """Return the last dump if nothing has changed, or if a new one cannot be made."""
        last, revision = self._dumps[bool(functions)], self.runtime.revision(functions)

        def key(dump: _Cached) -> Hashable:
            is_live = self.owner.calls.live if ids is None else ids.__contains__
            return revision, tuple(functions), dump.presence(), all(map(is_live, dump.handles))

        if last.key != key(last):
            last = self._new_dump(functions, ids) or last
            last = self._dumps[bool(functions)] = last._replace(key=key(last))
        return last

    def _new_dump(self, functions: Functions, ids: frozenset[int] | None) -> _Cached | None:
        handles: set[int] = set()
        referents = self._referents(ids, handles)
        try:
            roots, unregistered = self.runtime.dump(referents, functions)
        except ModError as error:
            self.problem = f"{error.message} Its last stored data is kept."
            if not isinstance(error, StoppedError):  # The stop's own fault says so.
                self._report_once(self.problem, is_fault=True)
            return None
        dump, self.problem = Dump.of(roots, referents.references()), ""
        for line in self.losses(dump, in_file=False):
            self._report_once(line, is_fault=True)
        for what in sorted(unregistered):
            cure = "To keep its methods, give its class a name with mod.storable."
            self._report_once(f"{what} is stored as plain data. {cure}", is_fault=False)
        return _Cached(None, dump.packed, [*map(weakly, referents.objects)], frozenset(handles))

    def _referents(self, ids: frozenset[int] | None, seen: set[int]) -> Referents:
        """Return what a dump refers to. `ids` are those of the live calls, if they have ended."""

        def describe_handle(value: object) -> Node | None:
            if not isinstance(value, Restorable) or value.owner is not self.owner:
                return None
            handle: Registration = value
            while not handle.active and handle.successor is not None:
                handle = handle.successor
            id = handle.call.id if handle.call else 0
            is_live = id and (handle.active if ids is None else id in ids)
            seen.update([id] if is_live else [])
            return {TAG: "handle", "id": id if is_live else None}

        def find_handle(id: int | None) -> Registration:
            if (call := self.owner.calls.by_id.get(id or 0)) and call.handle:
                return call.handle
            over = object.__new__(Timer)  # Of the stored handles, a timer has the most members.
            Registration.__init__(over, self.owner)
            over.cancel()
            return over

        named = {"mod": self._mod} | {f"mod.{name}": getattr(self._mod, name) for name in _MEMBERS}
        return Referents(self._state.game_objects, named, describe_handle, find_handle)

    def _report_once(self, line: str, *, is_fault: bool) -> None:
        if line not in self._reported:
            self._reported.add(line)
            self.owner.report(ModError(line)) if is_fault else self._log.notify(self.owner.id, line)
