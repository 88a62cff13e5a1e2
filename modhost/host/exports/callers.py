"""`mod.caller`: which mod has called the export that is running."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Final
from weakref import WeakKeyDictionary

from modhost.core.dispatch.callbacks import Callback
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.ownership.owner import Deferred, Owner, Registration
from modhost.core.ownership.running import this_thread
from modhost.core.scheduling.task import Task

_inline: Final[WeakKeyDictionary[Owner, Owner]] = WeakKeyDictionary()
"""The caller of each mod's innermost export that has not had to wait."""
_waiting: Final[WeakKeyDictionary[Any, Owner]] = WeakKeyDictionary()
"""The caller of the export that each task finishes."""


class CallingMod:
    """The mod that has called an export."""

    __noun__ = "caller"

    id: Final[Exposed[str]]
    """Its id."""

    def __init__(self, caller: Owner, exporter: Owner) -> None:
        self.id = caller.id
        self._caller, self._exporter = caller, exporter

    @expose
    def defer(self, fn: Callable[[], object]) -> Registration:
        """Run `fn` when that mod unloads, or when the result is cancelled.

        It does not run if this mod has unloaded first.
        """
        callback = Callback(fn, "mod.caller.defer", returns=False, owner=self._exporter)

        def run() -> None:
            if not self._exporter.is_stopping:
                callback()
            callback.cancel()
            on_exporter_unload.cancel()

        # It is the caller's own call, so it ends with a keep, and is named if a restart loses it.
        deferred = _CallerCleanup(self._caller, run)
        deferred.hold(pin=True)
        on_exporter_unload = self._exporter.defer(deferred.cancel)
        return deferred


class _CallerCleanup(Deferred):
    __noun__ = "work of the export"


def caller_of(exporter: Owner) -> CallingMod | None:
    task = this_thread.running.task
    caller = _inline.get(exporter)
    if caller is None and task is not None and task.owner is exporter:
        caller = _waiting.get(task)
    return CallingMod(caller, exporter) if caller else None


@contextmanager
def called_by(caller: Owner, exporter: Owner) -> Iterator[None]:
    outer, _inline[exporter] = _inline.get(exporter), caller
    scope = exporter.calls.scope
    if caller.is_mod and not exporter.starter:
        exporter.calls.scope = caller.calls.current_scope
    try:
        yield
    finally:
        exporter.calls.scope = scope
        if outer is None:
            del _inline[exporter]
        else:
            _inline[exporter] = outer


def note_caller(task: Task[Any], caller: Owner) -> None:
    _waiting[task] = caller
