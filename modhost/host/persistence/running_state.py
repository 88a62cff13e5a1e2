"""The state of a mod that is running: its values, its timers and what it has registered."""

from collections.abc import Callable, Container, Hashable
from typing import Any, Final, NamedTuple

from modhost.core.errors import ModError
from modhost.core.expose import noun_of
from modhost.core.owner import Owner, Registration, next_serial
from modhost.core.program import Functions, Program
from modhost.core.restorable import Restorable
from modhost.core.state.checking import losses
from modhost.core.state.dump import EMPTY, Dump, Reference, without_code
from modhost.core.state.loader import Loader
from modhost.core.state.referents import Referents, is_gone
from modhost.core.state.values import ModValues, weakly
from modhost.core.text import with_article
from modhost.host.persistence.mod_state import ModState
from modhost.host.persistence.reads import changed_reads, note_reads
from modhost.host.persistence.timer_records import (
    FunctionSummary,
    TimerRecord,
    read_records,
    summarize_functions,
    write_records,
)
from modhost.host.persistence.timers import ModTimers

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


class _Cache(NamedTuple):
    """The last dump. It keeps no game object alive, or `mod.data` would never let go of one."""

    key: Hashable
    packed: bytes
    objects: list[Callable[[], Any]]
    summaries: dict[int, FunctionSummary]
    data: bytes
    """What differs if the data does, whatever timers come and go."""


class Pending(NamedTuple):
    """A mod's timers and modifiers at one moment."""

    current: dict[int, Restorable]
    functions: Functions
    records: list[TimerRecord]


