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

from modhost import ModError, printable
from modhost.host.game import DEFAULT_GAME, make_game
from modhost.testing import lua_tests
from modhost.testing.harness import ModTest

_BENCH: Final = pytest.StashKey[ModTest[Any]]()
_STRAY_THREADS: Final = pytest.StashKey[list[threading.Thread]]()
_OPTIONS: Final = {
    "modhost_mods": "the folder of mods. Default: the nearest folder called mods around a test",
    "modhost_game": "what to call to make a new game, as package.module:factory",
}
_MARKER_KEYS: Final = ("settings", "mods", "seed", "faults", "mod")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("modhost")
    for name, help in _OPTIONS.items():
        group.addoption(f"--{name.replace('_', '-')}", help=help)
        parser.addini(name, help)


def pytest_configure(config: pytest.Config) -> None:
    usage = f"modhost({', '.join(_MARKER_KEYS)}): options for the fixture modhost."
    config.addinivalue_line("markers", usage)


@pytest.fixture
def modhost(request: pytest.FixtureRequest) -> Iterator[ModTest[Any]]:
    """A host on a fresh game, with this test's mod and its dependencies loaded."""
    item = request.node
    options: dict[str, Any] = {}
    with _plainly(), contextlib.ExitStack() as stack:
        for marker in reversed(list(item.iter_markers("modhost"))):
            if marker.args or marker.kwargs.keys() - _MARKER_KEYS:
                raise ModError(f"the marker modhost takes the keywords {', '.join(_MARKER_KEYS)}.")
            settings = {**options.get("settings", {}), **marker.kwargs.get("settings", {})}
            options |= {**marker.kwargs, "settings": settings}
        bench = item.stash[_BENCH] = stack.enter_context(_new_bench(item, **options))
        stack.callback(item.stash.__delitem__, _BENCH)
        yield bench
        item.funcargs.clear()  # Other fixtures' values may be the mod's objects.
        bench.finish()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Judges as part of the test, since a fixture's teardown would count as an error."""
    try:
        yield
    except BaseException:
        if bench := item.stash.get(_BENCH, None):
            item.add_report_section("call", "faults", "\n".join(bench.unexpected_faults()))
            bench.__exit__()  # The traceback holds the mod's objects, so none is a leftover.
        raise
    if (bench := item.stash.get(_BENCH, None)) and not _has_fixture_on_modhost(item):
        with _plainly():
            bench.finish()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    """Python would wait for ever for a thread that a mod has left behind."""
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
    def collect(self) -> Iterator[pytest.Item]:
        try:
            with _new_bench(self) as bench:
                tests = lua_tests.find_tests(bench)
        except ModError as error:
            raise self.CollectError(printable(str(error))) from None
        for name, line in tests.items():
            yield LuaItem.from_parent(self, name=name, line=line)


class LuaItem(pytest.Item):
    def __init__(self, *, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._line = line

    def runtest(self) -> None:
        with _plainly():
            lua_tests.run_test(partial(_new_bench, self), self.name)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name


@contextlib.contextmanager
def _plainly() -> Iterator[None]:
    """A mod's mistake fails the test with its own words, and no traceback of the host's."""
    try:
        yield
    except ModError as error:
        raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None


def _has_fixture_on_modhost(item: Any) -> bool:
    """Such a fixture may need the host in its teardown."""
    definitions = item._fixtureinfo.name2fixturedefs.values()
    return any("modhost" in each.argnames for overrides in definitions for each in overrides)


def _mod_folder(config: pytest.Config, file: Path) -> Path | None:
    if given := config.getoption("modhost_mods"):
        return Path(os.path.normpath(config.invocation_params.dir / given))
    if given := config.getini("modhost_mods"):
        return Path(os.path.normpath(config.rootpath / given))
    return next((folder for folder in file.parents if folder.name == "mods"), None)


@contextlib.contextmanager
def _new_bench(node: pytest.Item | pytest.File, **options: Any) -> Iterator[ModTest[Any]]:
    config = node.config
    folder = _mod_folder(config, node.path) or config.rootpath / "mods"
    bench = ModTest(_new_game(config), folder, node.path, **options)
    try:
        with bench:
            yield bench
    finally:
        config.stash.setdefault(_STRAY_THREADS, []).extend(bench.leftovers.threads)


def _new_game(config: pytest.Config) -> object:
    factory = config.getoption("modhost_game") or config.getini("modhost_game")
    if factory and (here := str(config.invocation_params.dir)) not in sys.path:
        sys.path.append(here)
    return make_game(factory or DEFAULT_GAME, option="the game")
