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
_THEIRS: Final = "from pydantic import BaseModel, TypeAdapter; import anyio, pluggy, lupa.lua54"


def _seconds(statement: str) -> float:
    code = (
        f"import time; began = time.process_time(); {statement}; print(time.process_time() - began)"
    )
    return float(subprocess.check_output([sys.executable, "-c", code]))


def rows() -> Iterator[Row]:
    compileall.compile_dir(Path(modhost.__file__).parent, quiet=1)  # As an installer does.
    ours, theirs = map(
        min, zip(*((_seconds(_OURS), _seconds(_THEIRS)) for _ in range(7)), strict=True)
    )
    yield Row("importing SyncHost", ours, "its libraries", theirs, at_most=2)
