"""`mod.caller`: which mod has called the export that is running."""

import os
from collections.abc import Callable
from typing import Any, Final
from weakref import WeakKeyDictionary

from modhost.core.dispatch.callbacks import Callback
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.fs.files import Files, Resource
from modhost.core.ownership.owner import Deferred, Owner, Registration
from modhost.core.ownership.resources import ResourcePath
from modhost.core.ownership.running import this_thread
from modhost.core.scheduling.task import Task

_inline: Final[dict[Owner, Owner]] = {}
"""The caller of each mod's innermost export that has not had to wait."""
_waiting: Final[WeakKeyDictionary[Any, Owner]] = WeakKeyDictionary()
"""The caller of the export that each task finishes."""


class CallingMod:
    """The mod that has called an export."""

    __noun__ = "caller"

    id: Final[Exposed[str]]
    """Its id."""

    def __init__(self, caller: Owner, exporter: Owner, files: Files) -> None:
        self.id = caller.id
        self._caller, self._exporter, self._files = caller, exporter, files

    @expose
    def file(self, path: ResourcePath) -> Resource:
        """Return one of that mod's files, to pass wherever a path is taken. It can be stored."""
        return path if isinstance(path, Resource) else self._files.find(os.fspath(path))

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
        on_exporter_unload = self._exporter.defer(deferred.cancel)
        deferred.hold(pin=True)
        return deferred


class _CallerCleanup(Deferred):
    __noun__ = "work of the export"


def caller_of(exporter: Owner, files_of: Callable[[str], Files]) -> CallingMod | None:
    task = this_thread.running.task
    caller = _inline.get(exporter)
    if caller is None and task is not None and task.owner is exporter:
        caller = _waiting.get(task)
    return CallingMod(caller, exporter, files_of(caller.id)) if caller else None


def call_as_export(export: Callback, caller: Owner, *args: Any) -> Any:
    """Run a function in its caller's scope, so that what it registers ends with that."""
    exporter = export.owner
    calls, outer = exporter.calls, _inline.get(exporter)
    scope, _inline[exporter] = calls.scope, caller
    if caller.is_mod and caller.id != exporter.id and not calls.starter:
        calls.scope = caller.calls.current_scope
    try:
        return export.invoke(*args)
    finally:
        calls.scope = scope
        if outer is None:
            del _inline[exporter]
        else:
            _inline[exporter] = outer


def note_caller(task: Task[Any], caller: Owner) -> None:
    _waiting[task] = caller
