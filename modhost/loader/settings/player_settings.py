"""Validates the settings that a player has written or typed, against those that mods declare."""

import contextlib
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from modhost.content.translations.languages import checked_language
from modhost.core.errors import ModError
from modhost.core.ownership.owner import GAME
from modhost.core.text import SWITCH_WORDS, did_you_mean, it_has
from modhost.loader import toml
from modhost.loader.manifests.manifest import Manifest
from modhost.ui.keys import checked_key

FILE_NAME: Final = "settings.toml"
DISABLED: Final = "disabled"
DEFAULT_VOLUME: Final = 70
OWN_KEYS: Final = (DISABLED, "language", "volume", "indexes")
_GAME_KEYS: Final = ("order", "held", "keys")
PROBLEMS_SHOWN: Final = 20


class PlayerSettings:
    """The contents of `settings.toml`. A wrong value is left out, and listed in `problems`.

    Text that is not valid TOML raises `ModError`, unless `is_damaged` asks for its valid lines.
    """

    def __init__(self, text: str = "", shown: str = FILE_NAME, *, is_damaged: bool = False) -> None:
        self.text: Final = text
        self._shown = shown
        self.problems: Final[dict[str, ModError]] = {}
        """By the wrong key."""
        self.by_mod: Final = toml.salvage(text) if is_damaged else toml.parse(text, shown)
        top = self.by_mod
        disabled = self._take(top, DISABLED, _checked_ids)
        self.language: Final[str | None] = self._take(top, "language", checked_language)
        self.volume: Final[int | None] = self._take(top, "volume", _checked_volume)
        self.indexes: Final[list[str]] = self._take(top, "indexes", _checked_indexes) or []
        game = top.pop(GAME.id) if isinstance(top.get(GAME.id), dict) else {}
        self.order: Final[list[str]] = self._take(game, "order", _checked_ids, GAME.id) or []
        self.held: Final[list[str]] = self._take(game, "held", _checked_ids, GAME.id) or []
        self.keys: Final = self._take_keys(game)
        for key in game:
            hint = did_you_mean(key, _GAME_KEYS) or f" It has {', '.join(_GAME_KEYS)}."
            hint = " Move it to the top of the file." if key in OWN_KEYS else hint
            self.problems[key] = self._error(f"[game] has no '{key}'.{hint}", GAME.id, key)
        for key, values in list(top.items()):
            if not isinstance(values, dict):
                hint = did_you_mean(key, OWN_KEYS) or " Put a line like [lava] above it."
                self.problems[key] = self._error(f"'{key}' belongs to no mod.{hint}", key)
                del top[key]
            elif isinstance(values.get(DISABLED), list):
                problem = f"'{DISABLED}' is under [{key}] here. Move it to the top of the file."
                self.problems[DISABLED] = self._error(problem, key, DISABLED)
                del values[DISABLED]
        is_unread = DISABLED in self.problems or (is_damaged and disabled is None)
        self.disabled: Final = frozenset(
            [*(disabled or ()), *(_named_in(text) if is_unread else ())]
        )

    @property
    def ids(self) -> list[str]:
        """The ids that are disabled or have settings."""
        return [*sorted(self.disabled - self.by_mod.keys()), *self.by_mod]

    @property
    def all_ids(self) -> list[str]:
        """Those, and the ids under `[game]`."""
        bound = (name.partition(":")[0] for name in self.keys)
        return list(dict.fromkeys([*self.ids, *self.order, *self.held, *bound]))

    def disables(self, id: str) -> bool:
        """Return whether `id` is disabled. An undecodable entry matches every non-ASCII id."""
        return id in self.disabled or (
            not id.isascii() and any("\N{REPLACEMENT CHARACTER}" in each for each in self.disabled)
        )

    def apply(
        self, manifest: Manifest, ids: Sequence[str], overrides: Mapping[str, Any]
    ) -> tuple[dict[str, Any], list[ModError]]:
        """Return every setting's value, and a problem for each choice that is refused.

        The choices are those under `ids`, of which the last takes precedence.
        """
        table_of = {name: id for id in ids for name in self.by_mod.get(id, ())}
        chosen = {name: self.by_mod[id][name] for name, id in table_of.items()}
        values = {name: setting.default for name, setting in manifest.settings.items()}
        problems: list[ModError] = []
        for name, value in {**chosen, **overrides}.items():
            try:
                values[name] = manifest.settings[name].check(value)
            except (KeyError, ValueError) as error:
                if len(problems) < PROBLEMS_SHOWN:
                    keys = table_of.get(name, manifest.id), name
                    problems.append(self._error(_explain(name, error, values), *keys))
        return values, problems

    def find_misspelled(self, meant: Callable[[str], str | None]) -> ModError | None:
        """Return an error for the first id that is nearly a mod's. Others may be removed mods'."""
        for id in self.ids:
            if (other := meant(id)) is not None:
                problem = f"there is no mod '{id}', so this has no effect. Did you mean '{other}'?"
                return self._error(problem, DISABLED if id in self.disabled else id)
        return None

    def _take(
        self, table: dict[str, Any], key: str, check: Callable[[Any], Any], *above: str
    ) -> Any:
        """Remove one of the player's own settings. At the top, a table of that name is a mod's."""
        if key not in table or (not above and isinstance(table[key], dict)):
            return None
        try:
            return check(table.pop(key))
        except ModError as error:
            self.problems[key] = self._error(error.message, *above, key)
            return None

    def _take_keys(self, game: dict[str, Any]) -> dict[str, str]:
        table = self._take(game, "keys", _checked_table, GAME.id) or {}
        keys = {id: self._take(table, id, _checked_key, GAME.id) for id in list(table)}
        return {id: key for id, key in keys.items() if key}

    def _error(self, problem: str, *keys: str) -> ModError:
        return ModError(problem, where=toml.locate(self.text, self._shown, keys))


