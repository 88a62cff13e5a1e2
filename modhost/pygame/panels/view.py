"""One panel on the screen: its picture, which is kept until it changes, and the player's input."""

from collections.abc import Callable
from typing import Any, Final

import pygame
from pygame import Rect, Surface

from modhost import ModError
from modhost import widgets as w
from modhost.pygame.drawing.line_editor import LineEditor
from modhost.pygame.drawing.painter import Painter, to_colour
from modhost.pygame.media.images import Pictures
from modhost.pygame.panels.layout import SCROLLBAR, Layout
from modhost.pygame.panels.same_field import same_field
from modhost.pygame.panels.widget_painter import InputState, Placed, WidgetPainter, slider_track

ADVANCE_KEYS: Final = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE)

_TRANSPARENT: Final = (255, 0, 254)
_WINDOW_WIDTHS, _ANCHORED_WIDTHS = (280, 560), (0, 240)
_WHEEL: Final = 42
_SLIDER_PRESSES: Final = 50


class ExactSlider(w.Slider):
    """A slider that a key moves by one step, however many it has."""


class PanelView:
    """Draws a tree in a frame. `use(control, value)` is called for each choice of the player's.

    With `close` it is a window, which has a button for that and takes the keyboard.
    """

    def __init__(
        self,
        painter: Painter,
        use: Callable[[w.Control, Any], object],
        close: Callable[[], object] | None,
        report: Callable[[ModError], object],
    ) -> None:
        self.area = Rect()
        """Where it is on the screen. Its holder sets the position."""
        self.state: Final = InputState()
        self._painter, self._use, self._close = painter, use, close
        self._pictures = Pictures(report)
        self._tree: w.Widget | None = None
        self._drawn_for: object = None
        self._image = Surface((0, 0))
        self._placed: list[Placed] = []
        self._controls: dict[str, Placed] = {}
        self._close_button = Rect()
        self._dragged_scroll: Placed | None = None

    def show(self, tree: w.Widget, title: str, room: tuple[int, int]) -> None:
        """Set the contents, and make `area` their size."""
        if tree is not self._tree or (title, room) != self._drawn_for:
            if self._tree and tree is not self._tree and isinstance(self._focused, w.InputWidget):
                self.state.focused = same_field(self._focused.name, self._tree, tree)
            self._tree, self._drawn_for = tree, (title, room)
            self._render(tree, title, room)

    def draw(self, screen: Surface) -> None:
        screen.blit(self._image, self.area)
        if self.state.editor:
            self.state.editor.announce(self.area.topleft)

    def tooltip_at(self, point: tuple[int, int]) -> str:
        return next((str(e.widget.tooltip) for e in self._under(point) if e.widget.tooltip), "")

    def hover(self, point: tuple[int, int]) -> None:
        state, control = self.state, self._control_at(point)
        hovered = control.name if control else None
        focused = self._controls.get(state.focused or "")
        if state.dragged is not None and focused and isinstance(slider := focused.widget, w.Slider):
            track = slider_track(focused.area.move(self.area.topleft))
            share = (point[0] - track.x) / track.width
            state.dragged = slider.nearest(slider.min + share * (slider.max - slider.min))
        elif held := self._dragged_scroll:
            whole = max(
                each.area.bottom
                for each in self._placed
                if each.scrolls[: len(held.scrolls)] == held.scrolls
            )
            number = held.scrolls[-1][0]
            hidden = whole + state.offsets[number] - held.area.bottom
            state.offsets[number] = (
                hidden * (point[1] - self.area.y - held.area.y) // max(1, held.area.height)
            )
        elif hovered == state.hovered:
            return
        state.hovered, self._drawn_for = hovered, None

    def click(self, point: tuple[int, int]) -> None:
        control, x = self._control_at(point), point[0] - self.area.x
        self._focus(control.name if control else None)
        match control:
            case w.Slider():
                self.state.dragged = control.value
            case w.Choice():
                self._step(control, -1 if x < self._controls[control.name].area.x + 28 else 1)
            case w.Control():
                self._activate(control)
            case None if self._close and self._close_button.collidepoint(x, point[1] - self.area.y):
                self._close()
            case None:
                scrolls = (e for e in self._under(point) if isinstance(e.widget, w.Scroll))
                self._dragged_scroll = next(
                    (e for e in scrolls if x >= e.area.right - SCROLLBAR), None
                )
        self.hover(point)

    def release(self) -> None:
        """Let go of what the mouse holds."""
        value, self.state.dragged, self._dragged_scroll = self.state.dragged, None, None
        if value is not None and (control := self._focused):
            self._use(control, value)

    def scroll(self, point: tuple[int, int], rows: int) -> None:
        for number, _ in next((each.scrolls for each in self._under(point)), ())[::-1]:
            if self._scroll_by(number, rows * _WHEEL):
                return

    def press(self, key: int, modifiers: int) -> None:
        control, editor = self._focused, self.state.editor
        if key in (pygame.K_UP, pygame.K_DOWN):
            self._move_focus(1 if key == pygame.K_DOWN else -1)
        elif key in (pygame.K_PAGEUP, pygame.K_PAGEDOWN):
            pixels = self.area.height // 2 * (1 if key == pygame.K_PAGEDOWN else -1)
            any(self._scroll_by(number, pixels) for number in list(self.state.offsets))
        elif editor and key in (pygame.K_RETURN, pygame.K_KP_ENTER) and control:
            self._use(control, editor.text)
            self.state.editor = None
        elif editor:
            editor.press(key, modifiers)
        elif key in (pygame.K_LEFT, pygame.K_RIGHT):
            self._step(control, 1 if key == pygame.K_RIGHT else -1)
        elif key in ADVANCE_KEYS and control:
            self._activate(control)
        self._drawn_for = None

    def write(self, text: str) -> None:
        if self.state.editor:
            self.state.editor.write(text)
            self._drawn_for = None

    def compose(self, text: str, caret: int) -> None:
        if self.state.editor:
            self.state.editor.compose(text, caret)
            self._drawn_for = None

    def blur(self, *, keep_text: bool = True) -> None:
        """Take the focus away, which ends the editing of an input."""
        if not keep_text:
            self.state.editor = None
        self._focus(None)

    @property
    def _focused(self) -> Any:
        placed = self._controls.get(self.state.focused or "")
        return placed.widget if placed and placed.widget.enabled else None  # type: ignore[attr-defined]

    def _focus(self, name: str | None) -> None:
        state = self.state
        if name != state.focused:
            if (
                state.editor
                and (left := self._focused)
                and state.editor.text != getattr(left, "value", None)
            ):
                self._use(left, state.editor.text)
            state.focused, state.editor, self._drawn_for = name, None, None
            if isinstance(control := self._focused, w.InputWidget):
                self._activate(control)

    def _move_focus(self, way: int) -> None:
        names = list(self._controls)
        if self.state.focused in names:
            at = names.index(self.state.focused)
            names = [*names[at + 1 :], *names[:at]]
        usable = [name for name in names[::way] if self._controls[name].widget.enabled]  # type: ignore[attr-defined]
        if not usable:
            any(self._scroll_by(number, way * _WHEEL) for number in list(self.state.offsets))
            return
        self._focus(usable[0])
        area = self._controls[usable[0]].area
        for number, scroll in reversed(self._controls[usable[0]].scrolls):
            shift = min(0, area.top - scroll.top) or max(0, area.bottom - scroll.bottom)
            self.state.offsets[number] += shift
            area = area.move(0, -shift)

    def _activate(self, control: w.Control) -> None:
        match control:
            case w.Button():
                self._use(control, None)
            case w.Checkbox():
                self._use(control, not control.value)
            case w.Choice():
                self._step(control, 1)
            case w.InputWidget():
                self.state.editor = self.state.editor or LineEditor(control.value)
                self._drawn_for = None

    def _step(self, control: w.Control | None, way: int) -> None:
        if isinstance(control, w.Slider):
            coarse = (control.max - control.min) / _SLIDER_PRESSES
            step = control.step if isinstance(control, ExactSlider) else max(control.step, coarse)
            self._use(control, control.nearest(control.value + way * step))
        elif isinstance(control, w.Choice) and (options := list(control.options)):
            at = options.index(control.value) + way if control.value in options else 0
            self._use(control, options[at % len(options)])
        else:
            self._move_focus(way)

    def _scroll_by(self, number: int, pixels: int) -> bool:
        """Scroll, and return whether there was room to."""
        assert self._tree is not None
        before = self.state.offsets[number]
        self.state.offsets[number] += pixels
        self._render(self._tree, *self._frame)
        return self.state.offsets[number] != before

    def _under(self, point: tuple[int, int]) -> list[Placed]:
        """Return the widgets at a point, innermost first."""
        inside = point[0] - self.area.x, point[1] - self.area.y
        return [each for each in reversed(self._placed) if each.visible.collidepoint(inside)]

    def _control_at(self, point: tuple[int, int]) -> w.Control | None:
        widgets = (each.widget for each in self._under(point))
        return next((e for e in widgets if isinstance(e, w.Control) and e.enabled), None)

    def _render(self, tree: w.Widget, title: str, room: tuple[int, int]) -> None:
        self._frame = title, room
        layout, is_window = Layout(self._painter, self._pictures), self._close is not None
        margin, heading = (16, 34) if is_window else (8, 22 * bool(title))
        least, most = _WINDOW_WIDTHS if is_window else _ANCHORED_WIDTHS
        title_width = self._painter.width(title, "title" if is_window else "label") + 40 * is_window
        width = max(
            least, min(max(layout.natural_width(tree), title_width), max(most, int(tree.width)))
        )
        spare = room[0] - 2 * margin, room[1] - 2 * margin - heading
        width = max(1, min(width, spare[0]))
        height = layout.height(tree, width)
        if height > spare[1]:
            width, height = max(1, min(width + SCROLLBAR, spare[0])), max(1, spare[1])
            tree = _scrolling(tree)
        self.area.size = width + 2 * margin, height + 2 * margin + heading
        self._image = Surface(self.area.size)
        self._image.fill(_TRANSPARENT)
        with self._painter.drawing_on(self._image):
            self._draw_frame(title, margin)
            drawn = WidgetPainter(self._painter, layout, self._pictures, self.state)
            drawn.draw(tree, Rect(margin, margin + heading, width, height))
        self._image.set_colorkey(_TRANSPARENT, pygame.RLEACCEL)
        self._placed = drawn.placed
        self._controls = {e.widget.name: e for e in drawn.placed if isinstance(e.widget, w.Control)}
        if self._focused is None:
            self.state.editor = self.state.dragged = None

    def _draw_frame(self, title: str, margin: int) -> None:
        painter, box = self._painter, self._image.get_rect()
        painter.box(box)
        if self._close is None:
            painter.row(title, Rect(margin, margin, box.width - 2 * margin, 16), "grey", "label")
            return
        painter.row(title, Rect(margin, margin, box.width - 72, 22), "yellow", "title")
        self._close_button = Rect(box.right - 42, 12, 30, 30)
        cross = self._close_button.inflate(-20, -20)
        for ends in (cross.topleft, cross.bottomright), (cross.topright, cross.bottomleft):
            pygame.draw.line(self._image, to_colour("grey"), *ends, 2)


def _scrolling(tree: w.Widget) -> w.Scroll:
    """Return a scroll around a tree, which may already be at the limits of size and depth."""
    scroll = w.Scroll([])
    scroll.children = (tree,)
    return scroll
