"""The pytest plugin: the fixture and the marker `modhost`, and `test_*.lua` files."""

import contextlib
import os
import sys
import threading
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Final

import pytest

from modhost import ModError
from modhost.core.faults.log_capture import capture_log
from modhost.core.text import format_messages
from modhost.host.game import DEFAULT_GAME, make_game
from modhost.testing import lua_tests
from modhost.testing.harness import ModTest

_MOD_TEST: Final = pytest.StashKey[ModTest[Any]]()
_STRAY_THREADS: Final = pytest.StashKey[list[threading.Thread]]()
_DEBUGGER: Final = pytest.StashKey[Any]()
_OPTIONS: Final = {
    "modhost_mods": "the mod folder. Default: the nearest folder called mods around a test",
    "modhost_game": "the callable that creates the game, as package.module:factory",
}
_MARKER_KEYS: Final = ("settings", "mods", "seed", "faults", "mod")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("modhost")
    for name, help in _OPTIONS.items():
        group.addoption(f"--{name.replace('_', '-')}", help=help)
        parser.addini(name, help)
    group.addoption("--modhost-sandbox", action="store_true", help="sandbox every Python mod")
    group.addoption("--modhost-debug", type=int, metavar="PORT", help="wait for an editor here")


def pytest_configure(config: pytest.Config) -> None:
    usage = f"modhost({', '.join(_MARKER_KEYS)}): options for the fixture modhost."
    config.addinivalue_line("markers", usage)


def pytest_collection_finish(session: pytest.Session) -> None:
    """Wait for the editor. Collecting has run each Lua file once, which is not worth a stop."""
    config = session.config
    if (port := config.getoption("modhost_debug")) is not None and session.items:
        from modhost.debug.debugger import Debugger

        say = partial(print, flush=True)
        with capture_log("modhost", lambda record: say(record.getMessage())):
            debugger = config.stash[_DEBUGGER] = Debugger(port)
        config.add_cleanup(debugger.close)
        debugger.wait_for_editor(say)


@pytest.fixture
def modhost(request: pytest.FixtureRequest) -> Iterator[ModTest[Any]]:
    """Return a host on a fresh game, with this test's mod and its dependencies loaded."""
    item = request.node
    options: dict[str, Any] = {}
    with _fail_without_traceback(), contextlib.ExitStack() as stack:
        for marker in reversed(list(item.iter_markers("modhost"))):
            if marker.args or marker.kwargs.keys() - _MARKER_KEYS:
                raise ModError(f"the marker modhost takes the keywords {', '.join(_MARKER_KEYS)}.")
            settings = {**options.get("settings", {}), **marker.kwargs.get("settings", {})}
            options |= {**marker.kwargs, "settings": settings}
        test = item.stash[_MOD_TEST] = stack.enter_context(_new_mod_test(item, **options))
        stack.callback(item.stash.__delitem__, _MOD_TEST)
        yield test
        item.funcargs.clear()  # Other fixtures' values may be the mod's objects.
        test.finish()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Check for faults as part of the test. In a fixture's teardown they would count as errors."""
    try:
        yield
    except BaseException:
        if test := item.stash.get(_MOD_TEST, None):
            item.add_report_section("call", "faults", "\n".join(test.unexpected_faults()))
            test.__exit__()  # The traceback holds the mod's objects, so none is a leftover.
        raise
    if (test := item.stash.get(_MOD_TEST, None)) and not _has_dependent_fixture(item):
        with _fail_without_traceback():
            test.finish()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    """Exit at once if a mod has left a thread running, which Python would wait for forever."""
    status = yield
    if any(each.is_alive() and not each.daemon for each in config.stash.get(_STRAY_THREADS, [])):
        sys.stdout.flush()
        os._exit(status)
    return status


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix == ".lua" and file_path.name.startswith("test_"):
        folder = _mod_folder(parent.config, file_path)
        if folder is not None and file_path.is_relative_to(folder):
            return LuaFile.from_parent(parent, path=file_path)
    return None


class LuaFile(pytest.File):
    """A `test_*.lua` file."""

    def collect(self) -> Iterator[pytest.Item]:
        try:
            with _new_mod_test(self) as test:
                tests = lua_tests.find_tests(test)
        except ModError as error:
            raise self.CollectError(format_messages(str(error))) from None
        for name, line in tests.items():
            yield LuaItem.from_parent(self, name=name, line=line)


class LuaItem(pytest.Item):
    """One test function of a Lua file."""

    def __init__(self, *, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._line = line

    def runtest(self) -> None:
        with _fail_without_traceback():
            lua_tests.run_test(partial(_new_mod_test, self), self.name)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name


@contextlib.contextmanager
def _fail_without_traceback() -> Iterator[None]:
    """Fail the test with a `ModError`'s message, and without the host's traceback."""
    try:
        yield
    except ModError as error:
        raise pytest.fail.Exception(format_messages(str(error)), pytrace=False) from None


def _has_dependent_fixture(item: Any) -> bool:
    """Return whether another fixture uses `modhost`, and so may need the host in its teardown."""
    definitions = item._fixtureinfo.name2fixturedefs.values()
    return any("modhost" in each.argnames for overrides in definitions for each in overrides)


def _mod_folder(config: pytest.Config, file: Path) -> Path | None:
    if given := config.getoption("modhost_mods"):
        return Path(os.path.normpath(config.invocation_params.dir / given))
    if given := config.getini("modhost_mods"):
        return Path(os.path.normpath(config.rootpath / given))
    return next((folder for folder in file.parents if folder.name == "mods"), None)


@contextlib.contextmanager
def _new_mod_test(node: pytest.Item | pytest.File, **options: Any) -> Iterator[ModTest[Any]]:
    config = node.config
    folder = _mod_folder(config, node.path) or config.rootpath / "mods"
    debugger = config.stash.get(_DEBUGGER, None)
    options |= {"debug": debugger, "sandbox": config.getoption("modhost_sandbox")}
    test = ModTest(_new_game(config), folder, node.path, **options)
    try:
        with test:
            yield test
    finally:
        config.stash.setdefault(_STRAY_THREADS, []).extend(test.leak_detector.threads)


def _new_game(config: pytest.Config) -> object:
    factory = config.getoption("modhost_game") or config.getini("modhost_game")
    if factory and (here := str(config.invocation_params.dir)) not in sys.path:
        sys.path.append(here)
    return make_game(factory or DEFAULT_GAME, option="the game")
