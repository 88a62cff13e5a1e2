"""Finding what outlives a mod: threads, raw tasks, and objects that others still refer to."""

import asyncio
import gc
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, Final, Self

from modhost.core.exposure.foreign import ForeignFunction
from modhost.core.faults.fault import MOD_MARK, Fault, still_held, summarize
from modhost.core.ownership.owner import Owner
from modhost.core.scheduling.clock import clock_of
from modhost.host.base import state_of
from modhost.host.sync_host import SyncHost

_THREAD_GRACE_SECONDS: Final = 0.2
_POOL_THREADS: Final = ("asyncio_", "AnyIO worker")
_SHOWN_PER_MOD: Final = 5


class LeakDetector:
    """Finds what unloaded mods leave behind. Enter it before the host, to see every instance."""

    def __init__(self, host: SyncHost[Any]) -> None:
        self._host = host
        self._mod_of_module: dict[str, str] = {}
        self._mod_of_file: dict[str, str] = {}
        self._old_threads = set(threading.enumerate())
        self._errors: list[Fault] = []
        host.preloaded.on(self._begin)
        state_of(host).on_started.add(self._note_instance)

    def __enter__(self) -> Self:
        self._excepthook, threading.excepthook = threading.excepthook, self._thread_failed
        return self

    def __exit__(self, *exception: object) -> None:
        threading.excepthook = self._excepthook

    @property
    def threads(self) -> list[threading.Thread]:
        """The running threads that were started after the game's own."""
        new = (each for each in threading.enumerate() if each not in self._old_threads)
        return [each for each in new if not each.name.startswith(_POOL_THREADS)]

    def unload_and_find(self) -> list[Fault]:
        host = self._host
        for record in reversed(list(host.mods.values())):
            if record.state == "loaded":
                host.unload(record.id)
        host.tick()
        host.tick()  # An event stays in its queue for two ticks.
        running = [*self._threads(), *self._tasks()]
        # A thread or task also holds its mod's objects, so only it is reported.
        busy = {fault.mod for fault in running}
        held: dict[str, list[Fault]] = {}
        for fault in sorted(set(self._objects()), key=str):
            if fault.mod not in busy:
                held.setdefault(fault.mod, []).append(fault)
        shown = [fault for faults in held.values() for fault in faults[:_SHOWN_PER_MOD]]
        return [*self._errors, *running, *shown]

    def _begin(self) -> None:
        self._old_threads = set(threading.enumerate())
        self._loop = asyncio.get_running_loop()
        self._loop.set_exception_handler(self._task_failed)

    def _note_instance(self, owner: Owner) -> None:
        id = owner.id
        if instance := self._host.mods[id].instance:
            code = instance.source.code
            self._mod_of_file |= dict.fromkeys(map(code.files.show, code.sources), id)
        for name, module in list(sys.modules.items()):
            if type(module) is ModuleType and vars(module).get(MOD_MARK) == id:
                self._mod_of_module[name.partition(".")[0]] = id

    def _blame(self, places: Iterable[tuple[CodeType, int]], message: str) -> Fault:
        """Return a fault at the last of `places` that is in a mod."""
        mod = where = ""
        for code, line in places:
            if code.co_filename in self._mod_of_file:
                mod, where = self._mod_of_file[code.co_filename], f"{code.co_filename}:{line}"
        return Fault(mod, where, message)

    def _thread_failed(self, failure: threading.ExceptHookArgs) -> None:
        if failure.exc_value is not None and failure.exc_type is not SystemExit:
            self._failed("a thread", failure.exc_value)

    def _task_failed(self, loop: object, context: dict[str, Any]) -> None:
        self._failed("a raw task", context.get("exception") or RuntimeError(context["message"]))

    def _failed(self, what: str, error: BaseException) -> None:
        places = ((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
        message = f"{what} failed, or ran on after unload: {summarize(error)}"
        self._errors.append(self._blame(places, message))

    def _threads(self) -> Iterator[Fault]:
        deadline = time.monotonic() + _THREAD_GRACE_SECONDS
        for thread in self.threads:
            thread.join(max(deadline - time.monotonic(), 0))
            if frame := sys._current_frames().get(thread.ident or 0):
                given = [
                    each.__code__ for each in vars(thread).values() if type(each) is FunctionType
                ]
                places = [(code, code.co_firstlineno) for code in given]
                places += [(f.f_code, line) for f, line in traceback.walk_stack(frame)][::-1]
                cure = "Stop it in mod.defer or destroy."
                yield self._blame(places, f"the thread '{thread.name}' runs after unload. {cure}")

    def _tasks(self) -> Iterator[Fault]:
        message = "an asyncio task runs after unload. Start it with mod.spawn instead."
        for task in asyncio.all_tasks(self._loop):
            fault = self._blame(((f.f_code, f.f_lineno) for f in task.get_stack()), message)
            if fault.mod:
                yield fault

    def _objects(self) -> Iterator[Fault]:
        # Through its globals, one leftover would make all the rest of its mod look like one.
        for each in gc.get_objects():
            if type(each) is dict and MOD_MARK in each and self._unloaded_mod(each.get("__name__")):
                each.clear()
        gc.collect()
        gc.collect()  # What a weak key's entry held is garbage only after the first.
        classes: dict[type, str] = {}
        for each in gc.get_objects():
            kind = type(each)
            if ForeignFunction in kind.__mro__:
                if each.where and clock_of(each.owner) is self._host.clock:
                    yield Fault(each.owner.id, each.where, still_held("this function"))
            elif kind is FunctionType:
                code, name = each.__code__, each.__qualname__
                is_method = name.rpartition(".")[0].rpartition(".")[2] not in ("", "<locals>")
                if (mod := self._unloaded_mod(_module_of(each))) and not is_method:
                    where = f"{code.co_filename}:{code.co_firstlineno}"
                    yield Fault(mod, where, still_held(f"the function {name}"))
            else:
                if kind not in classes:
                    classes[kind] = self._unloaded_mod(_module_of(kind))
                if mod := classes[kind]:
                    yield Fault(mod, "", still_held(f"an object of its class {kind.__qualname__}"))
                elif issubclass(kind, type) and (mod := self._unloaded_mod(_module_of(each))):
                    yield Fault(mod, "", still_held(f"its class {each.__qualname__}"))

    def _unloaded_mod(self, module: object) -> str:
        package = module.partition(".")[0] if isinstance(module, str) else ""
        return "" if package in sys.modules else self._mod_of_module.get(package, "")


def _module_of(definition: object) -> object:
    return getattr(definition, "__module__", None)
