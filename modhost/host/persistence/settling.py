"""Making a mod's live calls equal to saved ones, for a restart, an undo or a failed start."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import Any, Final, Protocol, TypeAlias

from modhost.bridge.runtime import Runtime
from modhost.core.errors import ModError
from modhost.core.exposure.functions import defined_at
from modhost.core.faults.fault import summarize
from modhost.core.ownership.calls import Call, Scope, is_gone, next_serial
from modhost.core.ownership.owner import Owner, Registration, acting_as
from modhost.core.ownership.restorable import MARK, Restorable
from modhost.core.state.dump import TAG, Dump
from modhost.core.state.referents import Referents
from modhost.core.values.signatures import Signature
from modhost.host.persistence.call_records import CallRecords
from modhost.host.persistence.captures import Captures
from modhost.host.persistence.matching import ComparedCall, Likeness, pairs
from modhost.host.persistence.saved_calls import (
    KEYLESS,
    OWN,
    TASK,
    WAIT_CURE,
    SavedCall,
    SavedCalls,
)
from modhost.host.timers import AFTER, EVERY, KEEP, TIMERS, Keep, Timer, Timers

Delay: TypeAlias = tuple[int, Timer, float]
"""A timer's turn among others, the timer, and the seconds that it has left."""

_BEGUN_IN_PLAY: Final = (
    "it began in play. Make the call inside mod.keep, or inside mod.transient if losing it is fine."
)
_HOLDER_LOST: Final = "it ends early, since the call that held its handle is lost."
_NOT_HELD: Final = (
    "nothing that is saved holds its handle. Store that, or make the call inside mod.keep."
)


class RunningCalls(Protocol):
    """What settling needs of a running mod."""

    owner: Owner
    runtime: Runtime
    timers: Timers
    records: CallRecords

    def entries(self, calls: list[Call]) -> list[ComparedCall]:
        """Return live calls as they are compared, each with its time left as `due`."""

    def digests(self, captures: Captures, objects: list[Any]) -> Callable[[int], Hashable]:
        """Return what gives the digest of each function in a dump."""

    def stored_handles(self) -> frozenset[int]:
        """Return the ids of the handles in its values, and in what its live timers capture."""


