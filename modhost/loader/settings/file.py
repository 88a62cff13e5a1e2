"""Reads `settings.toml` as it changes, and writes the player's choices to it."""

import codecs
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
from modhost.loader.settings.player_settings import DISABLED, FILE_NAME, PlayerSettings
from modhost.loader.watching.scanner import PendingWrite

_LONGEST_SALVAGED: Final = 200_000
_STRING_OR_COMMENT: Final = re.compile(r"""#.*|"(?:[^"\\]|\\.)*"|'[^']*'""")


class SettingsFile:
    """The last valid contents of the file or, with none, its valid lines; and what is wrong."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self._path = path
        self.settings = PlayerSettings()
        self.problem: ModError | None = None
        self._limits = limits
        self._is_salvaged = False
        self._emptied: PendingWrite | None = None

    @property
    def needs_polling(self) -> bool:
        return self._emptied is not None and bool(self.settings.text)

    def read(self, *, debounce: bool) -> None:
        try:
            text = _read_text(self._path, self._limits)
            if debounce and self._is_being_saved(text):
                return
            if text != self.settings.text or self._is_salvaged:
                self.settings, self._is_salvaged = PlayerSettings(text, str(self._path)), False
            self.problem = None
        except ModError as error:
            self.problem = error
            if self._is_salvaged or not self.settings.text:
                text = _readable_part(self._path, self._limits)
                if text != self.settings.text:
                    self.settings = PlayerSettings(text, str(self._path), is_damaged=True)
                self._is_salvaged = True

    def _is_being_saved(self, text: str) -> bool:
        """Return whether an editor may have emptied the file briefly, which must enable no mod."""
        if text or not self.settings.text:
            self._emptied = None
            return False
        self._emptied = self._emptied or PendingWrite()
        return self._emptied.is_recent


def _readable_part(path: Path, limits: Limits) -> str:
    try:
        data = read_limited(path, str(path), limits)
    except ModError:
        return ""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")[:_LONGEST_SALVAGED]


def _read_text(path: Path, limits: Limits) -> str:
    return decode(read_limited(path, str(path), limits), str(path)) if os.path.exists(path) else ""  # noqa: PTH110


def set_disabled(document: Any, id: str, *, disabled: bool) -> None:
    import tomlkit

    ids: Any = document.get(DISABLED, [])
    if isinstance(ids, dict):  # It was read as a mod's settings, and disables nothing.
        if disabled:
            raise _name_clash(DISABLED)
        return
    if not isinstance(ids, str | list):
        document[DISABLED] = ids = [str(ids)]  # It was read as naming that mod.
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


def set_value(document: Any, id: str, key: str, value: Any) -> None:
    """Set a mod's setting or, with no `id`, one at the top of the file. None removes it."""
    if (id or key) in document and isinstance(document[id or key], dict) != bool(id):
        raise _name_clash(id or key)
    if value is None:
        (document.get(id, {}) if id else document).pop(key, None)
        return
    if id and id not in document:
        document[id] = {}
    table = document[id] if id else document
    if isinstance(value, dict) and isinstance(table.get(key), dict):
        for name in {*table[key], *value}:  # One by one, so that the others' comments stay.
            set_value(table, key, name, value.get(name))
    elif isinstance(value, list) and isinstance(table.get(key), list):
        table[key] = _with_comments(value, table[key].as_string())
    elif repr(table.unwrap().get(key)) != repr(value):  # For `!=`, true and 1.0 would be 1.
        table[key] = value


def _name_clash(name: str) -> ModError:
    problem = f"'{name}' is both a mod and a setting of the player's. Rename the mod."
    return ModError(problem, where=FILE_NAME)


def _with_comments(items: list[Any], old: str) -> Any:
    """Return a list in which each item has the comments that it had in the text of another."""
    import tomlkit

    comments: dict[str, list[str]] = {}
    above: list[str] = []
    for line in old.splitlines():
        tokens = _STRING_OR_COMMENT.findall(line)
        above += (each for each in tokens if each.startswith("#"))
        if strings := [each for each in tokens if not each.startswith("#")]:
            comments[tomlkit.value(strings[-1]).unwrap()], above = above, []
    if not any((*comments.values(), above)):
        return items
    (inline := tomlkit.array()).extend(items)  # Outside one, a table would take lines of its own.
    lines = [
        "  ".join([f"  {tomlkit.item(each).as_string()},", *comments.get(str(each), ())])
        for each in inline
    ]
    return tomlkit.value("\n".join(["[", *lines, *above, "]"]))


@contextmanager
def editing(path: Path, limits: Limits) -> Iterator[Any]:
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
