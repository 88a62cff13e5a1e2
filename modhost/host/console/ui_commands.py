"""The console's commands for panels, keys, dialogue and the player's settings."""

from typing import Final

from modhost.content.translations.languages import checked_language
from modhost.core.errors import ModError
from modhost.core.ownership.owner import GAME
from modhost.core.text import did_you_mean, format_messages, it_has, shorten
from modhost.host import operations
from modhost.host.requests.runner import Runner
from modhost.host.state import HostState
from modhost.ui.as_text import lines_of
from modhost.ui.input_values import unquoted
from modhost.ui.keymap import KeyBinding, describe_conflict
from modhost.ui.keys import checked_key, is_free_key
from modhost.ui.panel import Panel

_NOT_GIVEN: Final = "\0"
_MOST_LISTED: Final = 20


class UiCommands:
    """Each public method is a command, and its docstring is its help."""

    def __init__(self, host: HostState, runner: Runner) -> None:
        self._host, self._runner, self._ui = host, runner, host.ui
        for name in ("ui", "press", "bind", "set", "language", "volume"):
            command = host.commands.add(name, getattr(self, name), rest=True, fallback=True)
            command.is_gameplay = name in ("ui", "press")
        if host.commands.find("next") is None:  # Any mod may play a script, in any game.
            host.scripts.add_fallback_commands(host.commands.add)

    async def ui(self, panel: str = "", widget: str = "", value: str = _NOT_GIVEN) -> object:
        """list the panels, print one, or use its widget, --open or --close"""
        if not panel:
            return "\n".join(map(self._listing, self._ui.panels)) or "no mod has a panel"
        found = self._ui.find(panel)
        if not widget:
            tree = found.build()
            return "\n".join([*filter(None, [found.title]), *(lines_of(tree) if tree else ())])
        try:
            if widget in ("--open", "--close"):
                return found.open() if widget == "--open" else found.close()
            return await found.use(widget, None if value == _NOT_GIVEN else value)
        finally:
            self._ui.refresh_panels()

    async def press(self, key: str) -> object:
        """press a key, as in the window"""
        return await self._ui.press(key)

    async def bind(self, binding: str = "", key: str = "") -> str:
        """list the key bindings, or move one, named as MOD:ID, to another key"""
        ui, id = self._ui, binding and self._binding(binding).id
        if id and key:
            keys = {**self._runner.lifecycle.repository.keys, id: checked_key(key)}
            if keys[id] == self._binding(id).default_key:
                del keys[id]
            await self._runner.do(operations.Set(GAME.id, "keys", keys))
        shown = [each for each in ui.all_bindings if id in ("", each.id)]
        conflicts = (each for each in ui.key_conflicts.values() if not set(each).isdisjoint(shown))
        lines = [*map(_binding_line, shown), *map(describe_conflict, conflicts)]
        return format_messages(*lines) or "no mod has a key"

    async def set(self, id: str, key: str = "", value: str = _NOT_GIVEN) -> str:
        """show a mod's settings, or change one"""
        record = self._runner.lifecycle.find(id)
        if value != _NOT_GIVEN:
            await self._runner.do(operations.Set(id, key, unquoted(value)))
        if key and key not in record.settings:
            raise ModError(f"it has no setting '{key}'.", mod=id)
        shown = [f"{k} = {_as_toml(v)}" for k, v in record.settings.items() if key in ("", k)]
        return format_messages(*shown) or f"{id} has no settings"

    async def language(self, code: str = "") -> str:
        """show the language, or change it"""
        translations = self._host.translations
        if code:
            await self._runner.do(operations.Set("", "language", checked_language(code)))
        return f"language {translations.language} (of {', '.join(translations.languages())})"

    async def volume(self, percent: str = "") -> str:
        """show the volume, or set it from 0 to 100"""
        if percent:
            if percent not in map(str, range(101)):
                raise ModError("usage: volume PERCENT, from 0 to 100, such as: volume 50")
            await self._runner.do(operations.Set("", "volume", int(percent)))
        return f"volume {self._host.sound.volume * 100:.0f}"

    def _binding(self, id: str) -> KeyBinding:
        by_id = {each.id: each for each in self._ui.all_bindings}
        mod, _, name = id.partition(":")
        if found := by_id.get(id) or (
            is_free_key(name) and by_id.get(f"{mod}:{checked_key(name)}")
        ):
            return found
        if not name:
            raise ModError("usage: bind MOD:ID KEY. With no words, bind lists each MOD:ID.")
        if mod != GAME.id and self._runner.lifecycle.find(mod).instance is None:
            raise ModError("it is not running, so its keys are not known.", mod=mod)
        own = [each for each in by_id if each.startswith(f"{mod}:")]
        hint = it_has(own) if len(own) < _MOST_LISTED else did_you_mean(id, own)
        raise ModError(f"it has no key binding '{shorten(name, 70)}'.{hint}", mod=mod)

    def _listing(self, panel: Panel) -> str:
        state = panel.anchor or ("open" if panel.is_open else "closed")
        key = f", key {panel.key.key}" if panel.key else ""
        return f"{self._ui.short_name(panel)}  {state}{key}  [{panel.owner.id}]"


def _binding_line(binding: KeyBinding) -> str:
    default = f" (default {binding.default_key})" * (binding.key != binding.default_key)
    return f"{binding.id}  {binding.key}{default}  {binding.help}".rstrip()


def _as_toml(value: object) -> str:
    import tomlkit

    return tomlkit.item(value).as_string()
