"""Presets: lock files that also have the player's order and the mods' settings."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.fs.atomic import write_atomically
from modhost.core.fs.filenames import is_device
from modhost.core.fs.files import decode, read_limited
from modhost.core.limits import Limits
from modhost.core.text import did_you_mean, it_has
from modhost.loader import toml
from modhost.loader.pins import Pin, lock_text, read_lock

FOLDER: Final = ".presets"
_ENDING: Final = ".lock"
_NAME: Final = re.compile(r"\w[\w-]{0,39}")


@dataclass(frozen=True)
class Preset:
    """A set of enabled mods."""

    pins: Mapping[str, Pin]
    order: Sequence[str]
    settings: Mapping[str, Mapping[str, Any]]
    """By mod, the values that differ from its defaults."""


class PresetFolder:
    """The presets of one mod folder. Names that differ only in case are one, as on Windows."""

    def __init__(self, mods: Path, limits: Limits) -> None:
        self._path: Final = mods / FOLDER
        self._limits: Final = limits

    def names(self) -> list[str]:
        stems = (each.stem for each in self._path.glob(f"*{_ENDING}"))
        return sorted(filter(_NAME.fullmatch, stems), key=str.casefold)

    def file(self, name: str) -> Path:
        """Return a preset's file, which need not exist."""
        if not _NAME.fullmatch(name) or is_device(name):
            raise ModError(f"{name!r:.50} cannot be a preset's name. Use one plain word.")
        known = next((each for each in self.names() if each.casefold() == name.casefold()), name)
        return self._path / f"{known}{_ENDING}"

    def read(self, name: str) -> Preset:
        shown = str(file := self._existing(name))
        text = decode(read_limited(file, shown, self._limits), shown)
        pins, data = read_lock(text, shown), toml.parse(text, shown)
        order, settings = data.get("order", []), data.get("settings", {})
        if not isinstance(order, list) or not all(isinstance(id, str) for id in order):
            problem, key = 'it must be a list of ids, as in order = ["lava"].', "order"
        elif not isinstance(settings, dict) or {*map(type, settings.values())} - {dict}:
            problem, key = "a mod's settings go under a line like [settings.lava].", "settings"
        else:
            return Preset(pins, order, settings)
        raise ModError(problem, where=toml.locate(text, shown, [key]))

    def write(self, name: str, preset: Preset) -> None:
        file = self.file(name)
        more = {"order": list(preset.order), "settings": preset.settings}
        try:
            self._path.mkdir(exist_ok=True)
        except OSError as error:
            raise ModError(f"it cannot be made: {error.strerror}.", where=str(self._path)) from None
        write_atomically(file, lock_text(preset.pins, file.name, more).encode(errors="replace"))

    def delete(self, name: str) -> None:
        file = self._existing(name)
        try:
            file.unlink()
        except OSError as error:
            raise ModError(f"it cannot be deleted: {error.strerror}.", where=str(file)) from None

    def _existing(self, name: str) -> Path:
        if not os.path.lexists(file := self.file(name)):
            hint = did_you_mean(name, self.names()) or it_has(self.names())
            raise ModError(f"there is no preset '{name}'.{hint or ' Make one with preset save.'}")
        return file
