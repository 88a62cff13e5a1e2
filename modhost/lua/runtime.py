"""Runs a Lua mod."""

import inspect
import re
import struct
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Final

from modhost.bridge.runtime import TIMER_WORDS, Code, Dumped, Functions, Runtime
from modhost.core.budgets.supervisor import Supervisor
from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.faults.fault import calling_line
from modhost.core.limits import Limits
from modhost.core.ownership.owner import Owner
from modhost.core.scheduling.clock import ambient_clock
from modhost.core.scheduling.task import Task
from modhost.core.state.dump import Dump, Node
from modhost.core.state.randomness import Xoshiro256
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.state.value_codec import ValueCodec
from modhost.core.state.values import ModValues
from modhost.core.values.converters import to_bytes, to_text
from modhost.lua.bridge.references import LuaFunction
from modhost.lua.budget import LuaBudget
from modhost.lua.definitions import LuaDefinitions
from modhost.lua.interpreter import syntax_error
from modhost.lua.modules import source_of
from modhost.lua.state import LuaState, LuaValueCodec, objects_of
from modhost.lua.tracebacks import SourceMap
from modhost.lua.vm import LuaVM
from modhost.ui.widgets import KINDS

if TYPE_CHECKING:
    from modhost.bridge.debugging import Debuggee, Listener

_RANDOM_STATE: Final = struct.Struct("<4Q")
_NOT_ENTERED: Final = -1
_LOCAL_AWAKE: Final = re.compile(rb"^local +(?:function +awake *\(|awake *= *function)", re.M)


class LuaRuntime(Runtime):
    """The `Runtime` of a Lua mod."""

    def __init__(
        self,
        code: Code,
        owner: Owner,
        values: ModValues,
        random: Xoshiro256,
        supervisor: Supervisor,
        on_stop: Callable[[Exception], None],
    ) -> None:
        self.definitions: LuaDefinitions = LuaDefinitions(code, values.functions)
        self._state = LuaState(self.definitions)
        self.vm: Final = LuaVM(
            code, LuaBudget(owner, supervisor, on_stop), self._state.host_functions()
        )
        self._state.vm = self.vm
        self._code = code
        self._random = random
        self._revision = 0
        self._persistent_revision: Hashable = None
        owner.faults.calling_line = self.vm.calling_line

    @staticmethod
    def check(code: Code, name: str, limits: Limits) -> None:
        if problem := syntax_error(source_of(code, name), to_bytes(name), limits):
            raise SourceMap(code).error(problem, b"", code.files.show(name))

    def prepare(self, mod: Any) -> None:
        has_timers = any(map(TIMER_WORDS.search, self._code.sources.values()))
        self.vm.call_helper("prepare", mod, has_timers, " ".join(KINDS))

    def run(self) -> object:
        vm, entry = self.vm, self._code.entry
        source = source_of(self._code, entry)
        environment = vm.call_helper("run", entry, source)
        if environment is None:
            return {}
        if source.count(b"awake") == 1 and (found := _LOCAL_AWAKE.search(source)):
            line = source.count(b"\n", 0, found.start()) + 1
            raise ModError(
                "this awake would never run, since it is local. Remove the word 'local'.",
                where=f"{self._code.files.show(entry)}:{line}",
            )
        return vm.references.table(environment)

    async def evaluate(self, line: str) -> str:
        """Run a console line inside the mod's sandbox, as the mod."""
        callback = Callback(self.vm.helper("evaluate"), "the console", waits=True)
        result = callback.invoke(line)
        if inspect.isawaitable(result):
            result = await Task(result, callback, ambient_clock()).join()
        return result or ""

    def debug(self, listener: "Listener") -> "Debuggee":
        from modhost.lua.debuggee import LuaDebuggee

        return LuaDebuggee(self.vm, self._code, self.definitions, listener)

    def memory_used(self) -> int:
        return self.vm.heap.used

    def note_started(self) -> None:
        self.vm.call_unmetered("note_started")

    def revision(self, functions: Functions) -> Hashable:
        # Every entry into Lua resets this count, so that calls pay nothing for being noticed.
        budget = self.vm.budget
        if budget.instructions != _NOT_ENTERED:
            self._revision += 1
            if budget.call is None:
                budget.instructions = _NOT_ENTERED
            if (state := self.vm.call_unmetered("get_random")) is not None:
                self._random.setstate(_RANDOM_STATE.unpack(state))
        return self._revision

    def dump(self, referents: Referents, functions: Functions) -> Dumped:
        return self._state.dump(referents, functions)

    def load(self, dump: Dump, referents: Referents) -> None:
        self.vm.call_unmetered("set_random", _RANDOM_STATE.pack(*self._random.getstate()))
        self._state.load(dump, referents)

    def load_persistent(self, dump: Dump) -> None:
        self._state.send("load_persistent", dump.roots())

    def dump_persistent(self) -> dict[str, Node] | None:
        before, self._persistent_revision = self._persistent_revision, self.revision({})
        return None if self._persistent_revision == before else self._state.dump_persistent()

    def top_level_names(self) -> dict[str, str]:
        parts = iter(to_text(self.vm.call_unmetered("top_level_names") or b"").split("\0"))
        not_required_yet = {f"{file}:_ENV": "variable" for file in self._code.sources}
        return not_required_yet | dict(zip(parts, parts, strict=False))

    def prepare_functions(
        self, roots: dict[str, Node] | None, referents: Referents, *, is_edited: bool
    ) -> None:
        self.vm.call_helper("prepare_functions", objects_of(referents), is_edited)
        if roots is not None:
            self._state.send("relink", roots)

    def load_function(self, id: int, old: Callable[..., Any] | None) -> Callable[..., Any]:
        result = self.vm.call_helper("load_function", str(id), old) or {}
        if "fn" not in result:
            raise ModError(result.get("problem", "the mod was stopped") + ".")
        return result["fn"]  # type: ignore[no-any-return]

    def top_level_reads(self, function: Callable[..., Any]) -> dict[str, str]:
        if not (isinstance(function, LuaFunction) and self.vm.references.owns(function)):
            return {}
        packed = self.vm.call_unmetered("top_level_reads", function.number) or b""
        parts = iter(packed.decode(errors="replace").split("\0"))
        return dict(zip(parts, parts, strict=False))

    def value_codec(self, function: Callable[..., Any], game_objects: GameObjects) -> ValueCodec:
        if isinstance(function, LuaFunction) and self.vm.references.owns(function):
            return LuaValueCodec(function, game_objects, self._state)
        return ValueCodec(function, game_objects, {})

    def finish_load(self, *, put_back: bool = False) -> None:
        self._revision += 1
        self.vm.call_unmetered("finish_load", put_back)

    def close(self) -> None:
        self.vm.owner.faults.calling_line = calling_line
        self.vm.close()
