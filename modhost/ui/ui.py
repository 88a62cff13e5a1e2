"""`mod.ui`: panels, key bindings and status lines.

Their functions run on game time or inside a recorded command, so a game plays the same with or
without a window.
"""

import copy
import re
from collections.abc import Callable, Mapping
from typing import Any, Final, get_args

from modhost.core.dispatch.callbacks import Callback, CallbackList
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.fs.files import Resource
from modhost.core.limits import FixedLimit
from modhost.core.ownership.names import NameTable, own_name
from modhost.core.ownership.owner import GAME, Registration, acting_as, current_owner
from modhost.core.ownership.resources import ResourcePath, resource
from modhost.core.ownership.restorable import repeatable
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.intervals import Interval
from modhost.ui import widgets
from modhost.ui.colours import checked_colour
from modhost.ui.keymap import KeyBinding, Keymap
from modhost.ui.keys import SHOWN_LENGTH, checked_key
from modhost.ui.panel import Anchor, Panel

PANELS = FixedLimit(50, "panels of one mod", "Cancel those that are no longer needed.")

_LINE_SECONDS: Final = 0.05
_WORD: Final = re.compile(r"\w[\w.-]{0,63}")


class StatusLine(Callback):
    """A mod's function for one line, with its latest text."""

    __slots__ = ("colour", "icon", "text")

    def __init__(self, fn: Callable[[], object], icon: ResourcePath | None, colour: str) -> None:
        super().__init__(fn, "a panel line", adapt=_as_text)
        self.icon: Final = None if icon is None else resource(icon)
        self.colour: Final = checked_colour(colour)
        self.text = ""


