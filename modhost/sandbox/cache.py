"""Where the compiled guest is kept, and what it is built from."""

import functools
import hashlib
import importlib.metadata
import os
import platform
import sys
from pathlib import Path
from typing import Final

import platformdirs

_ROOT: Final = Path(__file__).parent.parent
_SOURCES: Final = (
    "core/**/*.py",
    "python/*.py",
    "bridge/*.py",
    "exports/__init__.py",
    "exports/python_tables.py",
    "exports/remote.py",
    "sandbox/__init__.py",
    "sandbox/wire.py",
    "sandbox/guest/*.py",
    "sandbox/guest/*.wit",
)


def sources() -> dict[str, bytes]:
    """Return the files of modhost that the guest may use, by their paths in the package."""
    paths = sorted(path for pattern in _SOURCES for path in _ROOT.glob(pattern))
    return {path.relative_to(_ROOT).as_posix(): path.read_bytes() for path in paths}


def guest_path() -> Path:
    """Return the path of the compiled guest, which may have yet to be built."""
    if getattr(sys, "frozen", False):
        shipped = Path(__file__).parent
        return next(shipped.glob("guest-*.cwasm"), shipped / "guest.cwasm")
    folder = os.getenv("MODHOST_CACHE") or platformdirs.user_cache_dir("modhost", False)
    return Path(folder).absolute() / f"guest-{_version()}.cwasm"


@functools.cache
def _version() -> str:
    tools = map(importlib.metadata.version, ("wasmtime", "componentize-py"))
    settings = Path(__file__).with_name("engine.py").read_bytes()
    parts = (*tools, sys.platform, platform.machine(), settings, sources())
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
