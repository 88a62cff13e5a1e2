"""The tools that a Lua test is given."""

import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Final, NoReturn

from modhost import GAME, Line, ModError, acting_as, expose
from modhost.core.text import shorten
from modhost.core.values.data import without_references
from modhost.host.base import runner_of, state_of
from modhost.host.operations import Reload, Restore, Save
from modhost.testing.harness import ModTest

_SHOWN_LENGTH: Final = 2000


class LuaTest:
    """The `t` argument of a Lua test. `follow` turns its sandbox to the mod's newest run."""

    def __init__(
        self, test: ModTest[Any], options: dict[str, Any] | None, follow: Callable[[], None] | None
    ) -> None:
        self._test, self._follow = test, follow
        self._saved: str | None = None
        self.wants_follower = False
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
            self._begin_again()
        if options != self._options:
            raise ModError("a test can call t:given only once. Put all options in its first line.")

    @expose
    async def command(self, line: str) -> str:
        """Run a console line to its end, and return its reply."""
        reply = await runner_of(self._test).command(line)
        await self._test.clock.wait_idle()  # As the console does before it takes the next line.
        return reply

    @expose
    async def wait(self, seconds: float) -> None:
        """Advance game time."""
        await self._test.clock.wait(seconds)

    @expose
    async def save(self) -> None:
        """Save the game to a file, for `restore`."""
        await self._as_player(self._save)

    @expose
    async def restore(self) -> None:
        """Go back to the last `save`. The test carries on with the mod's new run."""
        self._require_follower()
        if self._saved is None:
            raise ModError("there is nothing to restore. Call t:save() first.")
        await self._as_player(
            lambda: runner_of(self._test).do(Restore(self._saved or "", "the test's save"))
        )

    @expose
    async def restart(self) -> None:
        """Save and restore, as when the player quits and comes back. A loss is a fault.

        An earlier `save` stays.
        """
        self._require_follower()
        earlier = self._saved
        with self._test.failing_on_loss():
            await self.save()
            await self.restore()
        self._saved = earlier

    @expose
    async def reload(self) -> None:
        """Reload the mod. The test carries on with its new run."""
        self._require_follower()
        await self._as_player(lambda: runner_of(self._test).do(Reload(self._test.mod.id)))

    @expose
    async def undo(self) -> None:
        """Step back a line or a menu of a dialogue, with the game as it was."""
        self._require_follower()
        if refusal := await self._as_player(lambda: runner_of(self._test).command("back")):
            raise ModError(refusal)

    @expose
    def set_input(self, name: str, value: Any = None) -> None:
        """Hold one of the game's inputs, such as its keys, at this value from the next tick on."""
        self._test.set_input(name, value)

    @property
    @expose
    def log(self) -> list[str]:
        """The mods' log lines so far."""
        return list(self._test.log)

    @property
    @expose
    def line(self) -> Line | None:
        """The line or menu that the dialogue shows, or none."""
        return run.line if (run := self._test.scripts.current) else None

    @expose
    def expect_fault(self, text: str) -> None:
        """Allow faults that contain `text`. The test fails if there is none."""
        self._test.expect_fault(text)

    @expose
    def equal(self, actual: Any = None, expected: Any = None) -> None:
        """Fail unless the two are equal. Tables are compared by their contents."""
        if not _same(
            actual := without_references(actual), expected := without_references(expected)
        ):
            raise ModError(f"expected {_show(expected)}, and got {_show(actual)}")

    @expose
    def contains(self, whole: Any, part: Any) -> None:
        """Fail unless a string contains this text, or a list contains this item."""
        if not isinstance(whole := without_references(whole) or whole, str | list) and whole != {}:
            raise ModError(f"t:contains needs a string or a list, not {_show(whole)}")
        found = str(part) in whole if isinstance(whole, str) else any(_same(x, part) for x in whole)
        if not found:
            raise ModError(f"expected {_show(part)} in {_show(whole)}")

    async def _save(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            await runner_of(self._test).do(Save(file := Path(folder, "save.json")))
            self._saved = file.read_text("utf-8")

    async def _as_player(self, operation: Callable[[], Awaitable[Any]]) -> Any:
        """Run an operation to its end. For a mod, the host would only queue it."""
        with acting_as(GAME):
            task = self._test.start(operation)
        result = await task.join()
        if self._follow is not None:
            self._follow()
        return result

    def _require_follower(self) -> None:
        if self._follow is None:
            self.wants_follower = True
            self._begin_again()

    def _begin_again(self) -> NoReturn:
        if debugger := state_of(self._test).debugger:
            debugger.controller.expects_error = debugger.controller.editor is not None
        raise ModError("the test begins again, on another game.")


def _same(a: object, b: object) -> bool:
    """Compare as `==` does, except that true is not 1, as in Lua."""
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def _show(value: object) -> str:
    """Return a value in Lua's syntax."""
    if value is None or isinstance(value, bool):
        return "nil" if value is None else str(value).lower()
    if isinstance(value, dict):
        names = {
            k: k if isinstance(k, str) and k.isidentifier() else f"[{_show(k)}]" for k in value
        }
        items = [f"{names[key]} = {_show(item)}" for key, item in value.items()]
    elif isinstance(value, list):
        items = list(map(_show, value))
    else:
        return shorten(repr(value), _SHOWN_LENGTH)
    return shorten(f"{{ {', '.join(items)} }}", _SHOWN_LENGTH) if items else "{}"
