"""Reads the mods in a folder. It runs none of their code."""

import hashlib
import os
from pathlib import Path
from typing import Final

from modhost.core.errors import ModError
from modhost.core.files import Folder
from modhost.core.limits import Limits
from modhost.core.program import Code
from modhost.loader.source import Language, ModSource, Unreadable

_LANGUAGES: Final[dict[str, Language]] = {".lua": "lua", ".py": "python"}
_ENTRIES: Final = ("main.lua", "main.py", "init.lua", "__init__.py")


def scan(folder: Path, limits: Limits) -> list[ModSource | Unreadable]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [found for path in paths if (found := read(path, limits))]


def read(path: Path, limits: Limits) -> ModSource | Unreadable | None:
    if path.name.startswith((".", "__")) or not path.exists():
        return None
    try:
        if path.is_dir():
            names = [
                (Path(root) / name).relative_to(path).as_posix()
                for root, _, files in os.walk(path)
                for name in files
            ]
            entry = next((name for name in _ENTRIES if name in names), None)
            if not names:
                return None
            if entry is None:
                raise ModError("this folder has no main.lua or main.py.", where=str(path))
            return _source(path, path.name, Folder(path, limits), entry, names)
        if path.suffix in _LANGUAGES:
            return _source(
                path, path.stem, Folder(path.parent, limits, only=path.name), path.name, [path.name]
            )
    except ModError as error:
        return Unreadable(path.stem, path, error, str(error))
    return None


def _source(path: Path, id: str, files: Folder, entry: str, names: list[str]) -> ModSource:
    suffix = Path(entry).suffix
    sources = {name: files.read(name) for name in sorted(names) if name.endswith(suffix)}
    digest = hashlib.sha256(repr(sources).encode()).hexdigest()
    return ModSource(id, "0", path, _LANGUAGES[suffix], Code(entry, sources, files), digest)
