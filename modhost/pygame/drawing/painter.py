"""Drawing colours, text and buttons. All text is drawn as plain text, and cut to fit."""

import functools
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Final, TypeAlias

import pygame
from pygame import Rect, Surface

from modhost import COLOURS, ModError, checked_colour, printable
from modhost.pygame.drawing.direction import is_right_to_left, marked_rows
from modhost.pygame.drawing.fonts import Style, Typeface

Action: TypeAlias = Callable[[], object]
Point: TypeAlias = tuple[float, float]
Button: TypeAlias = tuple[str, str, Action]
"""A key, a label and an action."""

_ROW_LENGTH: Final = 400
_FIRST_CJK: Final = "\u2e80"
_CLOSING: Final = "\u3001\u3002\uff0c\uff01\uff1f\uff1a\uff1b\uff09\u300d"
_TEXT_LENGTH: Final = 20_000


@functools.lru_cache(maxsize=256)
def to_colour(name: str) -> str:
    """Return a colour as pygame takes it. Anything that is not a colour is white."""
    try:
        return COLOURS.get(name) or checked_colour(name)
    except ModError:
        return COLOURS["white"]


class Painter:
    """The drawing functions for one frame, and the action of a click on each part of it."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.mouse = (-1, -1)
        self.top_panels: list[Rect] = []
        """The panels at the top in this frame, which a dialogue leaves in view."""
        self.dialogue = Rect()
        """The dialogue in this frame, which toasts leave in view."""
        self._hotspots: list[tuple[Rect, Action]] = []
        # Not on the class: a font is valid only until pygame quits.
        self._font = functools.cache(Typeface)
        self._rendered = functools.lru_cache(1024)(self._render)
        self._wrapped = functools.lru_cache(1024)(self._wrap)

    def begin(self, surface: Surface) -> None:
        self.surface = surface
        self.top_panels, self.dialogue = [], Rect()
        self._hotspots.clear()

    @contextmanager
    def drawing_on(self, surface: Surface) -> Iterator[None]:
        before, self.surface = self.surface, surface
        try:
            yield
        finally:
            self.surface = before

    def on_click(self, area: Rect, action: Action = lambda: None) -> None:
        self._hotspots.append((area, action))

    def action_at(self, point: tuple[int, int]) -> Action | None:
        return next((do for area, do in reversed(self._hotspots) if area.collidepoint(point)), None)

    def wrap(self, text: str, width: int, style: Style = "body", most: int = 0) -> list[str]:
        """Split text into rows. With `most`, an ellipsis ends the last if there were more."""
        length = min(_TEXT_LENGTH, (most + 1) * _ROW_LENGTH) if most else _TEXT_LENGTH
        rows = self._wrapped(text[:length], width, style)
        if len(text) > length or 0 < most < len(rows):
            rows = rows[: most or None]
            return [*rows[:-1], f"{rows[-1]}…"]
        return list(rows)

    def width(self, text: str, style: Style = "body") -> int:
        return self._font(style).width(_one_row(text))

    def shortened(self, row: str, width: int, style: Style) -> str:
        """Return a row, cut short with an ellipsis if it is too wide."""
        if self.width(row, style) <= width:
            return row
        return row[: self._fitting(row, width - self.width("…", style), style)] + "…"

    def caret(self, text: str, index: int, style: Style) -> int:
        """Return how far from a row's left edge the caret is, after `index` characters."""
        return self._font(style).caret(_one_row(text), index)

    def text(
        self,
        text: str,
        at: Point,
        colour: str = "white",
        style: Style = "body",
        *,
        anchor: str = "midleft",
        width: int = 2000,
        outline: bool = False,
    ) -> Rect:
        """Draw one row, with its `anchor` on `at`."""
        row = _one_row(text)
        image = self._rendered(row, colour, style, width, outline)
        area = image.get_rect(**{anchor: at})
        self.surface.blit(image, area)
        return area

    def tint(self, area: Rect, colour: str, alpha: int) -> None:
        area = area.clip(self.surface.get_clip())
        # With `set_alpha` instead, a transparent surface would become opaque.
        sheet = Surface(area.size, pygame.SRCALPHA)
        sheet.fill((*pygame.Color(to_colour(colour))[:3], alpha))
        self.surface.blit(sheet, area)

    def caption(
        self, text: str, at: Point, colour: str, style: Style = "label", anchor: str = "center"
    ) -> None:
        """Draw outlined text, which is readable on any background."""
        self.text(text, at, colour, style, anchor=anchor, outline=True)

    def row(self, text: str, area: Rect, colour: str = "white", style: Style = "body") -> Rect:
        """Draw one row at the side of `area` from which it is read."""
        anchor = "midright" if is_right_to_left(text) else "midleft"
        at = getattr(area, anchor)
        return self.text(text, at, colour, style, anchor=anchor, width=area.width)

    def rows(
        self, rows: list[str], at: Point, spacing: int, across: int = 0, **options: Any
    ) -> None:
        """Draw rows. Those read from the right end `across` from `at`, or where the widest does."""
        for n, row in enumerate(rows):
            x, y = at[0], at[1] + n * spacing
            if "anchor" in options or not is_right_to_left(row):
                self.text(row, (x, y), **options)
                continue
            across = across or max(self.width(each, options.get("style", "body")) for each in rows)
            self.text(row, (x + across, y), anchor="midright", **options)

    def rect(self, area: Rect, colour: str, *, width: int = 0, radius: int = 0) -> None:
        if area.width <= 0 or area.height <= 0:
            return
        if len(shade := to_colour(colour)) > len("#rrggbb") and not width:
            self.tint(area, shade[:-2], int(shade[-2:], 16))
        else:
            pygame.draw.rect(self.surface, shade, area, width, radius)

    def switch(self, midleft: tuple[int, int], is_on: bool, colour: str, width: int = 40) -> None:
        track = Rect(midleft[0], midleft[1] - 10, width, 20)
        self.rect(track, colour if is_on else "edge", radius=10)
        self.circle((track.right - 10 if is_on else track.x + 10, track.centery), 8, "white")

    def circle(self, centre: Point, radius: float, colour: str) -> None:
        pygame.draw.circle(self.surface, to_colour(colour), centre, radius)

    def panel(self, area: Rect, colour: str = "panel") -> None:
        """Fill an area, and block clicks on what is under it."""
        self.rect(area, colour)
        self.on_click(area)

    def box(self, area: Rect, fill: str = "panel", edge: str = "edge") -> None:
        self.rect(area, fill, radius=6)
        self.rect(area, edge, width=1, radius=6)

    def buttons(self, x: int, y: int, *buttons: Button, align: float = 0) -> int:
        """Draw buttons with the fraction `align` of their row left of `x`. Return its end."""
        widths = [self.width(key, "label") + self.width(text, "small") for key, text, _ in buttons]
        x -= int(align * (sum(widths) + 28 * len(buttons) - 6))
        for (key, label, action), width in zip(buttons, widths, strict=True):
            area = Rect(x, y - 13, width + 22, 26)
            self.box(area, "edge" if area.collidepoint(self.mouse) else "raised", "raised")
            after = self.text(key, (x + 8, y), "yellow", "label").right
            self.text(label, (after + 6, y), "white", "small")
            self.on_click(area, action)
            x = area.right + 6
        return x

    def _fitting(self, text: str, width: int, style: Style) -> int:
        """Return how many characters fit, which is at least one."""
        if len(text) <= _ROW_LENGTH and self.width(text, style) <= width:
            return len(text)
        lengths = range(1, min(len(text), _ROW_LENGTH) + 1)
        return max(1, bisect_right(lengths, width, key=lambda n: self.width(text[:n], style)))

    def _wrap(self, text: str, width: int, style: Style) -> tuple[str, ...]:
        rows = []
        for paragraph in printable(text).expandtabs(4).split("\n"):
            rest, spans = paragraph, []
            while (count := self._fitting(rest, width, style)) < len(rest):
                # Chinese and Japanese break anywhere, but not before their punctuation.
                count -= count > 1 and rest[count] in _CLOSING
                is_cjk = rest[count] >= _FIRST_CJK
                space = -1 if is_cjk else rest.rfind(" ", count // 3 + 1, count + 1)
                start = len(paragraph) - len(rest)
                spans.append((start, start + (space if space > 0 else count)))
                rest = rest[space + 1 if space > 0 else count :]
            rows += marked_rows(paragraph, [*spans, (len(paragraph) - len(rest), len(paragraph))])
        return tuple(rows)

    def _render(self, row: str, colour: str, style: Style, width: int, outline: bool) -> Surface:
        row = self.shortened(row, width, style)
        if not self.width(row, style):
            return Surface((0, 0))
        font = self._font(style)
        face = font.render(row, to_colour(colour))
        if not outline:
            return face
        image = Surface((face.width + 2, face.height + 2), pygame.SRCALPHA)
        shadow = font.render(row, "black")
        image.fblits([(shadow, (x, y)) for x in range(3) for y in range(3)])
        image.blit(face, (1, 1))
        return image


def _one_row(text: str) -> str:
    return printable(text[:_ROW_LENGTH]).replace("\n", " ").replace("\t", " ")
