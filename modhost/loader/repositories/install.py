"""Copies a mod into the mod folder, without replacing anything or letting its Python run."""

import filecmp
import itertools
import os
import shutil
from pathlib import Path
from typing import Final

from modhost.bridge.languages import suffixes
from modhost.core.errors import ModError
from modhost.core.fs.atomic import checked_path, delete_stale_drafts, drafting, rename
from modhost.core.fs.filenames import is_junk
from modhost.core.limits import Limits
from modhost.loader.discovery.candidates import InvalidMod, ModSource
from modhost.loader.discovery.mod_reader import is_test, list_files, read_mod
from modhost.loader.packing import build_zip, files_to_pack, holds_python
from modhost.loader.repositories.transaction import roll_back_unfinished

_LOCK_NAME: Final = "modhost-install"
"""Installs into one folder run one at a time, so that two never choose the same name."""
DOWNLOADS: Final = "modhost-download"


def read_for_install(source: Path, limits: Limits) -> ModSource:
    """Return the mod at a path that a player gave, or raise `ModError`."""
    source = Path(os.path.normpath(checked_path(source).absolute()))
    exists = os.path.exists(source)  # noqa: PTH110 - Path.exists raises for a name too long.
    found = read_mod(source, limits) if exists else None
    if found is None:
        cause = "this is not a mod" if exists else "there is no such file"
        if exists and is_test(source.name):
            cause = "a file whose name begins with test_ is a mod's test"
        cure = f"Choose a .zip, {' or '.join(suffixes())} file, or a mod's folder."
        raise ModError(f"{cause}. {cure}", where=str(source))
    if isinstance(found, InvalidMod):
        raise ModError(found.message, where=found.where, mod=found.id)
    return found


def install(found: ModSource, folder: Path, limits: Limits) -> None:
    """Copy a mod that `read_for_install` has returned."""
    source = found.path
    if folder.resolve().is_relative_to(source.resolve()):
        raise ModError("this holds the mod folder itself. Choose one mod.", where=str(source))
    try:
        # The draft has a hidden name, so the watcher never sees half of it.
        with drafting(folder / _LOCK_NAME) as draft:
            if _free_name(source, folder, limits) is not None:
                draft.mkdir()
                staged = stage(found, draft, limits)
                if (target := _free_name(staged, folder, limits)) is not None:
                    rename(staged, target)
    except OSError as error:
        # copytree continues after an error, and lists one for each file.
        is_list = isinstance(error, shutil.Error) and isinstance(error.args[0], list)
        reason = error.args[0][0][2] if is_list else error.strerror or error
        raise ModError(f"it cannot be copied to {folder}: {reason}.", where=str(source)) from None


def delete_unfinished_installs(folder: Path) -> None:
    """Delete what a game that was killed during an install left in the mod folder."""
    roll_back_unfinished(folder)
    delete_stale_drafts(folder / _LOCK_NAME)
    delete_stale_drafts(folder / DOWNLOADS)


def stage(mod: ModSource, folder: Path, limits: Limits) -> Path:
    """Copy a mod into an empty folder, and return the copy: a zip, if it holds any Python."""
    source, is_folder = mod.path, mod.path.is_dir()
    target = folder / source.name
    if holds_python(list_files(source, limits) if is_folder else [source.name]):
        target = folder / f"{source.name if is_folder else source.stem}.zip"
        target.write_bytes(build_zip(files_to_pack(mod, limits)))
    elif is_folder:
        shutil.copytree(source, target, symlinks=True, ignore=lambda _, n: list(filter(is_junk, n)))
    else:
        shutil.copyfile(source, target)
    return target


def _free_name(source: Path, folder: Path, limits: Limits) -> Path | None:
    """Return the path to copy `source` to, or None if the folder has an identical copy."""
    stem, suffix = (source.name, "") if source.is_dir() else (source.stem, source.suffix)
    target, numbers = folder / source.name, itertools.count(1)
    while target.exists() or target.is_symlink():
        if _is_same(source, target, limits):
            return None
        target = folder / f"{stem} ({next(numbers)}){suffix}"
    return target


def _is_same(source: Path, target: Path, limits: Limits) -> bool:
    if source.is_dir() != target.is_dir():
        return False
    if not source.is_dir():
        return filecmp.cmp(source, target, shallow=False)
    names = list_files(source, limits)
    same, _, _ = filecmp.cmpfiles(source, target, names, shallow=False)
    return same == names == list_files(target, limits)
