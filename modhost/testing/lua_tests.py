"""Running the functions of a `test_*.lua` file inside their mod's sandbox."""

import inspect
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Final

from modhost import Callback, ModError, Owner, Task, acting_as
from modhost.core.exposure.foreign import ForeignFunction
from modhost.core.state.randomness import Xoshiro256, seeded_state
from modhost.core.state.values import ModValues
from modhost.exports.calls import share
from modhost.host.base import state_of
from modhost.lua.modules import source_of
from modhost.lua.runtime import LuaRuntime
from modhost.testing.harness import ModTest
from modhost.testing.lua_tools import LuaTest


class Follower:
    """A sandbox for a test that outlives its mod's restarts.

    It has `mod`, its storage and its globals from whichever run of the tested mod is the newest.
    """

    def __init__(self, test: ModTest[Any]) -> None:
        host, run = state_of(test), test.mod.instance
        assert run is not None
        self._test, self.source = test, run.source
        self.stop_fault = None
        self.owner: Final = Owner(
            run.owner.id,
            on_fault=host.fault_log.record,
            limits=host.limits,
            files=run.owner.files,
            entry=run.owner.faults.entry,
            rank=run.owner.rank,
        )
        host.clock.adopt(self.owner)
        random = Xoshiro256(seeded_state(host.mods.seed, run.owner.id))
        self.runtime: Final = LuaRuntime(
            run.source.code, self.owner, ModValues(), random, host.supervisor, self._stop
        )
        host.debug(run.owner.id, run.source.code, self.runtime)
        self._followed: object = None

    def follow(self) -> None:
        """Turn to the mod's present run, if that is another."""
        run: Any = self._test.mod.instance
        if run is None:
            raise ModError(f"{self.owner.id} did not start again: {self._test.mod.problem}")
        if run.owner is not self._followed:
            self._followed, vm = run.owner, run.runtime.vm
            with acting_as(run.owner):
                inside = share(vm.references.table(vm.call_helper("inside")), run.owner)
            with acting_as(self.owner):
                self.runtime.prepare(run.mod)
                self.runtime.vm.call_helper("follow", inside)

    def close(self) -> None:
        self._followed = None
        self.owner.close()
        self.runtime.close()

    def _stop(self, error: Exception) -> None:
        self.owner.report(error)
        self.owner.stopped = True


def find_tests(test: ModTest[Any]) -> dict[str, int]:
    """Return each test's name and line, in the file's order."""
    lines = {
        name: int(fn.where.rpartition(":")[2])
        for name, fn in _run_file(test, test.mod.instance).items()
    }
    if not lines:
        message = "it has no test. Write each as a global function: function test_NAME(t) ... end"
        raise ModError(message, where=str(test.repository.file))
    return dict(sorted(lines.items(), key=lambda item: item[1]))


def run_test(
    new_test: Callable[..., AbstractContextManager[ModTest[Any]]],
    name: str,
    options: dict[str, Any] | None = None,
    *,
    follows: bool = False,
) -> None:
    """Run one test, and raise `ModError` if it fails."""
    with tempfile.TemporaryDirectory() as folder, new_test(**options or {}) as test:
        test.commands.folder = Path(folder)
        follower = Follower(test) if follows else None
        tools = LuaTest(test, options, follower.follow if follower else None)
        try:
            failure = test.run(_call, test, name, tools, follower)
        finally:
            if follower is not None:
                test.run(follower.close)
        if tools.wanted_options is None and not tools.wants_follower:
            if failure:
                raise ModError("\n".join([failure, *test.unexpected_faults()]))
            return test.finish()
    return run_test(
        new_test, name, tools.wanted_options or options, follows=follows or tools.wants_follower
    )


def _run_file(test: ModTest[Any], run: Any) -> dict[str, ForeignFunction]:
    name = test.repository.file_name
    if run is None or not isinstance(run.runtime, LuaRuntime):
        message = f"a Lua test needs a Lua mod's sandbox. Test {test.mod.id} in Python."
        raise ModError(message, where=str(test.repository.file))
    vm, code = run.runtime.vm, run.source.code
    with acting_as(run.owner):
        environment = vm.call_helper("run", name, source_of(code, name))
        if run.stop_fault is not None:
            raise run.stop_fault.to_error()
        functions: dict[str, ForeignFunction] = vm.references.table(environment).methods()
    here = f"{code.files.show(name)}:"
    return {n: f for n, f in functions.items() if n.startswith("test") and f.where.startswith(here)}


async def _call(test: ModTest[Any], name: str, tools: LuaTest, follower: Follower | None) -> str:
    """Call a test, and return its failure as text, which holds none of the mod's objects."""
    if follower is not None:
        follower.follow()
    function = Callback(
        _run_file(test, follower or test.mod.instance)[name], name, waits=True, returns=False
    )
    task = None
    try:
        if inspect.isawaitable(rest := function.invoke(tools)):
            task = Task(rest, function, test.clock)
            await task.join()
    except ModError as error:
        frames = error.trace.splitlines()
        return "\n    ".join([str(error), *(frames if len(frames) > 1 else ())])
    if function.owner.stopped or (task and task.cancelled):
        cure = "To restart it, use t:reload(), t:restore() or t:restart()."
        return f"{function.where}: its mod was stopped, so the test did not reach its end. {cure}"
    return ""