class Ui:
    """Panels, key bindings and status lines. Each is removed with its mod."""

    column, row, grid, scroll = widgets.Column, widgets.Row, widgets.Grid, widgets.Scroll
    text, image, bar, canvas = widgets.Text, widgets.Image, widgets.Bar, widgets.CanvasWidget
    button, checkbox, slider = widgets.Button, widgets.Checkbox, widgets.Slider
    choice, input = widgets.Choice, widgets.InputWidget
    rect, line, sprite = widgets.RectShape, widgets.LineShape, widgets.SpriteShape

    def __init__(
        self, clock: Clock, find_image: Callable[[str | Resource, str], Resource | None]
    ) -> None:
        self._clock, self._find_image = clock, find_image
        self._panels = NameTable[Panel]("panel")
        self._open_windows: dict[str, None] = {}
        """Their full names, the front one last. A window stays open while its mod restarts."""
        self._lines = CallbackList("a panel line")
        self._lines.on_add = self._keep_refreshing
        self._keymap = Keymap()
        self._on_refresh = CallbackList("on_refresh")
        self._interval: Interval | None = None
        self._is_stale = False

    @expose
    @repeatable
    def panel(
        self,
        name: str,
        fn: Callable[[], object],
        *,
        title: str = "",
        key: str | None = None,
        anchor: Anchor | None = None,
    ) -> Panel:
        """Add a panel, whose `fn` returns its widgets. With no `anchor`, it is a window."""
        if not isinstance(name, str) or not _WORD.fullmatch(name):
            raise ModError(f"{name!r:.70} cannot be typed as a panel's name. Use one short word.")
        if anchor is not None and anchor not in get_args(Anchor):
            raise ModError(f"'anchor' must be one of {', '.join(get_args(Anchor))}.")
        if anchor and key:
            raise ModError("a panel with an anchor is always shown, so it takes no key.")
        key = key and checked_key(key)
        for other in self._panels:
            is_rival = other.owner is current_owner() and other.name != own_name(name)
            if key and is_rival and other.key and other.key.default_key == key:
                raise ModError(f"the key '{key}' already opens '{other.name}'. Choose another.")
        PANELS.check(1 + sum(each.owner is current_owner() for each in self._panels))
        panel = Panel(
            own_name(name), fn, title, anchor, self._find_image, self._open_windows, self._remove
        )
        panel.hold()
        if replaced := self._panels.by_name.get(panel.name):
            replaced.cancel()
        self._panels.add(panel.name, panel)
        self._keep_refreshing()
        if key:
            binding = KeyBinding(self._keymap, name, key, panel.toggle, panel.title or name)
            panel.key = self._keymap.add(binding)
        return panel

    @expose
    @repeatable
    def add_line(
        self, fn: Callable[[], object], *, icon: ResourcePath | None = None, colour: str = "white"
    ) -> Registration:
        """Add a line of status. `fn` returns its text, or nothing to hide it."""
        line = StatusLine(fn, icon, colour)
        line.hold()
        self._lines.insert(line)
        return line

    @expose
    @repeatable
    def bind_key(
        self, key: str, fn: Callable[[], object], help: str = "", *, id: str | None = None
    ) -> Registration:
        """Run `fn` when a key is pressed. It may wait, and what it returns is shown.

        The player moves the binding to another key by its `id`, which defaults to `key`.
        """
        key = checked_key(key)
        if id not in (None, key) and not (isinstance(id, str) and _WORD.fullmatch(id)):
            raise ModError(f"{id!r:.70} cannot be typed as a key's id. Use one short word.")
        binding = KeyBinding(self._keymap, id or key, key, fn, help)
        return self._keymap.add(binding, is_id_given=id is not None)

    @property
    def panels(self) -> list[Panel]:
        """Every panel, in load order."""
        return sorted(self._panels, key=_load_order)

    @property
    def anchored(self) -> list[Panel]:
        """The panels that are always shown, in load order."""
        return sorted((each for each in self._panels if each.anchor), key=_load_order)

    @property
    def windows(self) -> list[Panel]:
        """The open windows, the front one last."""
        found = (self._panels.by_name.get(name) for name in self._open_windows)
        return [each for each in found if each and each.anchor is None]

    @property
    def lines(self) -> list[StatusLine]:
        """The status lines that have a `text`. Each also has a `colour` and an `icon`."""
        return [each for each in self._lines if isinstance(each, StatusLine) and each.text]

    @property
    def bindings(self) -> dict[str, KeyBinding]:
        """The binding of each key, with its `help`. Of two mods, the one loaded later wins."""
        return {each.key: each for each in self._keymap.bindings}

    @property
    def all_bindings(self) -> list[KeyBinding]:
        """Every binding, in load order. Each has an `id`, a `key`, a `default_key` and `help`."""
        return self._keymap.bindings

    @property
    def key_conflicts(self) -> dict[str, list[KeyBinding]]:
        """Each key that has several bindings, and those. The last one gets the key."""
        return self._keymap.conflicts

    @property
    def moved_keys(self) -> Mapping[str, str]:
        """Internal: the keys that the player has chosen, by `MOD:ID`."""
        return self._keymap.moved

    @moved_keys.setter
    def moved_keys(self, keys: Mapping[str, str]) -> None:
        self._keymap.move(keys)

    def on_refresh(self, fn: Callable[[], object]) -> Registration:
        """Call `fn` 20 times a second of game time, after the status lines' functions."""
        self._keep_refreshing()
        return self._on_refresh.add(fn)

    async def press(self, key: str) -> Any:
        """Run a key's binding, and return its result. The command `press` calls this."""
        if (binding := self.bindings.get(checked_key(key))) is None:
            return None
        try:
            return await binding.run()
        finally:
            self.refresh_panels()

    def find(self, name: str) -> Panel:
        """Return a panel by its full or bare name, or raise `ModError`."""
        return self._panels.require(name, " The command ui lists them.")

    def short_name(self, panel: Panel) -> str:
        """Internal: return a panel's bare name, if that finds it."""
        bare = panel.name.rpartition(":")[2]
        return bare if self._panels.resolve(bare) == panel.name else panel.name

    def mark_stale(self) -> None:
        """Internal: note that the player has done something, so that every panel is due."""
        self._is_stale = True

    def redraw(self) -> None:
        """Internal: have every panel drawn again, since a picture may have been overridden."""
        for panel in self._panels:
            panel.tree = copy.copy(panel.tree)

    def refresh_panels(self, *, if_due: bool = False) -> None:
        """Internal: ask each panel that is shown for its tree."""
        self._is_stale = False
        for panel in (*self.anchored, *self.windows):
            panel.refresh(self._clock.now, if_due=if_due)

    def _refresh(self) -> None:
        for line in self._lines:
            if isinstance(line, StatusLine):
                line.text = line() or ""
        self._on_refresh.fire()
        for name in [each for each in self._open_windows if each not in self._panels.by_name]:
            del self._open_windows[name]
        if self._panels.by_name:
            self.refresh_panels(if_due=not self._is_stale)
        elif not (self._lines or self._on_refresh) and self._interval:
            self._interval.cancel()
            self._interval = None

    def _keep_refreshing(self) -> None:
        if self._interval is None:
            with acting_as(GAME):
                self._interval = Interval(self._clock, _LINE_SECONDS, self._refresh)

    def _remove(self, panel: Panel) -> None:
        if self._panels.by_name.get(panel.name) is panel:
            self._panels.remove(panel.name)


def _load_order(panel: Panel) -> tuple[int, int]:
    return panel.owner.rank, panel.order


def _as_text(fn: Callable[..., Any]) -> Callable[[], str]:
    """Convert the result inside the callback, so that a failure to do so is the mod's fault."""
    return lambda: "" if (text := fn()) is None or text is False else str(text)[:SHOWN_LENGTH]
