"""Writing the player's files."""

import contextlib
import glob
import os
import secrets
import shutil
import sys
import time
from pathlib import Path
from typing import Final

from modhost.core.errors import ModError

_RETRY_SECONDS: Final = (0.01, 0.05, 0.2, 0.5) if sys.platform == "win32" else ()


def user_folder() -> Path:
    """Where trust and the last run are kept. The variable MODHOST_HOME moves it."""
    import platformdirs

    return Path(os.environ.get("MODHOST_HOME") or platformdirs.user_data_dir("modhost", False))


def checked_path(path: str | os.PathLike[str]) -> Path:
    """A path as a player typed it, with `~` expanded."""
    text = os.path.expanduser(path)  # noqa: PTH111 - Path.expanduser raises for an unknown user.
    with contextlib.suppress(UnicodeError):
        if b"\0" not in os.fsencode(text):
            return Path(text)
    raise ModError("no file can have this name. Choose another.", where=text)


def write_atomically(path: Path, data: bytes) -> None:
    """A kill or a full disk at any moment leaves the old file or the new one."""
    target = Path(os.path.realpath(path))
    stem = f".{target.name[:50]}"  # Short enough for any file system, in any script.
    draft = target.parent / f"{stem}.{secrets.token_hex(4)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise ModError("this is not a file. Choose another name.", where=str(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        for left_by_a_kill in target.parent.glob(f"{glob.escape(stem)}.{'[0-9a-f]' * 8}.tmp"):
            with contextlib.suppress(OSError):
                left_by_a_kill.unlink()
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            _replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ModError(f"it cannot be written: {error.strerror}.", where=str(path)) from None


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while a virus scanner or an indexer has either file open."""
    for seconds in _RETRY_SECONDS:
        with contextlib.suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)
