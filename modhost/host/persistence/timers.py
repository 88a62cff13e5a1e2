"""One running mod's timers and modifiers, and carrying them across a restart or an undo."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Final
from weakref import WeakValueDictionary

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.faults import summarize
from modhost.core.owner import Origin, Owner, Registration, acting_as
from modhost.core.program import Functions, Program, TimerFunction
from modhost.core.restorable import MARK, Restorable, RestorableCall
from modhost.core.scheduling.clock import Clock, checked_seconds
from modhost.core.scheduling.timers import Timer
from modhost.core.state.dump import TAG, Node
from modhost.core.values.signatures import Signature
from modhost.host.persistence.timer_records import UNKEEPABLE, FunctionSummary, TimerRecord
from modhost.loader.discovery.candidates import ModSource
from modhost.scripts.handlers import ActionHandler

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
        self._source: Final = source
        self._owner: Final = owner
        self._by_id: Final[WeakValueDictionary[int, Restorable]] = WeakValueDictionary()
        self._last_id = 0
        self._records: list[TimerRecord] = []
        """The records that were loaded, until `resume`."""
        self._unresumed: dict[int, Restorable] = {}
        self._spawned_at_start: set[str] = set()
        owner.on_restorable = self._add

    def start(
        self, name: str, fn: Callable[[], object], seconds: float | None, *, transient: bool
    ) -> Timer:
        """Make the timer of "spawn", "after" or "every"."""
        owner, repeats = self._owner, name == "every"
        delay = None if name == "spawn" else checked_seconds(seconds)  # type: ignore[arg-type]
        is_missed = not (transient or repeats or owner.is_starting)
        callback = _TimerCallback(fn, f"mod.{name}", owner, is_missed=is_missed)
        timer = Timer(self._clock, owner, callback.where, delay if repeats else None)
        timer.callback = callback
        timer.set(delay)
        if delay is not None and not transient:
            self._add(timer)
        elif owner.is_starting:
            self._spawned_at_start.add(self._relative(callback.where))
        return timer

    @property
    def has_unresumed(self) -> bool:
        return bool(self._unresumed)

    def current(self) -> dict[int, Restorable]:
        """Return what would be saved now, by id."""
        return {
            id: each
            for id, each in sorted(self._by_id.items())
            if each.active and id not in self._unresumed
            if not isinstance(each, Timer) or each.time_left is not None
        }

    @staticmethod
    def functions(current: Mapping[int, Restorable]) -> Functions:
        return {
            id: TimerFunction(each.callback.function, not each.is_from_start or each.period is None)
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
        callbacks = (task.callback for task in self._clock.tasks_of(self._owner))
        places = {
            self._relative(each.where): None
            for each in callbacks
            if each and each.where and not isinstance(each, ActionHandler)
            if getattr(each, "is_missed", True)
        }
        added = {each.origin(): None for each in self._owner.registrations if not each.comes_back}
        return [
            *(TimerRecord(kind="task", where=where) for where in places),
            *(record for record in map(self._record_of_added, filter(None, added)) if record.where),
        ]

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

    def expect(self, records: list[TimerRecord]) -> None:
        """Give each record a handle, so that storage can be loaded. Cancel what has no record."""
        self._records, ids = records, {each.id for each in records}
        self._last_id = max(self._last_id, *ids, 0)
        for id, each in list(self._by_id.items()):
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
        for exact in (True, False):
            saved = defaultdict[object, deque[TimerRecord]](deque)
            for record in sorted(self._records, key=lambda each: not each.from_start):
                if record.id in self._unresumed and self._unresumed[record.id].active:
                    saved[_identity(record, exact=exact)].append(record)
            for record in fresh:
                matches = saved[_identity(record, exact=exact)]
                if matches and (made := self._by_id.pop(record.id, None)):
                    self._replace(matches.popleft(), made, exact=exact)

    def resume(self, program: Program) -> list[str]:
        """Resume the records that were expected. Return a line for each that is lost."""
        lost = []
        records, self._records = self._records, []
        for record in self._without_added_again(records):
            if problem := self._resume(record, program):
                name = "a waiting task" if record.kind == "task" else None
                cure = f" If losing it is fine, pass {_TRANSIENT[self._source.language]}."
                if record.kind in ("call", "callback"):
                    name, cure = record.code, ""
                file, _, line = record.where.rpartition(":")
                where = f"{self._source.code.files.show(file)}:{line}: " if file else ""
                lost.append(f"{where}{name or f'mod.{record.kind}'} is lost: {problem}{cure}")
        return list(dict.fromkeys(lost))

    def _without_added_again(self, records: list[TimerRecord]) -> list[TimerRecord]:
        if not any(each.kind == "callback" for each in records):
            return records
        origins = filter(None, (each.origin() for each in self._owner.registrations))
        added = {(each.what, self._relative(each.defined_at)) for each in origins}
        names = {what for what, _ in added}

        def is_added_again(record: TimerRecord) -> bool:
            if record.edition == self._edition:
                return (record.code, record.captures) in added
            return record.code in names  # An edit may have moved its lines.

        return [each for each in records if each.kind != "callback" or not is_added_again(each)]

    def _resume(self, record: TimerRecord, program: Program) -> str:
        if record.kind == "callback":
            return "only start-up's are made again. Note it in mod.storage, and add it at start-up."
        if record.kind == "task":
            is_remade = record.where in self._spawned_at_start
            return "" if is_remade else "a wait cannot be saved. Use mod.after, which can."
        handle = self._unresumed.pop(record.id, None)
        if handle is None or not handle.active:
            self._rewind(record, program)
            return ""
        # One that an unchanged start-up did not make again was made under a condition, only once.
        is_dropped = record.from_start and (record.kind, record.edition) != ("after", self._edition)
        try:
            if not (is_dropped or record.lost):
                self._revive(record, handle, program)
                return ""
            problem = record.lost
        except ModError as error:
            problem = f"{error.message.rstrip('.')}."
        handle.cancel()
        return "" if record.from_start else problem

    def _revive(self, record: TimerRecord, handle: Restorable, program: Program) -> None:
        if isinstance(handle, Timer):
            function = program.load_function(
                record.id, None, is_edited=record.edition != self._edition
            )
            name, is_missed = f"mod.{record.kind}", record.kind == "after" and not record.from_start
            handle.callback = _TimerCallback(function, name, self._owner, is_missed=is_missed)
            handle.where = handle.callback.where
            handle.set(record.left)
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
            is_same = record.edition == self._edition if record.from_start else exact
            left = made.time_left or 0
            made.set(
                record.left if is_same else min(record.left, left) if record.from_start else left
            )

    def _add(self, made: Restorable) -> None:
        self._last_id = made.id = self._last_id + 1
        self._by_id[made.id] = made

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
        return handle

    def _record(self, id: int, each: Restorable) -> TimerRecord:
        where = self._relative(each.where)
        record = TimerRecord(kind="call", where=where, id=id, from_start=each.is_from_start)
        if isinstance(each, Timer):
            record.kind, record.period = "after" if each.period is None else "every", each.period
            record.left = round(each.time_left or 0, 9)
            record.edition = self._edition
        elif isinstance(each, RestorableCall):
            record.code, record.target = each.method, each.target
            record.args, record.keywords = list(each.args), dict(each.keywords)
        return record

    def _record_of_added(self, added: Origin) -> TimerRecord:
        return TimerRecord(
            kind="callback",
            where=self._relative(added.where),
            code=added.what,
            captures=self._relative(added.defined_at),
            edition=self._edition,
        )

    def _relative(self, where: str) -> str:
        """Return a place without the mod's folder, which does not belong in a save."""
        path, _, line = where.rpartition(":")
        name = path if path in self._source.code.sources else self._files.get(path)
        return f"{name}:{line}" if name else ""

    @cached_property
    def _files(self) -> dict[str, str]:
        return {self._source.code.files.show(name): name for name in self._source.code.sources}

    @cached_property
    def _edition(self) -> str:
        contents = sorted(self._source.code.sources.items()), sorted(self._source.settings.items())
        return hashlib.sha256(ascii(contents).encode()).hexdigest()[:8]


def _identity(record: TimerRecord, *, exact: bool) -> object:
    if record.kind == "call":
        return record.code, id(record.target), ascii((record.args, sorted(record.keywords.items())))
    return record.kind, record.code or record.where, record.captures if exact else ""
