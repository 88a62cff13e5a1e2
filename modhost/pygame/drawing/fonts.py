"""A typeface made of several fonts, so that a line which mixes scripts draws every character."""

import functools
import itertools
from contextlib import suppress
from typing import Final, Literal, TypeAlias

import pygame
import pygame.freetype
from pygame import Surface

Style: TypeAlias = Literal["small", "label", "body", "bold", "title", "huge", "mono"]

_SIZES: Final = {"small": 13, "label": 13, "title": 19, "huge": 32, "mono": 14}
_BODY_SIZE: Final = 15
_SANS: Final = "dejavusans,segoeui,helveticaneue,notosans,arial"
_MONO: Final = "dejavusansmono,consolas,menlo,couriernew"
_OTHER_SCRIPTS: Final = (
    *("notosanscjksc", "notosanscjkjp", "sourcehansanssc", "microsoftyahei", "pingfangsc"),
    *("hiraginosansgb", "wenquanyimicrohei", "wenquanyizenhei", "droidsansfallback", "simhei"),
    *("yugothic", "hiraginosans", "malgungothic", "applesdgothicneo", "nanumgothic"),
    *("notosansthai", "leelawadeeui", "notosansdevanagari", "nirmalaui", "dejavusans"),
    *("segoeuisymbol", "arialunicodems", "unifont"),
)


class Typeface:
    """One style of text. Each character is drawn by the first font that has it."""

    def __init__(self, style: Style) -> None:
        pygame.font.init()
        pygame.freetype.init()
        self._is_bold = style in ("label", "bold", "title", "huge")
        self._size = _SIZES.get(style, _BODY_SIZE)
        self._names = _MONO if style == "mono" else _SANS, *_OTHER_SCRIPTS
        # Not on the class: a font is valid only until pygame quits.
        self._load = functools.cache(self._load_font)
        self._font_for = functools.lru_cache(8192)(self._find_font)
        self._main = self._font_for("a")

    def width(self, text: str) -> int:
        return sum(font.size(run)[0] for font, run in self._runs(text))

    def render(self, text: str, colour: str) -> Surface:
        """Return a row of text, as tall as the main font's."""
        runs = self._runs(text)
        if len(runs) == 1 and runs[0][0] is self._main:
            return self._main.render(text, True, colour)
        image, x = Surface((self.width(text), self._main.get_height()), pygame.SRCALPHA), 0
        for font, run in runs:
            if width := font.size(run)[0]:
                at = x, self._main.get_ascent() - font.get_ascent()
                image.blit(font.render(run, True, colour), at, None, pygame.BLEND_RGBA_MAX)
                x += width
        return image

    def _runs(self, text: str) -> list[tuple[pygame.Font, str]]:
        if text.isascii():
            return [(self._main, text)]
        return [(font, "".join(run)) for font, run in itertools.groupby(text, self._font_for)]

    def _find_font(self, character: str) -> pygame.Font:
        fonts = filter(None, map(self._load, self._names))
        # Only freetype says which characters a font lacks.
        having = (font for font, outlines in fonts if outlines.get_metrics(character) != [None])
        return next(having, None) or self._font_for("a")

    def _load_font(self, names: str) -> tuple[pygame.Font, pygame.freetype.Font] | None:
        if file := pygame.font.match_font(names, bold=self._is_bold):
            with suppress(OSError, pygame.error):  # The system lists a font that is damaged.
                return pygame.Font(file, self._size), pygame.freetype.Font(file, self._size)
        if names != self._names[0]:
            return None
        size = self._size * 3 // 2  # pygame's own font is a third smaller than it is asked to be.
        return pygame.Font(None, size), pygame.freetype.Font(None, size)
