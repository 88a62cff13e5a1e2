"""Builds and compiles the guest. It runs as a process of its own, and prints each stage."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Final

from filelock import FileLock

from modhost.sandbox import cache
from modhost.sandbox.engine import compile_guest

_VERSIONS_KEPT: Final = 3
"""Each is about 55 MB, and games with other versions of modhost share the folder."""
_COMPONENTIZE: Final = "import componentize_py; componentize_py.script()"


def build(path: Path) -> None:
    """Write the compiled guest, unless another process has meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(path.parent / "guest.lock"), tempfile.TemporaryDirectory() as folder:
        if path.exists():
            return
        _show("building Python for WebAssembly (step 1 of 2)")
        source = _componentize(Path(folder))
        _show("compiling it for this machine (step 2 of 2)")
        with (partial := path.with_name("guest.partial")).open("wb") as file:
            file.write(compile_guest(source))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        built = sorted(path.parent.glob("guest-*.cwasm"), key=lambda each: each.stat().st_mtime)
        for old in built[:-_VERSIONS_KEPT]:
            with contextlib.suppress(OSError):  # Windows keeps one that a game is using.
                old.unlink()


def _componentize(folder: Path) -> Path:
    for name, data in {"__init__.py": b"", **cache.sources()}.items():
        (file := folder / "app/modhost" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    guest, output = folder / "app/modhost/sandbox/guest", folder / "guest.wasm"
    (guest / "app.py").replace(folder / "app/app.py")
    # componentize-py would take in the packages of the user's environment, so it gets an empty one.
    (folder / "venv/lib/site-packages").mkdir(parents=True)
    options = "-q", "-d", guest / "sandbox.wit", "componentize", "app", "-p", "app", "-o", output
    subprocess.run(
        [sys.executable, "-P", "-c", _COMPONENTIZE, *options],
        cwd=folder,
        env=os.environ | {"VIRTUAL_ENV": str(folder / "venv")},
        stdout=sys.stderr,
        check=True,
    )
    return output


def _show(stage: str) -> None:
    with contextlib.suppress(OSError):  # The game has ended. The next run can use the result.
        os.write(1, f"{stage}\n".encode())


if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]))
    except subprocess.CalledProcessError:  # It has printed the cause.
        sys.exit(1)
    except OSError as error:
        sys.exit(str(error))
