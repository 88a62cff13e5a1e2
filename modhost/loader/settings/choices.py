"""The player's choices, in `settings.toml` in the mod folder."""

import codecs
import copy
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.fs.atomic import rewriting
from modhost.core.fs.files import decode, read_limited
from modhost.core.limits import Limits
from modhost.core.text import did_you_mean
from modhost.loader import toml
from modhost.loader.manifests.manifest import Manifest

FILE_NAME: Final = "settings.toml"
_DISABLED: Final = "disabled"
_MOST_PROBLEMS: Final = 20


class Settings(Mapping[str, Any]):
    """`mod.settings`. Each reads as `settings.damage` and as `settings["damage"]`."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = copy.deepcopy(values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._values:
            hint = did_you_mean(name, self._values) or " Declare it in mod.toml."
            raise AttributeError(f"the mod has no setting '{name}'.{hint}")
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


class Choices:
    """What the file said when it was last valid."""

    def __init__(self, text: str = "", shown: str = FILE_NAME) -> None:
        self.text: Final = text
        self._shown = shown
        self.by_mod: Final = toml.parse(text, shown)
        disabled = self.by_mod.pop(_DISABLED, [])
        disabled = [disabled] if isinstance(disabled, str) else disabled
        if not isinstance(disabled, list) or not all(isinstance(id, str) for id in disabled):
            raise self._error('it must be a list of ids, as in disabled = ["lava"].', _DISABLED)
        self.disabled: Final = frozenset(disabled)
        for key, values in self.by_mod.items():
            if not isinstance(values, dict):
                hint = did_you_mean(key, [_DISABLED]) or " Put a line like [lava] above it."
                raise self._error(f"'{key}' belongs to no mod.{hint}", key)
            if isinstance(values.get(_DISABLED), list):
                problem = f"'{_DISABLED}' is under [{key}] here. Move it to the top of the file."
                raise self._error(problem, key, _DISABLED)

    @property
    def ids(self) -> list[str]:
        """Every id that the file mentions."""
        return [*sorted(self.disabled - self.by_mod.keys()), *self.by_mod]

    def disables(self, id: str) -> bool:
        """An id in an unknown encoding might be any that is not ASCII."""
        return id in self.disabled or (
            not id.isascii() and any("\N{REPLACEMENT CHARACTER}" in each for each in self.disabled)
        )

    def apply(
        self, manifest: Manifest, ids: Sequence[str], overrides: Mapping[str, Any]
    ) -> tuple[dict[str, Any], list[ModError]]:
        """Return every setting's value, and a problem for each choice that is refused.

        The choices are those under `ids`, of which the last counts most.
        """
        table_of = {name: id for id in ids for name in self.by_mod.get(id, ())}
        chosen = {name: self.by_mod[id][name] for name, id in table_of.items()}
        values = {name: setting.default for name, setting in manifest.settings.items()}
        refused: dict[str, ValueError | None] = {}
        for name, value in {**chosen, **overrides}.items():
            try:
                values[name] = manifest.settings[name].check(value)
            except KeyError:
                refused[name] = None
            except ValueError as error:
                refused[name] = error
        problems = []
        for name, cause in list(refused.items())[:_MOST_PROBLEMS]:
            if cause is None:
                hint = did_you_mean(name, values) or " Remove the line."
                problem = f"the mod has no setting '{name}'.{hint}"
            else:
                problem = f"'{name}' {cause}. Its default, {values[name]!r}, serves for now."
            problems.append(self._error(problem, table_of.get(name, manifest.id), name))
        return values, problems

    def misnamed(self, meant: Callable[[str], str | None]) -> ModError | None:
        """The first id that is no mod's but nearly one. Others may be of mods since removed."""
        for id in self.ids:
            if (other := meant(id)) is not None:
                problem = f"there is no mod '{id}', so this has no effect. Did you mean '{other}'?"
                return self._error(problem, _DISABLED if id in self.disabled else id)
        return None

    def _error(self, problem: str, *keys: str) -> ModError:
        return ModError(problem, where=toml.locate(self.text, self._shown, keys))


def only_disabled(path: Path, limits: Limits) -> Choices:
    """What a broken file disables: a slip elsewhere in it must not let those mods run."""
    try:
        data = read_limited(path, str(path), limits)
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace").replace("\r", "\n")
        statement = re.search(rf"^[ \t]*{_DISABLED} *= *(\[[^\]]*\]?|.*)", text, re.MULTILINE)
    except ModError:
        return Choices()
    listed = statement[1].partition("\n[")[0] if statement else ""
    try:
        return Choices(f"{_DISABLED} = {listed}")
    except ModError:
        # The slip is in the list itself: a missing quote, comma or bracket, or curly quotes.
        pieces = re.split("[][,\n\"'\u201c\u201d\u2018\u2019]", re.sub("#.*", "", listed))
        ids = [piece.strip() for piece in pieces if piece.strip().isprintable()]
        return Choices(f"{_DISABLED} = {json.dumps(ids, ensure_ascii=False)}")


def read_text(path: Path, limits: Limits) -> str:
    return decode(read_limited(path, str(path), limits), str(path)) if os.path.exists(path) else ""  # noqa: PTH110


def write_disabled(path: Path, id: str, limits: Limits, *, disabled: bool) -> None:
    """Changes that one entry and keeps the rest, comments too. A broken file is left as it is."""
    import tomlkit

    with rewriting(path) as write:
        text = read_text(path, limits)
        if (id in Choices(text, str(path)).disabled) == disabled:
            return
        document = tomlkit.parse(text)
        ids: Any = document.get(_DISABLED, [])
        if not isinstance(ids, tomlkit.items.Array):
            document[_DISABLED] = [ids] if isinstance(ids, str) else ids
            ids = document[_DISABLED]
        if disabled:
            ids.append(id)
        else:
            while id in ids:
                ids.remove(id)
        newline = "\r\n" if path.exists() and b"\r\n" in path.read_bytes() else "\n"
        write(tomlkit.dumps(document).replace("\n", newline).encode())
