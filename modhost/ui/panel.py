"""One panel: a mod's function, and the tree that it last returned."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Final, Literal, TypeAlias

from modhost.core.dispatch.callbacks import MAX_FAILURES, Callback, optional_argument
from modhost.core.errors import ModError
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.exposure.foreign import ForeignFunction
from modhost.core.exposure.functions import is_positional
from modhost.core.fs.files import Resource
from modhost.core.ownership.owner import Registration, acting_as
from modhost.core.text import did_you_mean, it_has, shorten
from modhost.ui.input_values import value_for
from modhost.ui.keymap import KeyBinding
from modhost.ui.keys import SHOWN_LENGTH
from modhost.ui.trees import name_controls, to_tree
from modhost.ui.widgets import Button, Image, SpriteShape, Widget

Anchor: TypeAlias = Literal[
    "left", "right", "top", "bottom", "top_left", "top_right", "bottom_left", "bottom_right"
]

_PERIOD, _IDLE_PERIOD, _ACTIVE_SECONDS = 0.099, 0.249, 1.1


class Panel(Registration):
    """A panel that is always shown at its anchor, or else a window."""

    name: Final[Exposed[str]]
    """Its full name, `modid:name`."""

    def __init__(
        self,
        name: str,
        fn: Callable[[], object],
        title: str,
        anchor: Anchor | None,
        find_image: Callable[[str | Resource, str], Resource | None],
        open_windows: dict[str, None],
        on_release: Callable[[Panel], None],
    ) -> None:
        super().__init__()
        self.name = name
        self.title: Final = str(title)[:SHOWN_LENGTH]
        """The heading to draw, or ""."""
        self.anchor: Final = anchor
        """Where it is always shown, or None for a window."""
        self.tree: Widget | None = None
        """What to draw. It is a new object only when it looks different."""
        self.is_broken = False
        """Whether its function failed when it was last asked."""
        self.key: KeyBinding | None = None
        """Internal: the binding that opens it."""
        self._find_image, self._open_windows = find_image, open_windows
        self._on_release = on_release
        self._build = self._poll = Callback(fn, f"the panel '{name}'")
        if isinstance(fn, ForeignFunction):
            self._poll = Callback(fn.changes_only(), self._build.name)
        self._failures = 0
        self._asked_at = self._changed_at = -math.inf
        self._reported: set[str] = set()
        self._images: dict[str | Resource, Resource | None] = {}

    @property
    @expose
    def is_open(self) -> bool:
        """Whether it is shown."""
        return self.active and (self.anchor is not None or self.name in self._open_windows)

    @expose
    def open(self) -> None:
        """Show the window, in front of the others."""
        if self.active and self.anchor is None:
            self.close()
            self._open_windows[self.name] = None

    @expose
    def close(self) -> None:
        """Hide the window."""
        if self.active:
            self._open_windows.pop(self.name, None)

    @expose
    def toggle(self) -> None:
        """Open the window, or close it if it is open."""
        self.close() if self.is_open else self.open()

    def report(self, error: ModError) -> None:
        """Record a fault of the panel, such as a damaged image, unless it has been recorded."""
        if error.message not in self._reported:
            self._reported.add(error.message)
            self.owner.report(error, where=self._build.where)

    def refresh(self, now: float, *, if_due: bool) -> None:
        """Internal: ask its function again. One that has not changed lately is due less often."""
        is_idle = not 0 <= now - self._changed_at < _ACTIVE_SECONDS
        if if_due and 0 <= now - self._asked_at < (_IDLE_PERIOD if is_idle else _PERIOD):
            return
        self._asked_at = now
        is_foreign = self._poll is not self._build
        try:
            if (result := self._poll.invoke()) is True and is_foreign:
                return
            if (tree := to_tree(result)) != self.tree or self.is_broken:
                self.tree, self._changed_at = self._prepared(tree), now
            self.is_broken = False
        except BaseException as error:
            self._failed(error)

    def build(self) -> Widget | None:
        """Internal: return a new tree, whose functions are the present ones."""
        try:
            return self._prepared(to_tree(self._build.invoke()))
        except BaseException as error:
            raise self._failed(error) from None

    async def use(self, name: str, text: str | None) -> object:
        """Internal: run a control's function, and return its result."""
        controls = name_controls(tree) if (tree := self.build()) else {}
        if (control := controls.get(name)) is None:
            hint = did_you_mean(name, controls) or it_has(controls)
            raise ModError(f"the panel has no widget '{shorten(name, 60)}'.{hint}")
        if not control.enabled:
            raise ModError(f"'{name}' is not enabled now.")
        given = [] if isinstance(control, Button) else [value_for(control, text)]
        if (fn := getattr(control, "fn", None)) is None:
            return None
        adapt = None if is_positional(fn) else optional_argument
        with acting_as(self.owner):
            callback = Callback(fn, f"the widget '{name}'", waits=True, adapt=adapt)
        return await callback.run(*given)

    def release(self) -> None:
        self.tree = None
        self._build.cancel()
        self._poll.cancel()
        if self.key is not None:
            self.key.cancel()
        self._on_release(self)

    def _prepared(self, tree: Widget | None) -> Widget | None:
        if tree is not None:
            for each in tree.walk():
                if self._poll is self._build:  # Python may have assigned to a field since.
                    each.__post_init__()
                if isinstance(each, Image | SpriteShape):
                    each.file = self._image(each.path, each.registry)
            name_controls(tree)
        return tree

    def _image(self, path: str | Resource, registry: str) -> Resource | None:
        if registry or path not in self._images:
            try:
                with acting_as(self.owner):
                    file = self._find_image(path, registry)
                if registry or file is None:
                    return file
                file.read_bytes()
            except ModError as error:
                file = None
                self.report(error)
            self._images[path] = file
        return self._images[path]

    def _failed(self, error: BaseException) -> ModError:
        """Report an error once, however often the function is asked, and return it for a reply."""
        fault = self.owner.faults.describe(error, where=self._build.where, hook=self._build.name)
        if not self.is_broken and self._failures < MAX_FAILURES:
            self._failures += 1
            self.owner.report(error, where=self._build.where, hook=self._build.name)
        self.tree, self.is_broken = None, True
        if self._poll is not self._build and self.active:  # Or Lua might say that nothing changed.
            function: Any = self._build.function
            with acting_as(self.owner):
                self._poll = Callback(function.changes_only(), self._build.name)
        return fault.to_error()