def read_value(manifest: Manifest, name: str, text: str) -> Any:
    """Return the value that `text` means for a setting, or raise `ModError`."""
    if (setting := manifest.settings.get(name)) is None:
        hint = did_you_mean(name, manifest.settings) or it_has(manifest.settings)
        raise ModError(f"it has no setting '{name}'.{hint}", mod=manifest.id)
    value: Any = text
    if isinstance(setting.default, bool) and text.lower() in SWITCH_WORDS:
        value = SWITCH_WORDS[text.lower()]
    elif not isinstance(setting.default, str):
        with contextlib.suppress(ModError):
            value = toml.parse(f"value = {text}", "")["value"]
    try:
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError("must be a finite number")
        return setting.check(value)
    except ValueError as problem:
        raise ModError(f"'{name}' {problem}.", mod=manifest.id) from None


def _checked_ids(value: Any) -> list[str]:
    ids = [value] if isinstance(value, str) else value
    if not isinstance(ids, list) or not all(isinstance(id, str) for id in ids):
        raise ModError('it must be a list of ids, as in ["lava"].')
    return ids


def _checked_table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ModError("keys go under a line [game.keys].")
    return value


def _checked_key(value: Any) -> str:
    if not isinstance(value, str):
        raise ModError('a key is text, as in "lava:dig" = "ctrl+d".')
    return checked_key(value)


def _named_in(text: str) -> list[str]:
    """Return what a damaged `disabled` names, so that a typo does not let those mods run."""
    ids = []
    for statement in re.finditer(rf"^[ \t]*{DISABLED} *= *(\[[^\]]*\]?|.*)", text, re.MULTILINE):
        listed = statement[1].partition("\n[")[0]
        try:
            ids += _checked_ids(toml.parse(f"ids = {listed}", "")["ids"])
        except ModError:  # A missing quote, comma or bracket, or curly quotes.
            pieces = re.split("[][,\n\"'\u201c\u201d\u2018\u2019]", re.sub("#.*", "", listed))
            ids += filter(None, map(str.strip, pieces))
    return ids


def _checked_indexes(value: Any) -> list[str]:
    addresses = [value] if isinstance(value, str) else value
    if not isinstance(addresses, list) or not all(isinstance(each, str) for each in addresses):
        raise ModError('it must be a list of addresses, as in indexes = ["https://..."].')
    return [each.strip() for each in addresses]


def _checked_volume(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= 100:
        raise ModError(f"the volume is a whole number from 0 to 100, not {value!r:.40}.")
    return value


def _explain(name: str, error: Exception, defaults: Mapping[str, Any]) -> str:
    if name not in defaults and name in OWN_KEYS:
        return f"the mod has no setting '{name}'. Move that line to the top of the file."
    if name not in defaults:
        hint = did_you_mean(name, defaults) or " Remove the line."
        return f"the mod has no setting '{name}'.{hint}"
    return f"'{name}' {error}. Its default, {defaults[name]!r}, is used for now."
