"""Describing a running mod's calls for a save."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Final
from weakref import WeakKeyDictionary

from modhost.bridge.runtime import Functions, Runtime
from modhost.core.exposure.functions import code_of, defined_at
from modhost.core.ownership.calls import Call, Scope, is_gone, is_literal
from modhost.core.ownership.owner import Owner
from modhost.core.scheduling.task import Task
from modhost.core.state.referents import GameObjects
from modhost.host.persistence.matching import function_key
from modhost.host.persistence.places import Places
from modhost.host.persistence.saved_calls import TASK, SavedCall
from modhost.host.timers import EVERY, SPAWN, TIMERS, Keep, Timer, Timers
from modhost.scripts.handlers import ActionHandler


class CallRecords:
    """Decides which of one mod's calls a save holds, and makes their records."""

    def __init__(
        self, owner: Owner, runtime: Runtime, places: Places, game_objects: GameObjects
    ) -> None:
        self._owner, self._runtime, self._game_objects = owner, runtime, game_objects
        self.places: Final = places
        self.of_failed_keeps: Final = WeakKeyDictionary[Call, list[SavedCall]]()
        """The records of what each keep had registered before its function raised."""
        self.stored: Final[set[int]] = set()
        """The ids of the calls whose handles have been seen in a dump."""

    def saved(self) -> list[Call]:
        """Return the live calls that have an id, but for those that another mod's keep has."""
        calls = [call for id, call in self._owner.calls.by_id.items() if call.id == id]
        return [
            call
            for call in calls
            if call.is_live and not is_gone(call.target())
            if not (call.is_early and call.scope.root.keep and not self._is_own(call.scope))
        ]

    def functions(self, calls: Iterable[Call]) -> Functions:
        """Return the functions to dump. Start-up makes its own `every` again, captures and all."""
        return {
            call.id: call.function
            for call in calls
            if isinstance(call.handle, Timer) and call.function and not call.handle.has_fired
            if call.name != EVERY
            or not (call.is_early and call.scope is self._owner.calls.startup)
            or call.id in self.stored
        }

    def of_saved(self) -> dict[Call, SavedCall]:
        """Describe the saved calls, and those that have ended but will be made again."""
        calls = self.saved()
        for scope in self._keeps(calls):
            ended = self._ended(scope)
            names = {each.name for each in ended}
            others = (each for each in scope.members.values() if each.is_live and each.is_early)
            calls += [*ended, *(e for e in others if e.id or e.name in names)]
        calls += (each for each in self._ended(self._owner.calls.startup) if each.id)
        return {call: self.record(call) for call in calls if not call.is_quiet}

    def of_unsaved(self, tasks: Iterable[Task[Any]]) -> dict[Any, SavedCall]:
        """Describe the calls from play that are saved only to be named if lost, and their likes."""
        calls = [each for each in self._owner.calls.all_live() if not (each.id or each.is_quiet)]
        calls = [each for each in calls if not is_gone(each.target())]
        from_play = (e for e in calls if e.scope.root.kind == "play" and e.name != SPAWN)
        records: dict[Any, SavedCall] = {call: self.record(call) for call in from_play}
        records |= {task: record for task in tasks if (record := self._of_task(task))}
        records |= dict(self._of_libraries())
        keys = set(map(function_key, records.values()))
        if keys:
            ended = (each for each in self._ended(self._owner.calls.startup) if not each.id)
            early = {e: self.record(e) for e in (*calls, *ended) if e.is_early and not e.is_quiet}
            records |= {call: each for call, each in early.items() if function_key(each) in keys}
        return records

    def to_data(self, records: dict[Any, SavedCall]) -> list[dict[str, Any]]:
        """Return the records in the order of their calls, with their turns counted from 1."""
        listed = [records[each] for each in sorted(records, key=lambda e: getattr(e, "order", 0))]
        listed += (r for call, own in self.of_failed_keeps.items() if call in records for r in own)
        turns = {turn: n for n, turn in enumerate(sorted({0, *(each.turn for each in listed)}))}
        return [e.to_data() | ({"turn": turns[e.turn]} if e.turn else {}) for e in listed]

    def record(self, call: Call) -> SavedCall:
        root, handle, target = call.scope.root, call.handle, call.target()
        is_own = call.owner is self._owner
        record = SavedCall(late=root.kind != "play" and not call.is_early, over=not call.is_live)
        record.scope = self.scope_of(root)
        if other := {root.owner.id, call.owner.id} - {self._owner.id}:
            record.mod = other.pop()
        if is_own:
            record.where = self.places.relative(call.where or defined_at(call.function))
            self._set_function(record, call.function)
        if isinstance(handle, Timer) and handle.alarm is not None:
            record.over |= handle.has_fired
            if not record.over:
                record.due, record.turn = handle.alarm.due, handle.alarm.serial + 1
        if not (is_own and call.id):
            strings = ", ".join(f'"{each[:60]}"' for each in call.args if type(each) is str)
            record.title = f"{call.name}({strings})" if strings else call.name
            record.title = TASK if call.name == SPAWN else record.title
            record.details = self._details(call, target)
            return record
        record.id, record.method, record.keywords = call.id, call.name, dict(call.keywords)
        record.args = list(call.args[:1] if call.name in TIMERS else call.args)
        if not isinstance(target, Timers):
            record.target, record.keyless = target, self._game_objects.key_of(target) is None
        return record

    def scope_of(self, root: Scope) -> Any:
        if root.keep is not None:
            return root.keep.id if self._is_own(root) else ""
        return "start-up" if root.kind == "start-up" else ""

    def note_reads(self, records: Iterable[SavedCall], functions: Functions) -> None:
        """Add to the record of each timer from play what it shares with the top level."""
        known: dict[object, dict[str, str]] = {}
        for record in records:
            if record.id in functions and not record.is_early:
                if (place := (record.file, record.index)) not in known:
                    known[place] = self.reads(functions[record.id])
                record.reads = dict(known[place])

    def reads(self, function: Callable[..., Any]) -> dict[str, str]:
        outlines = self._runtime.top_level_reads(function).items()
        return {name: _hash(outline) for name, outline in outlines}

    def _of_libraries(self) -> Iterator[tuple[Call, SavedCall]]:
        """Describe the calls from play by which other mods have registered this one's functions."""
        for call in self._owner.calls.play.members.values():
            is_lent = (
                call.owner is not self._owner
                and getattr(call.function, "owner", None) is self._owner
            )
            if is_lent and call.is_live and call.scope.root.kind == "play" and not call.is_quiet:
                where = self.places.relative(getattr(call.function, "where", ""))
                yield call, SavedCall(title=f"{call.owner.id}'s {call.name}", where=where)

    def _is_own(self, scope: Scope) -> bool:
        return scope.root.owner is self._owner

    def _keeps(self, calls: list[Call]) -> list[Scope]:
        scopes = (call.handle.scope for call in calls if isinstance(call.handle, Keep))
        return [each for each in scopes if each is not None and each.root is each]

    def _ended(self, scope: Scope) -> list[Call]:
        ended = (each for each in scope.ended if each.is_early and not each.is_live)
        return [each for each in ended if not is_gone(each.target())]

    def _set_function(self, record: SavedCall, function: object) -> None:
        if definition := self._runtime.definitions.of(code_of(function)):
            record.file, record.index = definition.file, definition.index

    def _details(self, call: Call, target: object) -> str:
        """Return a hash of what tells apart the calls of one function that no save holds."""
        values = filter(is_literal, (*call.args, *call.keywords.values()))
        literals = [getattr(e, "name", "") if isinstance(e, os.PathLike) else e for e in values]
        is_object = self._game_objects.includes(target)
        return _hash(ascii((is_object and self._game_objects.key_of(target), literals)))

    def _of_task(self, task: Task[Any]) -> SavedCall | None:
        callback: Any = task.callback
        if not (callback and callback.where) or isinstance(callback, ActionHandler):
            return None
        if callback.is_rerun or (callback.call and callback.call.is_quiet):
            return None
        record = SavedCall(title=TASK, where=self.places.relative(callback.where))
        self._set_function(record, callback.function)
        return record


def _hash(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