class RunningState:
    """Dumps and loads what a running mod holds. `notify` tells the player of a loss."""

    def __init__(
        self,
        mod: Any,
        owner: Owner,
        state: ModState,
        program: Program,
        values: ModValues,
        timers: ModTimers,
        notify: Callable[[str], None],
    ) -> None:
        self._values: Final = values
        self.problem = ""
        """Why the last dump failed, so that the one before it stands."""
        self._mod, self._owner, self._state = mod, owner, state
        self._program, self._timers, self._notify = program, timers, notify
        self._cache: _Cache | None = None
        self._remade: list[Registration] = []
        """What the game's `object_for` has registered again, since the mod had stored it."""
        self._absent: list[Reference] = []
        """The stored game objects that did not exist when storage was loaded."""
        self._reported: set[str] = set()
        timers.on_other_start = self._finish_other_start

    def load(self, *, with_timers: bool = True) -> None:
        """Take the values and timers from the `ModState`. `resume` starts the timers."""
        state, referents = self._state, self._referents({})
        if with_timers:
            self._timers.expect(read_records(state.timers, state.game_objects))
        first = next_serial()
        self._program.load(state.values, referents)
        objects = referents.objects
        self._remade += [e for e in objects if isinstance(e, Registration) and e.serial > first]
        pairs = zip(state.values.references, referents.objects, strict=False)
        self._absent = [each for each, found in pairs if found is None and each.key is not None]
        self._cache = _Cache(None, state.values.packed, [*map(weakly, referents.objects)], {}, b"")

    def hide_top_level_changes(self) -> None:
        """Load the stored values again, for `migrate`. The generator goes on from where it is."""
        self._program.revision({})
        self.load(with_timers=False)

    def resume(self, *, is_restart: bool) -> None:
        """Start the timers that were loaded, once start-up has defined their functions."""
        stored: Container[int] = ()
        if is_restart and self._timers.has_unresumed:
            pending = self.pending()
            self.dump(pending)
            stored = self._stored_handles()
            self._timers.replace_with_new(pending.records)
        lost = self._timers.resume(self._program, stored)
        self._program.finish_load()
        self._state.values = self._state.timers = EMPTY
        self._cancel_unused()
        absent, self._absent = self._absent, []
        for each in absent if is_restart else ():
            if (found := self._state.game_objects.resolve(each)) is not None:
                lost.append(
                    f"{with_article(noun_of(type(found)))} in its storage is lost, since it did "
                    "not exist until start-up made it again. Store its name instead."
                )
        for line in dict.fromkeys(lost) if is_restart else ():
            self._notify(line)

    def name_changed_reads(self) -> None:
        """Tell of the timers that find a variable reset. Call it when every mod has started."""
        timers = self._timers
        for line in dict.fromkeys(changed_reads(timers.resumed, self._program, timers.places)):
            self._notify(line)
        timers.resumed.clear()

    def pending(self) -> Pending:
        current = self._timers.current()
        return Pending(current, self._timers.functions(current), self._timers.records(current))

    def dump(
        self, pending: Pending | None = None, *, with_tasks: bool = False
    ) -> tuple[Dump, Dump]:
        """Return its values and its timers. `pending` is from before its timers were cancelled."""
        if self._cache is None:
            return self._state.values, self._state.timers
        current, functions, records = pending or self.pending()
        values = self._dump_values(current, functions)
        if self._timers.note_stored(self._stored_handles()):
            functions = {
                id: each._replace(has_captures=each.has_captures or current[id].is_stored)
                for id, each in functions.items()
            }
            values = self._dump_values(current, functions)
        self._timers.complete(records, self._cache.summaries)
        tasks = self._timers.unsaved() if with_tasks else []
        if with_tasks or not self._owner.alive:
            note_reads(records, functions, self._program)
        return values, write_records([*records, *tasks], self._state.game_objects)

    def dump_values(self) -> Dump:
        """Return only the first result of `dump`, which takes less time."""
        current = self._timers.current()
        return self._dump_values(current, self._timers.functions(current))

    def dump_at_end(self, pending: Pending) -> tuple[Dump, Dump]:
        """Like `dump`, without keeping a game object alive only for a timer of start-up's."""
        values, timers = self.dump(pending)
        kept = {id for id, t in pending.current.items() if t.is_stored or not t.is_from_start}
        functions = {
            id: each._replace(has_captures=id in kept) for id, each in pending.functions.items()
        }
        holds_objects = any(each.target is not None for each in values.references)
        if holds_objects and functions != pending.functions:
            found = self._refresh(None, pending.current, functions)
            if found is not None and self._cache is not None:
                references = map(self._state.game_objects.reference, found)
                values = Dump(self._cache.packed, tuple(references))
        return values, timers

    def fingerprint(self) -> object:
        """Return a value that differs if its data does, or the timers and modifiers from play."""
        current = self._timers.current()
        values = self._dump_values(current, self._timers.functions(current))
        ids = [id for id, each in current.items() if not each.is_from_start]
        objects = [each.key or id(each.target) for each in values.references]
        return self._cache and self._cache.data, ids, objects

    def storage(self) -> dict[Any, Any]:
        """Return a Python mod's storage itself, or a copy of another's."""
        if self._cache is not None and self._program.first_index == 0:
            return self._values.storage
        return Loader(self.dump_values(), self._referents({})).load_storage({})

    def losses(self, values: Dump, *, in_file: bool) -> list[str]:
        found = losses(values, ROOT_NAMES, in_file=in_file, first=self._program.first_index)
        return [self.problem, *found] if self.problem else found

    def _cancel_unused(self) -> None:
        """Cancel what was registered again for a timer that has since been lost or replaced."""
        remade, self._remade = self._remade, []
        if remade and self._cache is not None:
            self.dump_values()
            held = {id(find()) for find in self._cache.objects}
            for each in (each for each in remade if id(each) not in held):
                each.cancel()

    def _stored_handles(self) -> frozenset[int]:
        summaries = self._cache.summaries if self._cache else {}
        return summaries[0].handles if 0 in summaries else frozenset()

    def _finish_other_start(self, starter: Owner) -> None:
        if self._owner.alive:
            pending = self.pending()
            self.dump(pending)
            self._timers.replace_older(pending.records, starter.id)

    def _dump_values(self, current: dict[int, Restorable], functions: Functions) -> Dump:
        if self._cache is None:
            return self._state.values
        captured = sum(each.has_captures for each in functions.values())
        key = self._program.revision(functions), tuple(current), captured
        objects = [find() for find in self._cache.objects]
        if key != self._cache.key or any(map(is_gone, objects)):
            found = self._refresh(key, current, functions)
            objects = objects if found is None else found
        return Dump(self._cache.packed, tuple(map(self._state.game_objects.reference, objects)))

    def _refresh(
        self, key: Hashable, current: dict[int, Restorable], functions: Functions
    ) -> list[Any] | None:
        """Dump the values again, and return their game objects. On failure, keep the last dump."""
        assert self._cache is not None
        referents = self._referents(current)
        try:
            roots, unregistered = self._program.dump(referents, functions)
            dump = Dump.of(roots, referents.references())
        except ModError as error:
            self.problem = f"{error.message} Its last stored data is kept."
            self._cache = self._cache._replace(key=key)
            self._report_once(self.problem, self._fault)
            return None
        has_handles = current or self._timers.has_unresumed
        summaries = summarize_functions(roots, dump.references) if has_handles else {}
        data = Dump.of(without_code(roots)).packed if functions else dump.packed
        objects = [*map(weakly, referents.objects)]
        self._cache = _Cache(key, dump.packed, objects, summaries, data)
        self.problem = ""
        for line in self.losses(dump, in_file=False):
            self._report_once(line, self._fault)
        for what in sorted(unregistered):
            cure = "To keep its methods, give its class a name with mod.storable."
            self._report_once(f"{what} is stored as plain data. {cure}", self._notify)
        return referents.objects

    def _referents(self, current: dict[int, Restorable]) -> Referents:
        named = {"mod": self._mod} | {f"mod.{name}": getattr(self._mod, name) for name in _MEMBERS}
        return Referents(
            self._state.game_objects,
            named,
            lambda value: self._timers.describe_handle(value, current),
            self._timers.find_handle,
        )

    def _fault(self, line: str) -> None:
        self._owner.report(ModError(line))

    def _report_once(self, line: str, report: Callable[[str], None]) -> None:
        if line not in self._reported:
            self._reported.add(line)
            report(line)
