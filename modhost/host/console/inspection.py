"""The console's `inspect`: all that one mod has registered."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Final

from modhost.content.patches import Entry, Patch
from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.expose import noun_of
from modhost.core.exposure.functions import defined_at
from modhost.core.ownership.calls import Call
from modhost.core.ownership.owner import Registration
from modhost.core.scheduling.sleep import Sleep
from modhost.core.scheduling.task import Task
from modhost.core.text import did_you_mean, format_messages, shorten
from modhost.hooks.controller import HookController
from modhost.host.state import HostState
from modhost.host.timers import SPAWN

_MOST_LINES: Final = 200


def add_inspect_command(host: HostState) -> None:
    def inspect(id: str) -> str:
        """show all that a mod has registered, and what a save keeps"""
        record = host.mods.get(id)
        if record is None or record.instance is None:
            loaded = [each.id for each in host.mods.values() if each.instance]
            raise ModError(
                f"no loaded mod is called '{shorten(id, 100)}'.{did_you_mean(id, loaded)}"
            )
        owner = record.instance.owner
        rows = [*map(_of_call, owner.calls.all_live())]
        rows += [_of_task(each, host.clock.now) for each in host.clock.tasks_of(owner)]
        return format_messages(*_lines(rows)) or f"{id} has registered nothing."

    host.commands.add("inspect", inspect, rest=True, fallback=True).is_gameplay = False


def describe_target(target: object) -> str:
    """Name the object or class that a hook is on."""
    if isinstance(target, type):
        return f"every {noun_of(target)}"
    cls = type(target)
    return noun_of(cls) if cls.__str__ is object.__str__ else str(target)


def _lines(rows: list[tuple[str, str, str]]) -> Iterator[str]:
    """Yield the rows in columns. Those that are alike, as for each enemy, are counted."""
    counted = [(what + f" x{n}" * (n > 1), *rest) for (what, *rest), n in Counter(rows).items()]
    shown = counted[:_MOST_LINES]
    widths = [max((len(row[column]) for row in shown), default=0) for column in (0, 1)]
    for what, where, fate in shown:
        yield f"{what:{widths[0]}}  {where:{widths[1]}}  {fate}"
    if len(counted) > len(shown):
        yield f"and {len(counted) - len(shown):,} more"


def _of_call(call: Call) -> tuple[str, str, str]:
    handle = call.handle
    assert handle is not None
    callbacks = [each for each in call.parts if isinstance(each, Callback)]
    contents = (each.added_at() for each in call.parts if isinstance(each, Entry | Patch))
    places = (call.where, *contents, defined_at(call.function) if call.function else "")
    where = next(filter(None, places), call.owner.faults.entry)
    left = _left(getattr(handle, "seconds_left", None))
    return shorten(_title(call, handle, callbacks), 80) + left, where, _fate(call)


def _title(call: Call, handle: Registration, callbacks: list[Callback]) -> str:
    if isinstance(handle, HookController):
        names = ", ".join(each.name for each in handle.callbacks)
        return f"hook {names} on {describe_target(handle.target)}"
    texts = ", ".join(f'"{each}"' for each in call.args if type(each) is str)
    if call.name.startswith("the ") and callbacks:
        return callbacks[0].name
    return f"{call.name}({texts})" if texts else call.name


def _fate(call: Call) -> str:
    kind = call.scope.root.kind
    if call.is_quiet:
        return "transient"
    if call.id:
        return "saved"
    if kind == "keep":
        return "saved by its keep"
    return "made again at each start" if kind == "start-up" else "NOT SAVED"


def _of_task(task: Task[Any], now: float) -> tuple[str, str, str]:
    callback: Any = task.callback
    sleeps = (each for each in task.waits_for() if isinstance(each, Sleep))
    left = _left(next((each.alarm.due - now for each in sleeps), None))
    is_timers = callback is not None and callback.name == SPAWN and callback.call
    fate = _fate(callback.call) if is_timers else "NOT SAVED"
    name = f"task of {callback.name}" if callback else "task"
    return name + left, task.where or (callback.where if callback else ""), fate


def _left(seconds: float | None) -> str:
    return "" if seconds is None else f", {seconds:.2f} s left"
