"""Running the functions of a `test_*.lua` file inside their mod's sandbox."""

import inspect
import reprlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Final

from modhost import Callback, ModError, Task, acting_as, expose
from modhost.core.foreign import ForeignFunction
from modhost.host.base import runner_of
from modhost.lua.modules import source_of
from modhost.lua.program import LuaProgram
from modhost.testing.harness import ModTest

_SHOWN: Final = reprlib.Repr()
_SHOWN.maxstring, _SHOWN.maxlist, _SHOWN.maxdict = 2000, 50, 50


class LuaTest:
    """The `t` argument of a Lua test."""

    def __init__(self, test: ModTest[Any], options: dict[str, Any] | None) -> None:
        self._test = test
        self._options = options
        self.wanted_options: dict[str, Any] | None = None

    @expose
    def given(
        self,
        *,
        settings: dict[str, Any] | None = None,
        mods: list[str] | None = None,
        seed: int = 0,
    ) -> None:
        """Restart the test on a fresh game with these options."""
        options = {"settings": settings, "mods": mods or (), "seed": seed}
        if self._options is None:
            self.wanted_options = options
        if options != self._options:
            raise ModError("a test can call t:given only once. Put all options in its first line.")

    @expose
    async def command(self, line: str) -> str:
        """Run a console line to its end, and return its reply."""
        return await runner_of(self._test).command(line)

    @expose
    async def wait(self, seconds: float) -> None:
        """Advance game time."""
        await self._test.clock.wait(seconds)

    @expose
    def set_input(self, name: str, value: Any = None) -> None:
        """Hold one of the game's inputs, such as its keys, at this value from the next tick on."""
        self._test.set_input(name, value)

    @property
    @expose
    def log(self) -> list[str]:
        """The mods' log lines so far."""
        return list(self._test.log)

    @expose
    def expect_fault(self, text: str) -> None:
        """Allow faults that contain `text`. The test fails if there is none."""
        self._test.expect_fault(text)

    @expose
    def equal(self, actual: Any = None, expected: Any = None) -> None:
        """Fail unless the two are equal. Tables are compared by their contents."""
        if not _same(actual, expected):
            raise ModError(f"expected {_show(expected)}, and got {_show(actual)}")

    @expose
    def contains(self, whole: str | list[Any], part: Any) -> None:
        """Fail unless a string contains this text, or a list contains this item."""
        found = str(part) in whole if isinstance(whole, str) else any(_same(x, part) for x in whole)
        if not found:
            raise ModError(f"expected {_show(part)} in {_show(whole)}")


def find_tests(test: ModTest[Any]) -> dict[str, int]:
    """Return each test's name and line, in the file's order."""
    lines = {name: int(fn.where.rpartition(":")[2]) for name, fn in _run_file(test).items()}
    if not lines:
        message = "it has no test. Write each as a global function: function test_NAME(t) ... end"
        raise ModError(message, where=str(test.repository.file))
    return dict(sorted(lines.items(), key=lambda item: item[1]))


def run_test(
    new_test: Callable[..., AbstractContextManager[ModTest[Any]]],
    name: str,
    options: dict[str, Any] | None = None,
) -> None:
    """Run one test, and raise `ModError` if it fails."""
    with new_test(**options or {}) as test:
        tools = LuaTest(test, options)
        failure = test.run(_call, test, name, tools)
        if tools.wanted_options is None:
            if failure:
                raise ModError("\n".join([failure, *test.unexpected_faults()]))
            return test.finish()
    return run_test(new_test, name, tools.wanted_options)


def _run_file(test: ModTest[Any]) -> dict[str, ForeignFunction]:
    run, name = test.mod.instance, test.repository.file_name
    if run is None or not isinstance(run.program, LuaProgram):
        message = f"a Lua test needs a Lua mod's sandbox. Test {test.mod.id} in Python."
        raise ModError(message, where=str(test.repository.file))
    runtime, code = run.program.runtime, run.source.code
    with acting_as(run.owner):
        environment = runtime.call_helper("run", name, source_of(code, name))
        if run.stop_fault is not None:
            raise run.stop_fault.to_error()
        functions: dict[str, ForeignFunction] = runtime.references.table(environment).methods()
    here = f"{code.files.show(name)}:"
    return {n: f for n, f in functions.items() if n.startswith("test") and f.where.startswith(here)}


async def _call(test: ModTest[Any], name: str, tools: LuaTest) -> str:
    """Call a test, and return its failure as text, which holds none of the mod's objects."""
    function = Callback(_run_file(test)[name], name, waits=True, returns=False)
    task = None
    try:
        if inspect.isawaitable(rest := function.invoke(tools)):
            task = Task(rest, function, test.clock)
            await task.join()
    except ModError as error:
        frames = error.trace.splitlines()
        return "\n    ".join([str(error), *(frames if len(frames) > 1 else ())])
    if function.owner.stopped or (task and task.cancelled):
        return f"{function.where}: its mod was stopped, so the test did not reach its end."
    return ""


def _same(a: object, b: object) -> bool:
    """Compare as `==` does, except that true is not 1, as in Lua."""
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def _show(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "nil" if value is None else str(value).lower()
    return _SHOWN.repr(value)
