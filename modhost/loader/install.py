"""Copies a mod into the mod folder, beside whatever is there."""

import filecmp
import itertools
import os
import shutil
import tempfile
from pathlib import Path

from modhost.core.disk import checked_path
from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.loader import discovery
from modhost.loader.names import is_litter
from modhost.loader.source import Unreadable


def install(source: Path, folder: Path, limits: Limits) -> str:
    """Gives the mod's id. What is no readable mod is refused before anything is written."""
    source = Path(os.path.normpath(checked_path(source).absolute()))
    is_there = os.path.exists(source)  # noqa: PTH110 - Path.exists raises for a name too long.
    found = discovery.read(source, limits) if is_there else None
    if found is None:
        cause = "this is no mod" if is_there else "there is no such file"
        raise ModError(
            f"{cause}. Give a .zip, .lua or .py file, or a mod's folder.", where=str(source)
        )
    if isinstance(found, Unreadable):
        raise ModError(found.message, where=found.where, mod=found.id)
    if folder.resolve().is_relative_to(source.resolve()):
        raise ModError("this holds the mod folder itself. Give one mod.", where=str(source))
    stem, suffix = (source.name, "") if source.is_dir() else (source.stem, source.suffix)
    try:
        for number in itertools.count():
            target = folder / (f"{stem} ({number}){suffix}" if number else source.name)
            if not (target.exists() or target.is_symlink()):
                _copy(source, target)
            elif not _is_same(source, target, limits):
                continue
            break
    except OSError as error:
        problem = f"it cannot be copied to {folder}: {error.strerror or error}."
        raise ModError(problem, where=str(source)) from None
    return found.id


def _copy(source: Path, target: Path) -> None:
    """Under a hidden name first, so that the watcher never sees half of it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".install") as scratch:
        draft = Path(scratch) / target.name
        if source.is_dir():
            shutil.copytree(source, draft, symlinks=True, ignore=_litter)
        else:
            shutil.copyfile(source, draft)
        draft.rename(target)


def _litter(folder: str, names: list[str]) -> list[str]:
    return list(filter(is_litter, names))


def _is_same(source: Path, target: Path, limits: Limits) -> bool:
    if source.is_dir() != target.is_dir():
        return False
    if not source.is_dir():
        return filecmp.cmp(source, target, shallow=False)
    names = discovery.list_files(source, limits)
    same, _, _ = filecmp.cmpfiles(source, target, names, shallow=False)
    return same == names == discovery.list_files(target, limits)
