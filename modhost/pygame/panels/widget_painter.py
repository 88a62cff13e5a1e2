"""Drawing a tree of widgets, and noting where each one went."""

from dataclasses import dataclass, field
from typing import Final, NamedTuple

import pygame
from pygame import Rect

from modhost import widgets as w
from modhost.pygame.drawing.line_editor import LineEditor
from modhost.pygame.drawing.painter import Painter, to_colour
from modhost.pygame.media.images import Pictures
from modhost.pygame.panels.layout import ROW_HEIGHTS, SCROLLBAR, Layout, padding_of

_SLIDER_LABEL: Final = 46


@dataclass
class InputState:
    """What the player is doing in one panel. Controls are known by their names."""

    hovered: str | None = None
    focused: str | None = None
    editor: LineEditor | None = None
    """The text of the focused input."""
    dragged: float | None = None
    """The value of the focused slider, while the mouse holds it."""
    offsets: dict[int, int] = field(default_factory=dict)
    """How far each scroll is scrolled, by its number in the tree."""


class Placed(NamedTuple):
    """A widget as it was drawn."""

    widget: w.Widget
    area: Rect
    visible: Rect
    scrolls: tuple[tuple[int, Rect], ...]
    """The number and area of each scroll that holds it or is it, outermost first."""


class WidgetPainter:
    """Draws one tree once. `placed` then lists its widgets, each after the one that holds it."""

    def __init__(
        self, painter: Painter, layout: Layout, pictures: Pictures, state: InputState
    ) -> None:
        self.placed: Final[list[Placed]] = []
        self._painter, self._layout, self._pictures, self._state = painter, layout, pictures, state
        self._scrolls: tuple[tuple[int, Rect], ...] = ()
        self._scroll_count = 0

    def draw(self, widget: w.Widget, area: Rect) -> None:
        surface, outer = self._painter.surface, self._scrolls
        clip = surface.get_clip()
        if isinstance(widget, w.Scroll):
            self._scrolls += ((self._scroll_count, area),)
            self._scroll_count += 1
        self.placed.append(Placed(widget, area, visible := area.clip(clip), self._scrolls))
        surface.set_clip(visible)
        if widget.background and not isinstance(widget, w.Button | w.Bar):
            self._painter.rect(area, str(widget.background), radius=4)
        inner = area.inflate(-2 * padding_of(widget), -2 * padding_of(widget))
        top = inner.y - (self._draw_scrollbar(widget, area, inner) if self._scrolls != outer else 0)
        for child, place in self._layout.children(widget, inner.width):
            self.draw(child, place.move(inner.x, top))
        if visible and isinstance(widget, w.Control):
            self._draw_control(widget, area)
        elif visible:
            self._draw_leaf(widget, inner)
        surface.set_clip(clip)
        self._scrolls = outer

    def _draw_scrollbar(self, scroll: w.Widget, area: Rect, inner: Rect) -> int:
        """Draw it if it is needed, and return how far the contents are scrolled."""
        number, offsets = self._scrolls[-1][0], self._state.offsets
        whole = self._layout.content_height(scroll, area.width)
        offset = offsets[number] = max(0, min(offsets.get(number, 0), whole - inner.height))
        if whole > inner.height > 0:
            track = Rect(inner.right - SCROLLBAR + 5, inner.y, 5, inner.height)
            length = max(16, inner.height**2 // whole)
            y = track.y + (inner.height - length) * offset // (whole - inner.height)
            self._painter.rect(track, "night", radius=2)
            self._painter.rect(Rect(track.x, y, 5, length), "grey", radius=2)
        return offset

    def _draw_leaf(self, widget: w.Widget, area: Rect) -> None:
        painter, colour = self._painter, str(widget.colour)
        match widget:
            case w.Text():
                step = ROW_HEIGHTS[widget.style]
                rows = painter.wrap(str(widget.text), area.width, widget.style)
                at = area.x, area.y + step // 2
                painter.rows(rows, at, step, area.width, colour=colour, style=widget.style)
            case w.Image():
                self._pictures.draw(painter.surface, widget.file, area)
            case w.Bar():
                painter.rect(area, str(widget.background or "night"), radius=4)
                filled = Rect(area.topleft, (round(area.width * widget.share), area.height))
                painter.rect(filled, colour or "green", radius=4)
                painter.caption(str(widget.text), area.center, "white")
            case w.CanvasWidget():
                for shape in widget.children:
                    self._draw_shape(shape, area.x, area.y)

    def _draw_shape(self, shape: w.Shape, x: int, y: int) -> None:
        surface = self._painter.surface
        match shape:
            case w.RectShape():
                area = Rect(x + shape.x, y + shape.y, shape.width, shape.height)
                self._painter.rect(area, str(shape.colour))
            case w.LineShape():
                ends = (x + shape.x, y + shape.y), (x + shape.x2, y + shape.y2)
                pygame.draw.line(surface, to_colour(str(shape.colour)), *ends)
            case w.SpriteShape():
                width, height = self._pictures.get(shape.file).size
                area = Rect(x + shape.x, y + shape.y, shape.width or width, shape.height or height)
                self._pictures.draw(surface, shape.file, area)

    def _draw_control(self, control: w.Control, area: Rect) -> None:
        painter, state = self._painter, self._state
        is_focused = control.name == state.focused
        fill = "edge" if control.enabled and control.name == state.hovered else "raised"
        edge = "yellow" if is_focused else "edge" if control.enabled else "raised"
        colour = str(control.colour) if control.enabled else "grey"
        if isinstance(control, w.Checkbox | w.Slider):
            if is_focused:
                painter.rect(area, "yellow", width=1, radius=6)
        elif isinstance(control, w.InputWidget):
            painter.box(area, "night", edge)
        else:
            painter.box(area, str(control.background or fill) if control.enabled else "panel", edge)
        match control:
            case w.Button():
                painter.text(
                    str(control.text), area.center, colour, anchor="center", width=area.width - 8
                )
            case w.Checkbox():
                painter.switch(
                    (area.x + 4, area.centery), control.value, colour or "green", width=34
                )
                at, shade = (area.x + 46, area.centery), "white" if control.enabled else "grey"
                painter.text(str(control.text), at, shade, width=area.width - 46)
            case w.Slider():
                is_held = is_focused and state.dragged is not None
                self._draw_slider(control, area, state.dragged if is_held else None, colour)
            case w.Choice():
                painter.text(
                    str(control.value), area.center, colour, anchor="center", width=area.width - 48
                )
                for x, way in (area.x + 9, 6), (area.right - 10, -6):
                    corners = (
                        (x, area.centery),
                        (x + way, area.centery - 5),
                        (x + way, area.centery + 5),
                    )
                    pygame.draw.polygon(painter.surface, to_colour("grey"), corners)
            case w.InputWidget() if is_focused and state.editor:
                state.editor.draw(painter, area.inflate(-16, 0), "body", str(control.hint))
            case w.InputWidget():
                text, shade = (control.value, colour) if control.value else (control.hint, "grey")
                painter.row(str(text), area.inflate(-16, 0), shade)

    def _draw_slider(self, slider: w.Slider, area: Rect, held: float | None, colour: str) -> None:
        painter, track = self._painter, slider_track(area)
        value = slider.value if held is None else held
        share = min(max((value - slider.min) / (slider.max - slider.min or 1), 0), 1)
        painter.rect(track, "night", radius=3)
        painter.rect(
            Rect(track.topleft, (track.width * share, track.height)), colour or "blue", radius=3
        )
        painter.circle(
            (track.x + track.width * share, track.centery), 7, "white" if slider.enabled else "grey"
        )
        at = area.right - 6, area.centery
        painter.text(f"{value:g}", at, "white", "small", anchor="midright", width=_SLIDER_LABEL - 6)


def slider_track(area: Rect) -> Rect:
    return Rect(area.x + 11, area.centery - 3, max(1, area.width - 20 - _SLIDER_LABEL), 6)
