"""Colours, text and buttons. Whatever it is given is drawn as plain text, and cut to fit."""

import functools
from bisect import bisect_right
from collections.abc import Callable
from typing import Final, Literal, TypeAlias

import pygame
from pygame import Rect, Surface

from modhost import printable
from modhost.tower.descriptions import one_line

Action: TypeAlias = Callable[[], object]
Style: TypeAlias = Literal["small", "label", "body", "bold", "title", "huge", "mono"]

COLOURS: Final = {
    "red": "#ff6b74",
    "green": "#7ddc6a",
    "yellow": "#ffd45e",
    "blue": "#6cb2ff",
    "magenta": "#e58fe0",
    "cyan": "#6fe3e1",
    "white": "#eef0f8",
    "grey": "#9aa1bd",
    "night": "#100f1a",
    "panel": "#1c1b2e",
    "raised": "#2c2c47",
    "edge": "#45486b",
}

_SIZES: Final = {"small": 13, "label": 13, "title": 19, "huge": 32, "mono": 14}
_BODY_SIZE: Final = 15
_SANS: Final = "dejavusans,segoeui,helveticaneue,notosans,arial"
_MONO: Final = "dejavusansmono,consolas,menlo,couriernew"
_CJK: Final = (
    "notosanscjksc,notosanscjkjp,sourcehansanssc,microsoftyahei,pingfangsc,hiraginosansgb,"
    "wenquanyimicrohei,wenquanyizenhei,droidsansfallback,simhei,simsun,arialunicodems"
)
_FIRST_CJK: Final = "\u2e80"
_LONGEST_ROW: Final = 400
_LONGEST_TEXT: Final = 20_000


def colour_of(name: str, alpha: int = 255) -> pygame.Color:
    colour = pygame.Color(COLOURS.get(name, COLOURS["white"]))
    colour.a = alpha
    return colour


class Pen:
    """Draws one frame, and remembers what a click on each part of it does."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.mouse = (-1, -1)
        self._hotspots: list[tuple[Rect, Action]] = []
        # Not on the class: a font dies with the pygame session that made it.
        self._font = functools.cache(_load_font)
        self._rendered = functools.lru_cache(1024)(self._render)
        self._wrapped = functools.lru_cache(1024)(self._wrap)

    def begin(self, surface: Surface) -> None:
        self.surface = surface
        self._hotspots.clear()

    def on_click(self, area: Rect, action: Action = lambda: None) -> None:
        self._hotspots.append((area, action))

    def action_at(self, point: tuple[int, int]) -> Action | None:
        return next((do for area, do in reversed(self._hotspots) if area.collidepoint(point)), None)

    def wrap(self, text: str, width: int, style: Style = "body", most: int = 0) -> list[str]:
        """Its rows. With `most`, an ellipsis ends the last one if there were more."""
        length = min(_LONGEST_TEXT, (most + 1) * _LONGEST_ROW) if most else _LONGEST_TEXT
        rows = self._wrapped(text[:length], width, style)
        if len(text) > length or 0 < most < len(rows):
            rows = rows[: most or None]
            return [*rows[:-1], f"{rows[-1]}…"]
        return list(rows)

    def width(self, text: str, style: Style = "body") -> int:
        return self._font_for(text, style).size(text)[0]

    def text(
        self,
        text: str,
        at: tuple[float, float],
        colour: str = "white",
        style: Style = "body",
        *,
        anchor: str = "midleft",
        width: int = 2000,
        outline: bool = False,
    ) -> Rect:
        """One row, with its `anchor` on `at`."""
        row = one_line(text[:_LONGEST_ROW])
        image = self._rendered(row, colour, style, width, outline)
        area = image.get_rect(**{anchor: at})
        self.surface.blit(image, area)
        return area

    def wash(self, area: Rect, colour: str, alpha: int) -> None:
        area = area.clip(self.surface.get_rect())
        sheet = Surface(area.size)
        sheet.fill(colour_of(colour))
        sheet.set_alpha(alpha)
        self.surface.blit(sheet, area)

    def box(self, area: Rect, fill: str = "panel", edge: str = "edge") -> None:
        pygame.draw.rect(self.surface, colour_of(fill), area, border_radius=6)
        pygame.draw.rect(self.surface, colour_of(edge), area, width=1, border_radius=6)

    def buttons(self, x: int, y: int, *buttons: tuple[str, str, Action]) -> None:
        """A row of (key, label, action), from `x` rightwards and centred on `y`."""
        for key, label, action in buttons:
            area = Rect(x, y - 13, self._button_width(key, label), 26)
            self.box(area, "edge" if area.collidepoint(self.mouse) else "raised", "raised")
            after = self.text(key, (x + 8, y), "yellow", "label").right
            self.text(label, (after + 6, y), "white", "small")
            self.on_click(area, action)
            x = area.right + 6

    def buttons_width(self, *buttons: tuple[str, str, Action]) -> int:
        return sum(self._button_width(key, label) + 6 for key, label, _ in buttons) - 6

    def _button_width(self, key: str, label: str) -> int:
        return self.width(key, "label") + self.width(label, "small") + 22

    def _font_for(self, text: str, style: Style) -> pygame.Font:
        return self._font(style, max(text, default="") >= _FIRST_CJK)

    def _fitting(self, text: str, width: int, style: Style) -> int:
        """How many characters fit: one at least."""
        if len(text) <= _LONGEST_ROW and self.width(text, style) <= width:
            return len(text)
        lengths = range(1, min(len(text), _LONGEST_ROW) + 1)
        return max(1, bisect_right(lengths, width, key=lambda n: self.width(text[:n], style)))

    def _wrap(self, text: str, width: int, style: Style) -> tuple[str, ...]:
        rows = []
        for rest in printable(text).expandtabs(4).split("\n"):
            while (count := self._fitting(rest, width, style)) < len(rest):
                space = rest.rfind(" ", count // 3 + 1, count + 1)
                rows.append(rest[: space if space > 0 else count])
                rest = rest[space + 1 if space > 0 else count :]
            rows.append(rest)
        return tuple(rows)

    def _render(self, row: str, colour: str, style: Style, width: int, outline: bool) -> Surface:
        if self.width(row, style) > width:
            row = row[: self._fitting(row, width - self.width("…", style), style)] + "…"
        if not self.width(row, style):
            return Surface((0, 0))
        font = self._font_for(row, style)
        face = font.render(row, True, colour_of(colour))
        if not outline:
            return face
        image = Surface((face.width + 2, face.height + 2), pygame.SRCALPHA)
        shadow = font.render(row, True, "black")
        image.fblits([(shadow, (x, y)) for x in range(3) for y in range(3)])
        image.blit(face, (1, 1))
        return image


def _load_font(style: Style, is_cjk: bool) -> pygame.Font:
    names = _MONO if style == "mono" else _SANS
    is_bold, size = style in ("label", "bold", "title", "huge"), _SIZES.get(style, _BODY_SIZE)
    file = pygame.font.match_font(f"{_CJK},{names}" if is_cjk else names, bold=is_bold)
    # pygame's own font comes out a third smaller than it is asked for.
    return pygame.Font(file, size if file else size * 3 // 2)
