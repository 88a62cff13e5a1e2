"""One running mod's timers and modifiers, and carrying them across a restart or an undo."""

from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, Final
from weakref import WeakValueDictionary

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.faults import summarize
from modhost.core.owner import Owner, Registration, acting_as
from modhost.core.program import Functions, Program, TimerFunction
from modhost.core.restorable import MARK, Restorable, RestorableCall
from modhost.core.scheduling.clock import Clock, checked_seconds
from modhost.core.scheduling.timers import Timer
from modhost.core.state.dump import TAG, Node
from modhost.core.values.signatures import Signature
from modhost.host.persistence.places import Places
from modhost.host.persistence.timer_records import UNKEEPABLE, FunctionSummary, TimerRecord, matches
from modhost.host.persistence.unsaved import not_added_again, unsaved_records
from modhost.loader.discovery.candidates import ModSource

_KEEP_HANDLE: Final = "its handle is not stored. Keep that in mod.storage, or make it at start-up."
_TRANSIENT: Final = {"lua": "{ transient = true }", "python": "transient=True", "data": "nothing"}


class _TimerCallback(Callback):
    """A timer's function."""

    __slots__ = ("is_missed",)

    def __init__(self, fn: Callable[..., Any], name: str, owner: Owner, *, is_missed: bool) -> None:
        super().__init__(fn, name, waits=True, returns=False, owner=owner)
        self.is_missed = is_missed
        """Whether a restart loses something if it interrupts a run."""

    @property
    def is_rerun(self) -> bool:
        return self.is_from_start and self.name != "mod.every"

    def copy(self) -> "_TimerCallback":
        return _TimerCallback(self.function, self.name, self.owner, is_missed=self.is_missed)


