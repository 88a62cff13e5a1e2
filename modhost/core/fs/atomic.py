"""Writing the player's files, which another game may be writing too.

A file is in use while a process holds the system's lock on a hidden file beside it. The system
releases that lock when the process ends, however it ends.
"""

import contextlib
import functools
import glob
import os
import secrets
import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Final, TypeVar

from modhost.core.errors import ModError

T = TypeVar("T")

_RETRY_SECONDS: Final = (0.01, 0.05, 0.2, 0.5)
_LOCK_TIMEOUT_SECONDS: Final = 10.0
_LOCK_POLL_SECONDS: Final = 0.005
_LOCK_FLAGS: Final = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)


class FileInUseError(ModError):
    """Another running game has locked the file."""


def user_folder() -> Path:
    """Return the folder for trust, the last run and persistent data. MODHOST_HOME overrides it."""
    import platformdirs

    return checked_path(os.getenv("MODHOST_HOME") or platformdirs.user_data_dir("modhost", False))


def checked_path(path: str | os.PathLike[str]) -> Path:
    """Return the path that a player typed, with `~` expanded. Refuse an impossible name."""
    with contextlib.suppress(UnicodeError):
        if b"\0" not in os.fsencode(path):
            # Path.expanduser raises for an unknown user.
            return Path(os.path.expanduser(path))  # noqa: PTH111
    raise ModError("no file can have this name. Choose another.", where=os.fspath(path))


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file. A kill or a full disk at any moment leaves the old file or the new one."""
    with rewriting(path) as write:
        write(data)


def rename(source: Path, target: Path) -> None:
    """Rename a file or a folder of the player's, to a name that is free."""
    _retrying(lambda: source.rename(target))


@contextlib.contextmanager
def rewriting(path: Path) -> Iterator[Callable[[bytes], None]]:
    """Lock a file and yield a function that replaces it atomically.

    No other game changes the file between a read inside the block and the write.
    """
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise ModError("this is not a file. Choose another name.", where=str(path))
        with drafting(target) as draft:
            yield functools.partial(_write_through, draft, target)
    except OSError as error:
        raise ModError(f"it cannot be written: {error.strerror}.", where=str(path)) from None


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Lock `path` and yield an unused hidden name beside it, for a file or a folder.

    The draft is deleted at the end, unless it was renamed. So are those of killed processes.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path) as is_locked:
        if is_locked:
            for stale in _drafts(path):
                _delete(stale)
        draft = _hidden(path, f"{secrets.token_hex(4)}.tmp")
        try:
            yield draft
        finally:
            _delete(draft)


def delete_stale_drafts(path: Path) -> None:
    """Delete the drafts that killed processes left for `path`, unless it is in use."""
    with contextlib.suppress(FileInUseError, OSError):
        if _drafts(path) or _hidden(path, "lock").exists():
            with locked(path, wait=False) as is_locked:
                for stale in _drafts(path) if is_locked else ():
                    _delete(stale)


@contextlib.contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Mark `path` as in use for the length of the block, or raise `FileInUseError`.

    Yield False where no lock can be made, as in a read-only folder or on some network drives:
    that alone must not keep a player from saving.
    """
    lock = _hidden(path, "lock")
    deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
    try:
        while (descriptor := _acquire(lock)) is None:
            if not wait or time.monotonic() > deadline:
                problem = "another running game is writing to it. Try again when that has ended."
                raise FileInUseError(problem, where=str(path))
            time.sleep(_LOCK_POLL_SECONDS)
    except OSError:
        descriptor = None
    try:
        yield descriptor is not None
    finally:
        if descriptor is not None:
            _release(lock, descriptor)


def _acquire(lock: Path) -> int | None:
    """Return the descriptor that holds the lock, or None if another one does."""
    # Not FileLock, which would leave its file among the player's.
    from filelock import lock_descriptor

    while True:
        with contextlib.ExitStack() as undo:
            descriptor = _retrying(lambda: os.open(lock, _LOCK_FLAGS, 0o666))
            undo.callback(os.close, descriptor)
            if not lock_descriptor(descriptor, blocking=False):
                return None
            # Its last holder may have deleted the file since it was opened here.
            with contextlib.suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), lock.stat()):
                    undo.pop_all()
                    return descriptor


def _release(lock: Path, descriptor: int) -> None:
    if sys.platform == "win32":
        os.close(descriptor)
        _delete(lock)  # Fails, as it should, if the next holder has opened it.
    else:
        _delete(lock)  # While it is held, or the next holder's file might be deleted.
        os.close(descriptor)


def _hidden(path: Path, suffix: str) -> Path:
    name = path.name
    if len(name) > 50:  # Short enough for any file system, in any script.
        name = f"{name[:50]}~{zlib.crc32(os.fsencode(name.casefold())):08x}"
    return path.parent / f".{name}.{suffix}"


def _drafts(path: Path) -> list[Path]:
    prefix = glob.escape(_hidden(path, "").name)
    return list(path.parent.glob(f"{prefix}{'[0-9a-f]' * 8}.tmp"))


def _delete(path: Path) -> None:
    """Delete a file or a folder, if possible."""
    with contextlib.suppress(OSError):
        if path.is_symlink() or not path.is_dir():
            path.unlink()
            return
        for each in (path, *path.rglob("*")):
            if not each.is_symlink():
                each.chmod(0o700)  # A copy of a read-only folder is read-only too.
        shutil.rmtree(path)


def _write_through(draft: Path, target: Path, data: bytes) -> None:
    with draft.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    _retrying(lambda: draft.replace(target))


def _retrying(action: Callable[[], T]) -> T:
    """Retry what Windows refuses while a virus scanner or an indexer has the file open."""
    for seconds in _RETRY_SECONDS if sys.platform == "win32" else ():
        with contextlib.suppress(PermissionError):
            return action()
        time.sleep(seconds)
    return action()
