"""Runs a Lua mod, and keeps its storage and random state in step with the host's."""

import inspect
import re
import struct
from collections.abc import Callable
from typing import Any, Final

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.faults import calling_line
from modhost.core.limits import Limits
from modhost.core.owner import Owner
from modhost.core.program import Code, ModState
from modhost.core.scheduling.task import Task
from modhost.core.values.converters import key_order, to_bytes
from modhost.lua.bridge.serialization import LuaDecoder
from modhost.lua.interpreter import syntax_error
from modhost.lua.modules import source_of
from modhost.lua.runtime import Runtime
from modhost.lua.tracebacks import SourceMap

_RANDOM_STATE: Final = struct.Struct("<4Q")
_ERRORS_SHOWN: Final = 20
_LOCAL_AWAKE: Final = re.compile(rb"^local +(?:function +awake *\(|awake *= *function)", re.M)


class LuaProgram:
    """The `Program` of a Lua mod."""

    def __init__(
        self, code: Code, owner: Owner, mod_state: ModState, on_stop: Callable[[Exception], None]
    ) -> None:
        self.runtime: Final = Runtime(code, owner, on_stop)
        self._code = code
        self._mod_state = mod_state
        self._has_storage = False
        owner.calling_line = self.runtime.calling_line

    @staticmethod
    def check(code: Code, name: str, limits: Limits) -> None:
        if problem := syntax_error(source_of(code, name), to_bytes(name), limits):
            raise SourceMap(code).error(problem, b"", code.files.show(name))

    def run(self, mod: Any) -> object:
        runtime, entry = self.runtime, self._code.entry
        runtime.call_helper("prepare", mod)
        self.refresh()
        source = source_of(self._code, entry)
        environment = runtime.call_helper("run", entry, source)
        if environment is None:
            return {}
        if source.count(b"awake") == 1 and (found := _LOCAL_AWAKE.search(source)):
            line = source.count(b"\n", 0, found.start()) + 1
            raise ModError(
                "this awake would never run, since it is local. Remove the word 'local'.",
                where=f"{self._code.files.show(entry)}:{line}",
            )
        return runtime.references.table(environment)

    async def evaluate(self, code: str) -> str:
        """Run a console line inside the mod's sandbox, as the mod."""
        callback = Callback(self.runtime.helper("evaluate"), "the console", waits=True)
        result = callback.invoke(code)
        if inspect.isawaitable(result):
            result = await Task(result, callback, self.runtime.budget.clock).join()
        return result or ""

    def refresh(self) -> None:
        runtime = self.runtime
        if runtime.heap.has_room(_RANDOM_STATE.size):
            runtime.exports["set_random"](_RANDOM_STATE.pack(*self._mod_state.random.getstate()))
            runtime.call_helper("write_storage", self._mod_state.storage)
            self._has_storage = runtime.budget.error is None

    def flush(self) -> list[ModError]:
        """Update the `ModState`. This runs none of the mod's code, so it works after a stop."""
        runtime = self.runtime
        if not (self._has_storage and runtime.exports):
            return []
        with runtime.heap.unlimited():
            self._mod_state.random.setstate(_RANDOM_STATE.unpack(runtime.exports["get_random"]()))
            data = runtime.exports["read_storage"]()
        if data is False:
            what = "mod.storage takes too long to read, so its previous contents are kept"
            return [runtime.owner.limits.exceeded("tick_seconds", what)]
        if data is None:
            return [ModError("mod.storage must stay a table. Its previous contents are kept.")]
        pieces = LuaDecoder(runtime.marshaller.handles, runtime.references, data).take()
        kept = (_only_item(piece[0]) for piece in pieces if len(piece) == 1)
        self._mod_state.storage = dict(sorted(kept, key=lambda item: key_order(item[0])))
        refused = sorted(piece for piece in pieces if len(piece) == 2)[:_ERRORS_SHOWN]
        return [ModError(f"mod.storage[{key!r}] cannot be stored: {why}") for key, why in refused]

    def close(self) -> None:
        self.runtime.owner.calling_line = calling_line
        self.runtime.close()


def _only_item(table: dict[Any, Any] | list[Any]) -> tuple[Any, Any]:
    return (1, table[0]) if isinstance(table, list) else table.popitem()