class ModTimers:
    """Makes a mod's timers, describes them as records, and resumes them from records."""

    def __init__(self, clock: Clock, source: ModSource, owner: Owner) -> None:
        self._clock: Final = clock
        self.places: Final = Places(source)
        self._transient: Final = _TRANSIENT[source.language]
        self._owner: Final = owner
        self._by_id: Final[WeakValueDictionary[int, Restorable]] = WeakValueDictionary()
        self._last_id = 0
        self._records: list[TimerRecord] = []
        """The records that were loaded, until `resume`."""
        self._unresumed: dict[int, Restorable] = {}
        self._spawned_at_start: set[str] = set()
        self.resumed: Final[list[tuple[Timer, TimerRecord]]] = []
        """The timers that the last `resume` made from their records."""
        self.on_other_start: Callable[[Owner], None] = lambda starter: None
        """Called when a start-up for which this mod has made a timer or a modifier is over."""
        self._new_for_other: list[Restorable] = []
        owner.on_restorable = self._add

    def start(
        self, name: str, fn: Callable[[], object], seconds: float | None, *, transient: bool
    ) -> Timer:
        """Make the timer of "spawn", "after" or "every"."""
        owner, repeats = self._owner, name == "every"
        delay = None if name == "spawn" else checked_seconds(seconds)  # type: ignore[arg-type]
        is_missed = not transient and (repeats or not owner.starter)
        callback = _TimerCallback(fn, f"mod.{name}", owner, is_missed=is_missed)
        timer = Timer(self._clock, owner, callback.where, delay if repeats else None)
        timer.callback = callback
        timer.set(delay)
        if delay is not None and not transient:
            self._add(timer)
        elif owner.is_starting:
            self._spawned_at_start.add(self.places.relative(callback.where))
        return timer

    @property
    def has_unresumed(self) -> bool:
        return bool(self._unresumed)

    def current(self) -> dict[int, Restorable]:
        """Return what would be saved now, by id."""
        return {
            id: each
            for id, each in sorted(self._by_id.items())
            if each.active and each.id == id and id not in self._unresumed
            if not isinstance(each, Timer) or each.time_left is not None
        }

    @staticmethod
    def functions(current: Mapping[int, Restorable]) -> Functions:
        return {
            id: TimerFunction(
                each.callback.function,
                not each.is_from_start or each.period is None or each.is_stored,
            )
            for id, each in current.items()
            if isinstance(each, Timer) and each.callback is not None
        }

    def describe_handle(self, value: object, current: Mapping[int, Restorable]) -> Node | None:
        if not isinstance(value, Restorable) or value.owner is not self._owner:
            return None
        id = (value.replacement or value).id
        return {TAG: "handle", "id": id if id in current or id in self._unresumed else None}

    def find_handle(self, id: int | None) -> Registration:
        """Return a timer or a modifier. For one that is over, return a handle that does nothing."""
        if id is None or (found := self._by_id.get(id)) is None:
            found = Restorable(self._owner, "")
            found.cancel()
        return found

    def records(self, current: Mapping[int, Restorable]) -> list[TimerRecord]:
        """Describe what `current` returned. `complete` adds what only a dump shows."""
        waiting = [each for each in self._records if each.id in self._unresumed]
        return [*waiting, *(self._record(id, each) for id, each in current.items())]

    def unsaved(self) -> list[TimerRecord]:
        """Describe the tasks, hooks and callbacks from play, which no restart can resume."""
        return unsaved_records(self._owner, self._clock.tasks_of(self._owner), self.places)

    def complete(
        self, records: list[TimerRecord], summaries: Mapping[int, FunctionSummary]
    ) -> None:
        """Add each function's fingerprint, and say of what will not be resumed why."""
        records = [each for each in records if each.id not in self._unresumed]
        found = {each.id: summaries.get(each.id, FunctionSummary()) for each in records}
        pending = [
            each.id for each in records if each.kind == "after" or each.id in found[each.id].handles
        ]
        pending += summaries[0].handles if 0 in summaries else ()
        saved: set[int] = set()
        while pending:
            if (id := pending.pop()) not in saved and id in found:
                saved.add(id)
                pending += () if found[id].lost else found[id].handles
        for record in records:
            if record.kind in ("after", "every"):
                record.code, record.captures, lost, _ = found[record.id]
                if lost:
                    record.lost = f"it needs {lost}, which {UNKEEPABLE}. Capture data instead."
            if not record.is_only_named and record.id not in saved:
                record.lost = _KEEP_HANDLE

    def note_stored(self, ids: Iterable[int]) -> bool:
        """Note whose handles are in storage. Return whether more captures must now be dumped."""
        new = [each for id in ids if (each := self._by_id.get(id)) and not each.is_stored]
        for each in new:
            each.is_stored = True
        return any(each.is_from_start and isinstance(each, Timer) for each in new)

    def replace_older(self, records: list[TimerRecord], starter: str) -> None:
        """Let what was made for another mod's start-up replace what was for its last one.

        What was not made again stays, since this mod may make it only for its first caller.
        """
        ids, self._new_for_other = {each.id for each in self._new_for_other}, []
        older = [each for each in records if each.made_for == starter and each.id not in ids]
        new = [each for each in records if each.id in ids]
        for old, record, _ in matches(older, new):
            earlier, made = self._by_id[old.id], self._by_id[record.id]
            earlier.cancel()
            earlier.replacement = made
            if isinstance(made, Timer):
                made.set(min(old.left, record.left))
        lines = {each.where for each in new}
        for old in (each for each in older if each.lost == _KEEP_HANDLE and each.where in lines):
            if (edited := self._by_id.get(old.id)) and edited.active:
                edited.cancel()

    def expect(self, records: list[TimerRecord]) -> None:
        """Give each record a handle, so that storage can be loaded. Cancel what has no record."""
        self._records, ids = records, {each.id for each in records}
        self._last_id = max(self._last_id, *ids, 0)
        for id, each in [(id, each) for id, each in self._by_id.items() if each.id == id]:
            task = each.task if isinstance(each, Timer) else None
            is_remade = each.is_from_start and not isinstance(each, Timer)
            if id not in ids and not is_remade and (task is None or task.done):
                each.cancel()
        for record in records:
            known = self._by_id.get(record.id)
            if not record.is_only_named and not (known and known.active):
                self._unresumed[record.id] = self._by_id[record.id] = self._handle_for(record)

    def replace_with_new(self, new: list[TimerRecord]) -> None:
        """Let what start-up has made take the place of what was saved, equal captures first."""
        fresh = [each for each in new if each.from_start and each.id not in self._unresumed]
        saved = [
            record
            for record in sorted(self._records, key=lambda each: not each.from_start)
            if record.id in self._unresumed and self._unresumed[record.id].active
        ]
        for old, record, exact in matches(saved, fresh):
            self._replace(old, self._by_id.pop(record.id), exact=exact)

    def resume(self, program: Program, stored: Container[int]) -> list[str]:
        """Resume the records that were expected. Return a line for each that is lost.

        `stored` has the ids of the handles that storage holds after start-up.
        """
        lost = []
        self.resumed.clear()
        records, self._records = self._records, []
        for record in not_added_again(records, self._owner, self.places):
            if problem := self._resume(record, program, is_stored=record.id in stored):
                name = "a waiting task" if record.kind == "task" else None
                cure = f" If losing it is fine, pass {self._transient}."
                if record.kind in ("call", "callback"):
                    name, cure = record.code, ""
                where = self.places.prefix(record.where)
                lost.append(f"{where}{name or f'mod.{record.kind}'} is lost: {problem}{cure}")
        return list(dict.fromkeys(lost))

    def _resume(self, record: TimerRecord, program: Program, *, is_stored: bool) -> str:
        if record.kind == "callback":
            return "only start-up's are made again. Note it in mod.storage, and add it at start-up."
        if record.kind == "task":
            is_remade = record.where in self._spawned_at_start
            return (
                ""
                if is_remade
                else "a wait cannot be saved. Put what follows it in a mod.after or a hook."
            )
        handle = self._unresumed.pop(record.id, None)
        if handle is None or not handle.active:
            self._rewind(record, program)
            return ""
        # One that an unchanged start-up did not make again was made under a condition, only once.
        is_unchanged = record.edition == self.places.edition
        is_dropped = record.from_start and not (
            is_stored or (record.kind == "after" and is_unchanged)
        )
        try:
            if not (is_dropped or record.lost):
                self._revive(record, handle, program)
                return ""
            problem = record.lost
        except ModError as error:
            problem = f"{error.message.rstrip('.')}."
        handle.cancel()
        return "" if (record.from_start or record.made_for) and not is_stored else problem

    def _revive(self, record: TimerRecord, handle: Restorable, program: Program) -> None:
        if isinstance(handle, Timer):
            function = program.load_function(
                record.id, None, is_edited=record.edition != self.places.edition
            )
            name, is_missed = f"mod.{record.kind}", record.kind == "every" or not record.from_start
            handle.callback = _TimerCallback(function, name, self._owner, is_missed=is_missed)
            handle.where = handle.callback.where
            handle.set(record.left)
            self.resumed.append((handle, record))
            return
        assert isinstance(handle, RestorableCall)
        method = getattr(getattr(type(record.target), record.code, None), MARK, None)
        if method is None:
            raise ModError("what it was called on is gone")
        try:
            with acting_as(self._owner):
                keywords = [record.keywords] if record.keywords else []
                Signature(method, record.code, skip=1).bind((*record.args, *keywords))
            handle.make()
        except Exception as error:
            raise ModError(summarize(error)) from None

    def _rewind(self, record: TimerRecord, program: Program) -> None:
        """Give a timer that has kept running its earlier time left and captures."""
        timer = self._by_id.get(record.id)
        if isinstance(timer, Timer) and timer.active and timer.callback is not None:
            timer.set(record.left)
            if record.captures and not record.from_start and UNKEEPABLE not in record.lost:
                try:
                    program.load_function(record.id, timer.callback.function)
                except ModError:  # It was edited and reloaded since, and keeps its captures.
                    return

    def _replace(self, record: TimerRecord, made: Restorable, *, exact: bool) -> None:
        handle = self._unresumed.pop(record.id)
        handle.cancel()
        handle.replacement, made.id, self._by_id[record.id] = made, record.id, made
        record.id = 0  # It needs no resuming.
        if isinstance(made, Timer) and made.period == record.period:
            # An edit may have changed the delay, and other captures may mean another job.
            is_same = record.edition == self.places.edition if record.from_start else exact
            left = made.time_left or 0
            made.set(
                record.left if is_same else min(record.left, left) if record.from_start else left
            )

    def _add(self, made: Restorable) -> None:
        if made.id is None:
            self._last_id = made.id = self._last_id + 1
        self._by_id[made.id] = made
        if made.made_for and (starter := self._owner.starter):
            self._new_for_other.append(made)
            starter.on_start_ended[self.on_other_start] = None

    def _handle_for(self, record: TimerRecord) -> Restorable:
        where, owner = record.where, self._owner
        handle: Restorable
        if record.kind == "call":
            call = record.target, record.code, record.args, record.keywords
            handle = RestorableCall(owner, where, *call)
        else:
            period = record.period or 0 if record.kind == "every" else None
            handle = Timer(self._clock, owner, where, period)
        handle.id, handle.is_from_start = record.id, record.from_start
        handle.made_for = record.made_for
        return handle

    def _record(self, id: int, each: Restorable) -> TimerRecord:
        where = self.places.relative(each.where)
        record = TimerRecord(kind="call", where=where, id=id, from_start=each.is_from_start)
        record.made_for = each.made_for
        if isinstance(each, Timer):
            record.kind, record.period = "after" if each.period is None else "every", each.period
            record.left = round(each.time_left or 0, 9)
            record.edition = self.places.edition
        elif isinstance(each, RestorableCall):
            record.code, record.target = each.method, each.target
            record.args, record.keywords = list(each.args), dict(each.keywords)
        return record