class Settlement:
    """One return to saved calls. They get their handles at once, for storage to be loaded."""

    def __init__(self, mod: RunningCalls, saved: SavedCalls, records: list[SavedCall]) -> None:
        self._mod, self._calls, self._saved = mod, mod.owner.calls, saved
        self._is_edited: Final = saved.edition != mod.records.places.edition
        self._records: Final = records
        self._calls.last_id = max([self._calls.last_id, *(each.id for each in records)])
        self._promised: Final = {
            record.id: self._promise(record)
            for record in records
            if record.id and not (record.over or self._calls.live(record.id))
        }
        self._waiting: list[ComparedCall] = []
        self._lost: list[ComparedCall] = []
        self._delays: list[Delay] = []
        self.resumed: Final[list[ComparedCall]] = []

    def settle(self, values: Dump, referents: Referents, *, is_restart: bool) -> list[ComparedCall]:
        """Do it, once start-up has defined the functions. Return the calls that are not there."""
        self._is_restart, self._values, self._referents = is_restart, values, referents
        self._read()
        made, unpaired = self._rewind(), list[ComparedCall]()
        # What had ended in a keep that still runs matters only to inner keeps that come back.
        over = (each for each in self._waiting if each.record.over)
        ended = {each: None for each in over if self._keep_scope(each.record.scope)}
        self._waiting = [each for each in self._waiting if each not in ended]
        while True:
            unpaired = self._replace([*unpaired, *self._mod.entries(made)] if self._waiting else [])
            self._resume(lambda record: record.method == KEEP and not self._is_due(record.scope))
            keeps = [each for each in self._mod.records.saved() if self._is_due(each.id)]
            keeps = [each for each in keeps if each.function]
            if not keeps:
                break
            self._waiting, ended = [*self._waiting, *ended], {}
            made = [c for keep in sorted(keeps, key=lambda e: e.order) for c in self._run(keep)]
        self._resume(lambda record: record.method in TIMERS)
        self._resume(lambda record: True)
        set_delays(self._delays)
        return self._lost

    def _promise(self, record: SavedCall) -> Call:
        """Return a call that is yet to be made, with the handle that it will have."""
        owner, timers = self._mod.owner, self._mod.timers
        target = timers if record.target == OWN else record.target
        call = Call(owner, record.method, None, target, tuple(record.args), record.keywords)
        cls = Keep if record.method == KEEP else Timer if record.method in TIMERS else Restorable
        handle = call.handle = object.__new__(cls)
        Registration.__init__(handle, owner)
        handle.call, call.parts, call.id, call.is_early = call, [handle], record.id, False
        if (ended := self._calls.by_id.get(record.id)) and ended.id == record.id:
            call.take_over(ended)
        self._calls.note_change(call)
        return call

    def _read(self) -> None:
        """Find what each record's function has become."""
        runtime, captures = self._mod.runtime, Captures(self._values.roots())
        follow = runtime.definitions.follow(self._saved.outlines)
        captures.relink(follow, runtime.top_level_names())
        self._captures, self._problems = captures, captures.problems()
        self._relinked = captures.roots if captures.is_relinked else None
        digest = self._mod.digests(captures, self._referents.objects)
        for record in self._records:
            definition = follow(record.file, record.index) if record.file else None
            if definition is not None:
                record.file, record.index = definition.file, definition.index
            elif record.file:
                record.index = -1
            record.reads = {} if self._is_edited else record.reads
            if record.due is not None:
                record.due = max(0.0, record.due - self._saved.time)
            stays_over = record.over and (isinstance(record.scope, int) or not self._is_restart)
            call = self._promised.get(record.id)
            self._waiting.append(ComparedCall(record, call, definition, digest, stays_over))

    def _rewind(self) -> list[Call]:
        """Settle the calls that have gone on running. Return those that no record has."""
        waiting, self._waiting, recorded = self._waiting, [], set[int]()
        self._prepare_functions()
        for entry in waiting:
            record = entry.record
            if entry.call or not (call := self._calls.live(record.id)):
                if not entry.call or entry.call.is_live:
                    self._waiting.append(entry)
            elif isinstance(timer := call.handle, Timer):
                if record.over and not timer.has_fired:
                    call.cancel()
                elif record.due is not None:
                    self._delays.append((record.turn, timer, record.due))
                if not (record.over or record.is_early or record.id in self._problems):
                    with suppress(ModError):  # It goes on with the captures that it has.
                        self._mod.runtime.load_function(record.id, call.function)
            recorded.add(record.id)
        if self._is_restart:
            early = (each for each in self._mod.owner.calls.all_live() if each.is_early)
            return [each for each in early if each.scope.root is self._calls.startup]
        made = [each for each in self._mod.records.saved() if each.id not in recorded]
        for call in (each for each in made if not each.is_early):
            call.cancel()
        keeps = filter(None, map(self._keep_scope, recorded))
        libraries = (
            c for each in keeps for c in each.members.values() if c.owner is not each.owner
        )
        return [each for each in (*made, *libraries) if each.is_early and each.is_live]

    def _replace(self, made: list[ComparedCall]) -> list[ComparedCall]:
        """Let calls take the places of the saved ones, and return the others. Keeps go first."""
        paired: set[ComparedCall] = set()
        for is_keep in (True, False):
            group = [each for each in made if (each.record.method == KEEP) == is_keep]
            moved: dict[object, Any] = {}
            for old, new, likeness in pairs([e for e in self._waiting if e not in paired], group):
                paired.update((old, new))
                self._delays += replace(old, new, likeness, is_edited=self._is_edited)
                moved[old.record.id] = new.record.scope
            for entry in self._waiting if is_keep else ():  # What they registered moves with them.
                entry.record.scope = moved.get(entry.record.scope, entry.record.scope)
        self._waiting = [each for each in self._waiting if each not in paired]
        return [each for each in made if each not in paired]

    def _keep_scope(self, id: object) -> Scope | None:
        call = self._calls.live(id)
        return call.handle.scope if call and isinstance(call.handle, Keep) else None

    def _is_due(self, id: object) -> bool:
        """Return whether this is the id of a keep whose function has yet to run."""
        call = self._calls.live(id)
        is_failed = call is not None and call in self._mod.records.of_failed_keeps
        return bool(call and call.name == KEEP and not (self._keep_scope(id) or is_failed))

    def _run(self, call: Call) -> list[Call]:
        """Run a keep's function, and return its calls. If it raises, keep their records."""
        keep: Any = call.handle
        if not self._is_due(call.id):
            return []
        try:
            keep.run()
        except BaseException as error:
            call.owner.report(error, where=defined_at(call.function), hook=KEEP)
            inner = (e.record for e in self._waiting if e.record.scope == call.id)
            now = self._mod.timers.now
            self._mod.records.of_failed_keeps[call] = [
                each.model_copy(update={"id": 0, "due": each.due and now + each.due})
                for each in inner
                if each.is_early
            ]
        return [e for e in keep.scope.members.values() if e.is_early] if keep.scope else []

    def _resume(self, is_wanted: Callable[[SavedCall], bool]) -> None:
        """Make again the wanted calls that nothing has replaced, or note why they are lost."""
        if not (entries := [each for each in self._waiting if is_wanted(each.record)]):
            return
        doomed = self._doomed()
        self._prepare_functions()
        for entry in entries:
            problem = doomed[entry] if entry in doomed else self._repeat(entry)
            if problem is None:
                self.resumed.append(entry)
                continue
            if entry.call is not None:
                entry.call.cancel()
            entry.loss = problem
            self._lost.append(entry)
        done = set(entries)
        self._waiting = [each for each in self._waiting if each not in done]

    def _doomed(self) -> dict[ComparedCall, str]:
        """Return the calls that cannot go on, each with the cause, or "" if that is no loss."""
        problems = ((each, self._problem(each)) for each in self._waiting)
        doomed = {entry: problem for entry, problem in problems if problem is not None}
        while True:
            rest = [each for each in self._waiting if each not in doomed]
            of_lost = self._handles([*self._lost, *doomed])
            doubtful = [e for e in rest if self._needs_holder(e.record, of_lost)]
            held = self._mod.stored_handles() | self._handles(rest) if doubtful else ()
            if not (unheld := [each for each in doubtful if each.record.id not in held]):
                return doomed
            for each in unheld:
                cause = _HOLDER_LOST if each.record.id in of_lost else _NOT_HELD
                doomed[each] = cause * _is_from_play(each.record)

    def _problem(self, entry: ComparedCall) -> str | None:
        record = entry.record
        if entry.call is None:
            problem = WAIT_CURE if record.title == TASK else _BEGUN_IN_PLAY
            return problem * (_is_from_play(record) and not record.over)
        if not entry.call.is_live or is_gone(record.target):
            return KEYLESS.format("its object") * (record.keyless and _is_from_play(record))
        if isinstance(scope := record.scope, int) and not self._calls.live(scope):
            return ""
        if record.id in self._problems:
            is_missed = not record.is_early or record.id in self._mod.stored_handles()
            return self._problems[record.id] * is_missed
        return None

    def _needs_holder(self, record: SavedCall, of_lost: set[int]) -> bool:
        """Return whether a call ends unless its handle is held, since nothing else would end it."""
        if record.is_early:  # An `after` that is skipped with no edit was made only once.
            return record.method != AFTER or self._is_edited
        return record.id in of_lost if record.method == KEEP else record.method != AFTER

    def _handles(self, entries: Iterable[ComparedCall]) -> set[int]:
        nodes = self._captures.nodes(each.record.id for each in entries if each.record.id)
        return {node["id"] for node in nodes if node[TAG] == "handle"}

    def _prepare_functions(self) -> None:
        """Look again for the objects that were missing, which start-up or a keep may have made."""
        referents, roots, self._relinked = self._referents, self._relinked, None
        for number, reference in enumerate(self._values.references):
            if number < len(referents.objects) and is_gone(referents.objects[number]):
                found = referents.game_objects.resolve(reference, may_be_removed=True)
                referents.objects[number] = found
        self._mod.runtime.prepare_functions(roots, referents, is_edited=self._is_edited)

    def _repeat(self, entry: ComparedCall) -> str | None:
        """Make a saved call, and return None, or else why it is lost."""
        record, call, owner = entry.record, entry.call, self._mod.owner
        assert call is not None
        if (scope := self._scope_of(record)) is None:
            return ""
        target = call.target()
        call.scope, call.is_early, call.born = scope, record.is_early, next_serial()
        try:
            with acting_as(owner):
                if record.method in TIMERS:
                    function = self._mod.runtime.load_function(record.id, None)
                    call.method = self._mod.timers.methods[record.method]
                    call.args, call.keywords = (next(iter(record.args), None), function), {}
                else:
                    call.method = getattr(getattr(type(target), record.method, None), MARK, None)
                    if call.method is None:
                        return "the game no longer has that method."
                    Signature(call.method, record.method, skip=1).bind(call.args, call.keywords)
                is_moved = self._is_edited and record.method in TIMERS
                call.where = defined_at(call.args[-1]) if is_moved else record.where
                call.repeat(target)
        except Exception as error:
            return error.message if isinstance(error, ModError) else f"{summarize(error)}."
        if isinstance(call.handle, Timer) and record.due is not None:
            self._delays.append((record.turn, call.handle, record.due))
        return None

    def _scope_of(self, record: SavedCall) -> Scope | None:
        if isinstance(record.scope, int):
            return self._keep_scope(record.scope)
        if record.mod:  # Only the id of that mod counts, and it may not be running.
            return Scope(record.scope or "play", Owner(record.mod))
        return self._calls.startup if record.scope else self._calls.play


def replace(
    old: ComparedCall, new: ComparedCall, likeness: Likeness, *, is_edited: bool
) -> list[Delay]:
    """Let one call take the place of another, and return the time that its timer has left."""
    call, left = new.call, old.record.due
    assert call is not None
    if old.stays_over:
        call.cancel()
    if old.record.over or not call.is_live:
        return []
    if old.call is not None:
        call.take_over(old.call)
    call.where = call.where or old.record.where
    if likeness is Likeness.SAME_FUNCTION:  # Its captures differ, so start-up knows its time best.
        call.is_early = False
        return []
    is_other_period = call.name == EVERY and old.record.args != new.record.args
    if left is None or new.record.due is None or is_other_period:
        return []
    assert isinstance(call.handle, Timer)
    may_be_sooner = is_edited and likeness is Likeness.MADE_LAST_TIME
    return [(old.record.turn, call.handle, min(left, new.record.due) if may_be_sooner else left)]


def set_delays(delays: list[Delay]) -> None:
    """Set timers in the order in which they were set, which decides among those due at once."""
    for _, timer, seconds in sorted(delays, key=lambda each: each[0]):
        if timer.active:
            timer.set(seconds)


def _is_from_play(record: SavedCall) -> bool:
    return record.scope == "" and not record.late
