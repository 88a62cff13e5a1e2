"""Reads `settings.toml` as it changes, and writes the player's choices to it."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.fs.atomic import rewriting
from modhost.core.fs.files import decode, read_limited
from modhost.core.limits import Limits
from modhost.loader.settings.player_settings import DISABLED, PlayerSettings
from modhost.loader.watching.scanner import PendingWrite

_LONGEST_LIST: Final = 100_000
"""Short enough to be a valid file even once each id is quoted."""


class SettingsFile:
    """The last valid contents of the file, and what is wrong with it now."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self._path = path
        self.settings = PlayerSettings()
        self.problem: ModError | None = None
        self._limits = limits
        self._emptied: PendingWrite | None = None

    @property
    def needs_polling(self) -> bool:
        return self._emptied is not None and bool(self.settings.text)

    def read(self, *, debounce: bool) -> None:
        try:
            text = _read_text(self._path, self._limits)
            if debounce and self._is_being_saved(text):
                return
            if text != self.settings.text:
                self.settings = PlayerSettings(text, str(self._path))
            self.problem = None
        except ModError as error:
            self.problem = error
            if not self.settings.text:
                self.settings = _salvage_disabled(self._path, self._limits)

    def _is_being_saved(self, text: str) -> bool:
        """Return whether an editor may have emptied the file briefly, which must enable no mod."""
        if text or not self.settings.text:
            self._emptied = None
            return False
        self._emptied = self._emptied or PendingWrite()
        return self._emptied.is_recent


def _salvage_disabled(path: Path, limits: Limits) -> PlayerSettings:
    """Return only what an invalid file disables, so that a typo does not let those mods run."""
    try:
        data = read_limited(path, str(path), limits)
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace").replace("\r", "\n")
        statement = re.search(rf"^[ \t]*{DISABLED} *= *(\[[^\]]*\]?|.*)", text, re.MULTILINE)
    except ModError:
        return PlayerSettings()
    listed = statement[1].partition("\n[")[0][:_LONGEST_LIST] if statement else ""
    try:
        return PlayerSettings(f"{DISABLED} = {listed}")
    except ModError:
        # The typo is in the list itself: a missing quote, comma or bracket, or curly quotes.
        pieces = re.split("[][,\n\"'\u201c\u201d\u2018\u2019]", re.sub("#.*", "", listed))
        ids = [piece.strip() for piece in pieces if piece.strip().isprintable()]
        return PlayerSettings(f"{DISABLED} = {json.dumps(ids, ensure_ascii=False)}")


def _read_text(path: Path, limits: Limits) -> str:
    return decode(read_limited(path, str(path), limits), str(path)) if os.path.exists(path) else ""  # noqa: PTH110


def write_disabled(path: Path, id: str, limits: Limits, *, disabled: bool) -> None:
    import tomlkit

    with _editing(path, limits) as document:
        ids: Any = document.get(DISABLED, [])
        if (id in ([ids] if isinstance(ids, str) else ids)) == disabled:
            return
        if not isinstance(ids, tomlkit.items.Array):
            document[DISABLED] = [ids] if isinstance(ids, str) else ids
            ids = document[DISABLED]
        if disabled:
            ids.append(id)
        else:
            while id in ids:
                ids.remove(id)


def write_setting(path: Path, id: str, key: str, value: Any, limits: Limits) -> None:
    """Set a mod's setting or, with no `id`, one at the top of the file."""
    with _editing(path, limits) as document:
        if (id or key) in document and isinstance(document[id or key], dict) != bool(id):
            problem = f"'{id or key}' is both a mod and a setting of the player's. Rename the mod."
            raise ModError(problem, where=str(path))
        if id and id not in document:
            document[id] = {}
        (document[id] if id else document)[key] = value


@contextmanager
def _editing(path: Path, limits: Limits) -> Iterator[Any]:
    """Yield the file's contents to change. Comments stay, and an invalid file is left alone."""
    import tomlkit

    with rewriting(path) as write:
        text = _read_text(path, limits)
        PlayerSettings(text, str(path))
        if text and not text.endswith("\n"):  # tomlkit may join the next line to the last.
            text += "\n"
        yield (document := tomlkit.parse(text))
        if (changed := tomlkit.dumps(document)) != text:
            PlayerSettings(changed, str(path))
            newline = "\r\n" if path.exists() and b"\r\n" in path.read_bytes() else "\n"
            try:
                write(changed.replace("\n", newline).encode())
            except UnicodeEncodeError:
                problem = "it can only hold valid Unicode. Retype the value, or rename the mod."
                raise ModError(problem, where=str(path)) from None
