"""Changing several things in the mod folder as one.

A journal lists the renames before the first is made, and its deletion is the moment of the change.
Whoever finds one later undoes them, so a kill at any point leaves the folder as it was.
"""

import contextlib
import itertools
import json
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Final, NamedTuple

from modhost.core.errors import ModError
from modhost.core.fs.atomic import FileInUseError, locked, rename, write_atomically
from modhost.loader.settings.player_settings import FILE_NAME

RETIRED: Final = ".retired"
_WORK: Final = ".modhost-change"
_JOURNAL: Final = "journal.json"


class Change(NamedTuple):
    """What to do to the mod folder."""

    add: Sequence[Path]
    """Files on the same disk, to move in."""
    retire: Mapping[Path, bool]
    """Zips to take out, and whether each must be kept."""
    enable: Sequence[str]
    disable: Sequence[str]
    check: Callable[[], object]
    """Raises `ModError` if the change no longer suits the folder. It is called under the lock."""


def commit(change: Change, folder: Path, edit_settings: Callable[[], object]) -> None:
    """Make the whole change, or raise `ModError` and make none of it."""
    work = folder / _WORK
    try:
        with locked(folder / _WORK[1:]):
            _roll_back(folder)
            change.check()
            try:
                work.mkdir()
                moves = _moves(change, folder)
                if has_settings := (folder / FILE_NAME).exists():
                    shutil.copyfile(folder / FILE_NAME, work / FILE_NAME)
                settings = has_settings if change.enable or change.disable else None
                listed = [[os.path.relpath(path, folder) for path in move] for move in moves]
                write_atomically(work / _JOURNAL, json.dumps([listed, settings]).encode())
                for source, target in moves:
                    target.parent.mkdir(exist_ok=True)
                    rename(source, target)
                edit_settings()
                (work / _JOURNAL).unlink()
            finally:
                _roll_back(folder)
    except OSError as error:
        raise ModError(f"it cannot be changed: {error.strerror}.", where=str(folder)) from None


def roll_back_unfinished(folder: Path) -> None:
    """Undo the change of a process that was killed, unless it is still running."""
    if os.path.lexists(folder / _WORK):
        with contextlib.suppress(FileInUseError, OSError), locked(folder / _WORK[1:], wait=False):
            _roll_back(folder)


def _moves(change: Change, folder: Path) -> list[tuple[Path, Path]]:
    moves: list[tuple[Path, Path]] = []

    def free(path: Path) -> Path:
        names = (path.with_stem(f"{path.stem} ({n})") for n in itertools.count(1))
        taken = {str(target).casefold() for _, target in moves}
        return next(
            each
            for each in itertools.chain([path], names)
            if str(each).casefold() not in taken
            and (each in change.retire or not os.path.lexists(each))
        )

    for path, is_kept in change.retire.items():
        moves.append((path, free(folder / (RETIRED if is_kept else _WORK) / path.name)))
    for path in change.add:
        moves.append((path, free(folder / path.name)))
    return moves


def _roll_back(folder: Path) -> None:
    work = folder / _WORK
    if (journal := work / _JOURNAL).exists():
        try:
            listed, had_settings = json.loads(journal.read_bytes())
            moves = [
                (_inside(folder, source), _inside(folder, target)) for source, target in listed
            ]
        except (ValueError, TypeError):
            return  # Not this program's, so what it holds is left for the player.
        while moves:
            source, target = moves.pop()
            if os.path.lexists(target) and not os.path.lexists(source):
                source.parent.mkdir(parents=True, exist_ok=True)
                rename(target, source)
            # So that a kill in here cannot undo a rename twice, where two have a name in common.
            write_atomically(journal, json.dumps([listed[: len(moves)], had_settings]).encode())
        if had_settings:
            write_atomically(folder / FILE_NAME, (work / FILE_NAME).read_bytes())
        elif had_settings is not None:
            (folder / FILE_NAME).unlink(missing_ok=True)
        journal.unlink()
        with contextlib.suppress(OSError):
            (folder / RETIRED).rmdir()
    shutil.rmtree(work, ignore_errors=True)


def _inside(folder: Path, name: str) -> Path:
    if not (folder / name).parent.resolve().is_relative_to(folder.resolve()):
        raise ValueError("it leaves the folder")
    return folder / name
