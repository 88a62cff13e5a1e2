"""The folders that ship with modhost."""

from pathlib import Path
from typing import Final, Literal

_PACKAGE: Final = Path(__file__).parents[1]


def bundled(name: Literal["mods", "sdk"]) -> Path:
    """Return a bundled folder: inside the package in a wheel, or beside it in a checkout."""
    in_wheel = _PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent) / name
