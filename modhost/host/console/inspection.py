"""The console's `inspect`: all that one mod has registered."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Final, TypeAlias

from modhost.content.patches import Entry, Patch
from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.expose import noun_of
from modhost.core.exposure.functions import defined_at
from modhost.core.ownership.calls import Call
from modhost.core.scheduling.sleep import Sleep
from modhost.core.scheduling.task import Task
from modhost.core.text import did_you_mean, format_messages, shorten
from modhost.hooks.controller import HookController
from modhost.host.state import HostState
from modhost.host.timers import SPAWN

Row: TypeAlias = tuple[str, str, str]
"""What something is, its line, and what becomes of it in a save."""

_MOST_LINES: Final = 200
_LOST: Final = "NOT SAVED"


def add_inspect_command(host: HostState) -> None:
    def inspect(id: str) -> str:
        """show all that a mod has registered, and what a save keeps"""
        record = host.mods.get(id)
        if record is None or record.instance is None:
            hint = did_you_mean(id, [each.id for each in host.mods.values() if each.instance])
            raise ModError(f"no loaded mod is called '{shorten(id, 100)}'.{hint}")
        rows = _Inspection(record.instance).rows(host)
        return format_messages(*_lines(rows)) or f"{id} has registered nothing."

    host.commands.add("inspect", inspect, rest=True, fallback=True).is_gameplay = False


def describe_target(target: object) -> str:
    """Name the object or class that a hook is on."""
    if isinstance(target, type):
        return f"every {noun_of(target)}"
    cls = type(target)
    return noun_of(cls) if cls.__str__ is object.__str__ else str(target)


class _Inspection:
    """Describes the calls and the tasks of one running mod."""

    def __init__(self, instance: Any) -> None:
        self._owner, self._places = instance.owner, instance.state.records.places
        self._doomed: set[int] = instance.state.doomed_ids()

    def rows(self, host: HostState) -> Iterator[Row]:
        for call in self._owner.calls.all_live():
            if call.name != SPAWN:  # Its task has a row.
                contents = (e.added_at() for e in call.parts if isinstance(e, Entry | Patch))
                where = self._line(call.where, defined_at(call.function))
                left = _left(getattr(call.handle, "seconds_left", None))
                yield _title(call) + left, next(filter(None, contents), where), self._fate(call)
        for task in host.clock.tasks_of(self._owner):
            yield self._of_task(task, host.clock.now)

    def _of_task(self, task: Task[Any], now: float) -> Row:
        callback: Any = task.callback
        sleeps = (each for each in task.waits_for() if isinstance(each, Sleep))
        left = _left(next((each.alarm.due - now for each in sleeps), None))
        if callback is None:
            return "task" + left, self._line(task.where), _LOST
        fate = self._fate(callback.call) if callback.name == SPAWN else _LOST
        return f"task of {callback.name}{left}", self._line(task.where, callback.where), fate

    def _line(self, *places: str) -> str:
        """Return the first place that is in the mod's own code, or else its entry file."""
        own = filter(None, map(self._places.relative, places))
        return str(self._places.shown(next(own, "")) or self._owner.faults.entry)

    def _fate(self, call: Call) -> str:
        root = call.scope.root
        if call.is_quiet:
            return "transient"
        if call.id in self._doomed or (root.keep and root.keep.id in self._doomed):
            return _LOST
        if call.id:
            return "saved"
        fates = {"keep": "saved by its keep", "start-up": "made again at each start"}
        return fates.get(root.kind, _LOST)


def _title(call: Call) -> str:
    if isinstance(hook := call.handle, HookController):
        names = ", ".join(each.name for each in hook.callbacks)
        return shorten(f"hook {names} on {describe_target(hook.target)}", 80)
    if call.name.startswith("the ") and isinstance(call.handle, Callback):
        return shorten(call.handle.name, 80)
    texts = ", ".join(f'"{each}"' for each in call.args if type(each) is str)
    return shorten(f"{call.name}({texts})" if texts else call.name, 80)


def _left(seconds: float | None) -> str:
    return "" if seconds is None else f", {seconds:.2f} s left"


def _lines(rows: Iterator[Row]) -> Iterator[str]:
    """Yield the rows in columns. Those that are alike, as for each enemy, are counted."""
    counted = [(what + f" x{n}" * (n > 1), *rest) for (what, *rest), n in Counter(rows).items()]
    shown = counted[:_MOST_LINES]
    widths = [max((len(row[column]) for row in shown), default=0) for column in (0, 1)]
    for what, where, fate in shown:
        yield f"{what:{widths[0]}}  {where:{widths[1]}}  {fate}"
    if len(counted) > len(shown):
        yield f"and {len(counted) - len(shown):,} more"
