"""Replaces what would reach for the system, so that a mod gets an error and not a trap."""

import builtins
import io
import json
import os
import random
import sys
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from modhost.core.errors import ModError
from modhost.sandbox.guest import api
from modhost.sandbox.guest.link import NotInSandboxError
from modhost.sandbox.guest.views import GuestDict, GuestList, OthersData

_RECURSION_LIMIT = 300
"""Recursion through C, as through `__getattr__`, must reach this before the stack is full."""


class LogStream(io.TextIOBase):
    """Standard output, whose lines go to the log."""

    encoding = "utf-8"
    log: Callable[[str], object] = print
    _unfinished = ""

    def write(self, text: str) -> int:
        *lines, self._unfinished = (self._unfinished + text).split("\n")
        for line in lines:
            self.log(line)
        return len(text)


class NoFilesError(NotInSandboxError, PermissionError):
    """The mod has tried to open a file."""


def _open(file: Any, *args: Any, **keywords: Any) -> NoReturn:
    cure = "Read its own with mod.read, and keep data in mod.storage or mod.persistent."
    raise NoFilesError(f"a sandboxed mod cannot open files. {cure}")


def _sleep(seconds: float) -> NoReturn:
    raise ModError("time.sleep would hold the game up. Wait with 'await mod.wait(seconds)'.")


def _start_thread(thread: threading.Thread) -> NoReturn:
    raise NotInSandboxError("a sandboxed mod cannot start a thread. Start a task with mod.spawn.")


def _input(prompt: str = "") -> NoReturn:
    raise ModError("a sandboxed mod has no terminal. Ask the player with 'await mod.ask(...)'.")


def _view_as_json(encoder: json.JSONEncoder, value: Any) -> Any:
    if isinstance(value, GuestDict | GuestList | OthersData):
        return value.copy()
    raise TypeError(f"Object of type {value.__class__.__name__} is not JSON serializable")


def _exit(status: int) -> NoReturn:
    raise SystemExit(status)


def replace(output: LogStream) -> None:
    """Make the changes, at the end of the build."""
    sys.stdout = sys.stderr = sys.__stdout__ = sys.__stderr__ = output  # type: ignore[assignment,misc]
    sys.stdin = io.StringIO()
    for module in (builtins, io, os):
        vars(module)["open"] = _open
    vars(time)["sleep"], vars(os)["_exit"] = _sleep, _exit
    vars(builtins)["input"] = _input
    threading.Thread.start = _start_thread  # type: ignore[method-assign,assignment]
    json.JSONEncoder.default = _view_as_json  # type: ignore[method-assign,assignment]
    os.environ.clear()
    sys.path.clear()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    warnings.filterwarnings("ignore", "coroutine .* was never awaited")  # The host names those.
    # All randomness comes from the mod's own generator, which is saved and replayed.
    for name in random.__all__:
        if not isinstance(getattr(random, name), type):
            setattr(random, name, getattr(api.random, name))
    os.urandom = random._urandom = api.random.randbytes  # type: ignore[attr-defined]
    seed = random.Random.seed
    random.Random.seed = lambda self, a=None, version=2: seed(  # type: ignore[method-assign]
        self, api.random.getrandbits(64) if a is None else a, version
    )
