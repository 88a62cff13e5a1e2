"""Getting the sandbox ready: whether it is installed, and building its guest when none is kept."""

import contextlib
import importlib.util
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Final

from modhost.bridge.languages import Preparation, Sandbox
from modhost.bridge.runtime import Runtime
from modhost.core.text import shorten
from modhost.sandbox.cache import guest_path

if TYPE_CHECKING:
    from modhost.sandbox.engine import Guest

_guests: Final[dict[Path, "Guest"]] = {}


class PythonSandbox(Sandbox):
    """The `Sandbox` for Python."""

    def missing(self) -> str:
        if getattr(sys, "frozen", False):
            is_shipped = guest_path().exists()
            return "" if is_shipped else "this game was built without the sandbox for Python."
        if all(map(importlib.util.find_spec, ("wasmtime", "componentize_py"))):
            return ""
        return "the sandbox for Python is not installed. Install modhost with the extra 'sandbox'."

    def prepare(self) -> Preparation:
        preparation = Preparation()
        try:
            import wasmtime
        except (ImportError, OSError, RuntimeError) as error:  # It has no library for this machine.
            preparation.finish(f"wasmtime cannot be loaded: {error}. Install it again.")
            return preparation
        path = guest_path()
        try:
            loaded_guest()
            preparation.finish("")
        except wasmtime.WasmtimeError as error:
            if getattr(sys, "frozen", False):
                preparation.finish(f"its sandbox is damaged: {error}. Install the game again.")
            else:
                threading.Thread(target=_build, args=(path, preparation), daemon=True).start()
        return preparation

    def runtime_class(self) -> Callable[..., Runtime]:
        from modhost.sandbox.runtime import SandboxRuntime

        return lambda *arguments: SandboxRuntime(loaded_guest(), *arguments)


def loaded_guest() -> "Guest":
    from modhost.sandbox.engine import Guest

    if (path := guest_path()) not in _guests:
        _guests[path] = Guest(path)
    return _guests[path]


def _build(path: Path, preparation: Preparation) -> None:
    try:
        with contextlib.suppress(Exception):  # Another game may just have finished it.
            loaded_guest()
            preparation.finish("")
            return
        path.unlink(missing_ok=True)
        cause = _run_builder(path, preparation)
        if not cause:
            loaded_guest()
    except Exception as error:
        cause = str(error)
    cure = "Mend that, and run: modhost sandbox build"
    preparation.finish(cause and f"the sandbox could not be built: {shorten(cause, 500)}. {cure}")


def _run_builder(path: Path, preparation: Preparation) -> str:
    """Run the build in a process of its own, and return the last of its errors, if it fails."""
    command = [sys.executable, "-P", "-m", "modhost.sandbox.build", str(path)]
    # A game may have found modhost through a path that it set itself.
    found = [str(Path(__file__).parents[2]), *filter(None, [os.getenv("PYTHONPATH")])]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(found)},
            text=True,
        ) as builder,
    ):
        for line in builder.stdout or ():
            preparation.stage = line.strip()
        if not builder.wait():
            return ""
        errors.seek(0)
        lines = errors.read().decode(errors="replace").strip().splitlines()
        return lines[-1].strip().removesuffix(".") if lines else "its process was ended"
