"""The mods' panels on the screen: where each goes, and which one gets the player's input."""

import json
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Final

import pygame
from pygame import Event, Rect

from modhost import Panel, Ui
from modhost import widgets as w
from modhost.pygame.drawing.painter import Painter
from modhost.pygame.panels.view import PanelView

_GAP: Final = 8
_CASCADE: Final = 24


class Panels:
    """A view for each panel that is shown. `send` is given a console line for each choice."""

    def __init__(
        self, ui: Ui, painter: Painter, send: Callable[[str], object], words: Callable[[str], str]
    ) -> None:
        self.views: dict[Panel, PanelView] = {}
        """From the back to the front."""
        self._ui, self._painter, self._send, self._t = ui, painter, send, words
        self._places: object = None

    @property
    def with_keyboard(self) -> PanelView | None:
        """The view in which text is being edited, or else the front window."""
        editing = (view for view in self.views.values() if view.state.editor)
        windows = (self.views[each] for each in self._ui.windows[::-1] if each in self.views)
        return next(editing, None) or next(windows, None)

    def at(self, point: tuple[int, int]) -> PanelView | None:
        return next((v for v in reversed(self.views.values()) if v.area.collidepoint(point)), None)

    def close_front_window(self) -> None:
        for panel in self._ui.windows[-1:]:
            self._send(f"ui {panel.name} --close")

    def uncovered(self, area: Rect) -> Rect:
        """Return the part of `area` between the panels on its left and on its right."""
        sides = [(str(panel.anchor), view.area) for panel, view in self.views.items()]
        left = max((place.right for side, place in sides if "left" in side), default=area.left)
        right = min((place.left for side, place in sides if "right" in side), default=area.right)
        return Rect(left, area.top, max(0, right - left), area.height)

    def bottom_of(self, anchor: str) -> int:
        return max((v.area.bottom for p, v in self.views.items() if p.anchor == anchor), default=0)

    def draw(self, area: Rect) -> None:
        shown = self._ui.anchored + self._ui.windows
        before, self.views = self.views, {}
        stacks: dict[str | None, list[PanelView]] = {}
        area = area.inflate(-2 * _GAP, -2 * _GAP)
        for panel in shown:
            tree = _notice(self._t("panel-broken")) if panel.is_broken else panel.tree
            if tree is not None:
                view = self.views[panel] = before.get(panel) or self._new_view(panel)
                view.show(tree, panel.title, area.size)
                stacks.setdefault(panel.anchor, []).append(view)
        if (places := (area, [(id(v), *v.area) for v in self.views.values()])) != self._places:
            _arrange(stacks, area)
            self._places = places
        self._painter.top_panels = [v.area for p, v in self.views.items() if "top" in str(p.anchor)]
        for view in self.views.values():
            view.draw(self._painter.surface)
            self._painter.on_click(view.area, partial(self._click, view))

    def follow_mouse(self, event: Event) -> None:
        """Pass on a move or a release, which a view that is being dragged needs wherever it is."""
        for view in self.views.values():
            if event.type == pygame.MOUSEMOTION:
                view.hover(event.pos)
            elif event.type == pygame.MOUSEBUTTONUP:
                view.release()
            elif not view.area.collidepoint(event.pos):
                view.blur()

    def _click(self, view: PanelView) -> None:
        behind = [each for each in self._ui.windows[:-1] if self.views.get(each) is view]
        for panel in behind:
            self._send(f"ui {panel.name} --open")
        view.click(self._painter.mouse)

    def _new_view(self, panel: Panel) -> PanelView:
        def use(control: w.Control, value: Any) -> None:
            self._send(f"ui {panel.name} {control.name} {as_word(value)}".strip())

        close = None if panel.anchor else partial(self._send, f"ui {panel.name} --close")
        return PanelView(self._painter, use, close, panel.report)


@lru_cache(1)
def _notice(text: str) -> w.Widget:
    """Return what a broken panel shows, as the same object while it looks the same."""
    return w.Text(text, colour="red", style="small")


def as_word(value: Any) -> str:
    """Return a value as the last word of a console line."""
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _arrange(stacks: dict[str | None, list[PanelView]], area: Rect) -> None:
    windows = stacks.pop(None, [])
    for n, view in enumerate(reversed(windows)):
        view.area.center = area.centerx - n * _CASCADE, area.centery - n * _CASCADE
        view.area.clamp_ip(area)
    for side in "left", "right", "":
        # From the top, from the bottom, and then in the middle of what those leave.
        free = area.copy()
        for end in "top", "bottom", "":
            views = stacks.get("_".join(filter(None, (end, side))), [])
            spare = free.height - sum(view.area.height + _GAP for view in views) + _GAP
            _stack(views, free, area, side, end, 0 if end else max(0, spare // 2))
    sides = [view.area for anchor, views in stacks.items() if "_" in str(anchor) for view in views]
    # In a narrow window, these give way to the corners.
    for end, way in ("top", 1), ("bottom", -1):
        while any(view.area.collidelist(sides) >= 0 for view in stacks.get(end, [])):
            for view in stacks[end]:
                view.area.y += way * _GAP


def _stack(views: list[PanelView], free: Rect, area: Rect, side: str, end: str, skip: int) -> None:
    """Place views one after another in `free`, and begin another column when that is full."""
    free.top, free.height, widest = free.top + skip, free.height - skip, 0
    for view in views:
        place = view.area
        if place.height > free.height and free.height < area.height:
            shift = (widest or place.width) + _GAP
            free.update(free.x + (-shift if side == "right" else shift), area.y, *area.size)
            widest = 0
        setattr(place, side or "centerx", getattr(free, side or "centerx"))
        place.top = free.bottom - place.height if end == "bottom" else free.top
        free.height -= place.height + _GAP
        free.top += 0 if end == "bottom" else place.height + _GAP
        widest = max(widest, place.width)
