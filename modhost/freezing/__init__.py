"""PyInstaller hooks for what its import scan cannot see. An entry point registers them."""

from pathlib import Path


def hook_dirs() -> list[str]:
    return [str(Path(__file__).parent)]
