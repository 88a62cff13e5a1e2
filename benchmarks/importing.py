"""Importing the host, compared with importing the libraries that it stands on."""

import compileall
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Final

import modhost
from benchmarks.harness import Row

_OURS: Final = "from modhost import SyncHost"
_YARDSTICK: Final = "from pydantic import BaseModel, TypeAdapter; import anyio, pluggy, lupa.lua54"
"""A fixed bar, which does not rise when the host comes to import more."""


def _seconds(statement: str) -> float:
    code = (
        f"import time; began = time.process_time(); {statement}; print(time.process_time() - began)"
    )
    return float(subprocess.check_output([sys.executable, "-c", code]))


def _other_modules() -> list[str]:
    """Return the modules that importing the host loads, except its own."""
    code = (
        f"import sys; before = set(sys.modules); {_OURS}; "
        "print(*(name for name in sys.modules if name not in before))"
    )
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    return [name for name in names if name.partition(".")[0] != "modhost"]


def rows() -> Iterator[Row]:
    compileall.compile_dir(Path(modhost.__file__).parent, quiet=1)  # As an installer does.
    statements = _OURS, f"[*map(__import__, {_other_modules()})]", _YARDSTICK
    rounds = [[_seconds(statement) for statement in statements] for _ in range(7)]
    ours, same, yardstick = map(min, zip(*rounds, strict=True))
    work = "importing SyncHost"
    yield Row(work, ours, "the other modules it loads", same, at_most=2)
    yield Row(work, ours, "limit: four libraries", yardstick, at_most=2)
