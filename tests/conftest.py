import compileall
import contextlib
import logging
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import modhost
from modhost import SyncHost
from tests.support import Arcade, ModFolder

# A shell ignores Ctrl-C in a background job, and the processes that tests start would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Compile once what hundreds of child processes import, even where none may write bytecode."""
    # For what runs outside any one test, such as a fixture that a module shares.
    home, environment = tempfile.TemporaryDirectory(), pytest.MonkeyPatch()
    environment.setenv("MODHOST_HOME", home.name)
    config.add_cleanup(home.cleanup)
    config.add_cleanup(environment.undo)
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(modhost.__file__).parent, quiet=1)


@pytest.fixture(params=["asyncio", "trio"])
def anyio_backend(request):
    return request.param


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch):
    """No test touches the real per-user folder."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("MODHOST_HOME", str(folder))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")  # So that the system's language is English.
    monkeypatch.delenv("LANGUAGE", raising=False)
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    return folder


@pytest.fixture(scope="session")
def sandbox():
    """Has the guest built, so that no mod waits for it."""
    subprocess.run([sys.executable, "-m", "modhost.cli", "sandbox", "build"], check=True)


@pytest.fixture
def no_sandbox(tmp_path_factory, monkeypatch):
    """Hides the extra `sandbox`, from child processes too."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text("import sys; sys.modules['wasmtime'] = None")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.setitem(sys.modules, "wasmtime", None)


@pytest.fixture(params=[True, "sandboxed"], ids=["full rights", "sandboxed"])
def python(request, sandbox):
    """Each value of a host's `python` with which Python mods run."""
    return request.param


@pytest.fixture
def mods(tmp_path):
    return ModFolder(tmp_path / "mods")


@pytest.fixture
def game():
    return Arcade()


@pytest.fixture
def start(mods, game):
    """Enters a `SyncHost` on `mods`, for the `game` fixture unless it is given another."""
    with contextlib.ExitStack() as hosts:
        yield lambda on=game, **options: hosts.enter_context(SyncHost(on, mods, **options))


@pytest.fixture
def log(caplog):
    """Gives the host's and the mods' log lines so far."""
    caplog.set_level(logging.INFO, logger="modhost")
    return lambda: caplog.messages
