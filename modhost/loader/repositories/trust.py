"""The zips whose Python the user has agreed to run, by hash, kept outside the mod folder."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from modhost.core.errors import ModError
from modhost.core.fs.atomic import rewriting, user_folder


class _TrustFile(BaseModel, defer_build=True):
    """The contents of `trusted.json`."""

    format: Literal[1] = 1
    sha256: dict[str, str] = {}
    """The hash of each trusted file, with its name as a reminder."""


def _path() -> Path:
    return user_folder() / "trusted.json"


def _read() -> _TrustFile:
    try:
        return _TrustFile.model_validate_json(_path().read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return _TrustFile()
    except (OSError, UnicodeError, ValidationError):
        problem = "this list of trusted mods cannot be read. Delete it, and trust them again."
        raise ModError(problem, where=str(_path())) from None


def is_trusted(sha256: str) -> bool:
    return sha256 in _read().sha256


def record_trust(sha256: str, name: str) -> None:
    with rewriting(_path()) as write:
        trusted = _read()
        trusted.sha256[sha256] = name.encode(errors="replace").decode()
        write(trusted.model_dump_json(indent=2).encode())
