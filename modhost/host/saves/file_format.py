"""A snapshot as a file. docs/reference/save-format.md describes it."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Any, Final

from pydantic import ValidationError

from modhost.core.errors import ModError
from modhost.core.faults.fault import summarize
from modhost.core.state.dump import to_json
from modhost.core.text import shorten

FORMAT: Final = 3

_OTHER_SAVE: Final = "Restore another save."


def write(game: str, state: dict[str, Any]) -> bytes:
    try:
        body = to_json(state)
    except (TypeError, ValueError) as error:
        raise ModError(f"the game's key_of must return JSON data: {summarize(error)}.") from None
    head = {"modhost": "save", "format": FORMAT, "game": game, "checksum": _checksum(body)}
    return b'%s,\n"state":%s}\n' % (to_json(head)[:-1], body)


def check_heading(data: Any, kind: str, newest: int, game: str | None) -> None:
    """Check the kind, format and game of a save or a recording."""
    found = data.get("modhost") if isinstance(data, dict) else None
    if found != kind:
        other = f" It is a {found}." if found in ("save", "recording") else ""
        raise ModError(f"this is not a modhost {kind}.{other}")
    if type(number := data.get("format")) is not int or number < 1:
        raise ModError(f"this {kind} is damaged: it has no format number.")
    if number > newest:
        raise ModError(
            f"this {kind} has the newer format {number}, and this game reads up to {newest}. "
            "Update the game."
        )
    if game is not None:
        check_game(data.get("game"), game, kind)


def check_game(found: object, game: str, kind: str) -> None:
    if found != game:
        theirs = shorten(str(found), 100)
        cure = " Name that game with --game." if kind == "recording" else ""
        raise ModError(f"this {kind} is of another game, {theirs}, and this is {game}.{cure}")


def damaged(detail: str) -> ModError:
    return ModError(f"this save is damaged {detail}. {_OTHER_SAVE}")


def refuse_to_overwrite(path: Path, kind: str) -> None:
    """Raise `ModError` if `path` is another kind of file, so that a typo cannot destroy it."""
    with contextlib.suppress(OSError):
        if not path.is_file():  # Reading a pipe, or CON on Windows, would never end.
            return
        with path.open("rb") as file:
            start = file.read(200)
        if start and not (b'"modhost"' in start and f'"{kind}"'.encode() in start):
            problem = f"this file already exists and is not a {kind}. Choose another name."
            raise ModError(problem, where=str(path))


def first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    return shorten(f"{'.'.join(map(str, first['loc'])) or 'its top level'}: {first['msg']}", 300)


def read(text: str, game: str | None = None) -> tuple[str, Any]:
    """Return a save's game and its state. An older format's is upgraded as it is checked."""
    try:
        data = json.loads(text)
        check_heading(data, "save", FORMAT, game)
        checksum = _checksum(to_json(data.get("state")))
    except (ValueError, RecursionError) as error:
        if not text:
            raise ModError("this file is empty.") from None
        if "modhost" not in text[:100]:
            raise ModError("this is not a modhost save.") from None
        if '"recording"' in text[:100]:
            raise ModError("this is not a modhost save. It is a recording.") from None
        cause = summarize(error).partition(": ")[2]
        raise ModError(f"this save is cut short or damaged ({cause}). {_OTHER_SAVE}") from None
    if data.get("checksum", checksum) != checksum:
        raise ModError(
            f"this save was edited or damaged after it was written. {_OTHER_SAVE} "
            'If you meant to edit it, delete its "checksum" too.'
        )
    return str(data.get("game")), data.get("state")


def _checksum(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:32]
