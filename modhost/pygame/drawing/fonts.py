"""A typeface made of several fonts, so that a line which mixes scripts draws every character."""

import functools
import itertools
from contextlib import suppress
from typing import Final, Literal, TypeAlias
from unicodedata import bidirectional

import pygame
import pygame.freetype
from pygame import Surface

from modhost.pygame.drawing.direction import Run, has_right_to_left, runs_of, without_marks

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
    *("segoeuisymbol", "notosansarabic", "notosanshebrew", "geezapro", "arialhebrew", "segoeui"),
    *("arialunicodems", "unifont"),
)
_VOWEL_ROOM: Final = 3
"""Pixels above and below a row, for the vowels of Hebrew and Arabic."""


class Typeface:
    """One style of text. Each character is drawn by the first font that has it."""

    def __init__(self, style: Style) -> None:
        pygame.font.init()
        pygame.freetype.init()
        self._is_bold = style in ("label", "bold", "title", "huge")
        self._size = _SIZES.get(style, _BODY_SIZE)
        self._names = _MONO if style == "mono" else _SANS, *_OTHER_SCRIPTS
        # Not on the class: a font is valid only until pygame quits.
        self._sources: dict[pygame.Font, tuple[str | None, int]] = {}
        self._load = functools.cache(self._load_font)
        self._font_for = functools.lru_cache(8192)(self._find_font)
        self._main = self._font_for("a")
        self._shaping = functools.cache(self._load_shaping)

    def width(self, text: str) -> int:
        return sum(font.size(run)[0] for font, run in self._runs(text))

    def caret(self, text: str, index: int) -> int:
        """Return how far from a row's left edge the caret is, after `index` characters."""
        if not has_right_to_left(text):
            return self.width(text[:index])
        x = 0
        for run in runs_of(text):
            if 0 <= max(0, index - 1) - run.start < len(run.text):
                typed = self._run_width(run._replace(text=run.text[: index - run.start]))
                return x + (self._run_width(run) - typed if run.is_reversed else typed)
            x += self._run_width(run)
        return x

    def render(self, text: str, colour: str) -> Surface:
        """Return a row of text, whose middle is that of a row in the main font."""
        runs = self._runs(text)
        if len(runs) == 1 and runs[0][0] is self._main:
            return self._main.render(runs[0][1], True, colour)
        x, room = 0, _VOWEL_ROOM * has_right_to_left(text)
        image = Surface((self.width(text), self._main.get_height() + 2 * room), pygame.SRCALPHA)
        for font, run in runs:
            if width := font.size(run)[0]:
                at = x, room + self._main.get_ascent() - font.get_ascent()
                image.blit(font.render(run, True, colour), at, None, pygame.BLEND_RGBA_MAX)
                x += width
        return image

    def _runs(self, text: str) -> list[tuple[pygame.Font, str]]:
        """Return the parts of a row from left to right, each with its font."""
        if text.isascii():
            return [(self._main, text)]
        if not has_right_to_left(text):
            return self._by_font(text)
        return [part for run in runs_of(text) for part in self._parts(run)]

    def _run_width(self, run: Run) -> int:
        return sum(font.size(part)[0] for font, part in self._parts(run))

    def _by_font(self, text: str) -> list[tuple[pygame.Font, str]]:
        groups = itertools.groupby(without_marks(text), self._font_for)
        return [(font, "".join(part)) for font, part in groups]

    def _parts(self, run: Run) -> list[tuple[pygame.Font, str]]:
        parts = self._by_font(run.text)
        if not run.is_reversed:
            return parts
        script = "Arab" if "AL" in map(bidirectional, run.text) else "Hebr"
        return [(self._shaping(font, script), part) for font, part in reversed(parts)]

    def _load_shaping(self, font: pygame.Font, script: str) -> pygame.Font:
        """Return a copy of a font that joins letters, mirrors brackets and draws from the right."""
        copy = pygame.Font(*self._sources[font])
        with suppress(pygame.error):  # SDL_ttf was built without HarfBuzz.
            copy.set_script(script)
            copy.set_direction(pygame.DIRECTION_RTL)
        return copy

    def _find_font(self, character: str) -> pygame.Font:
        fonts = filter(None, map(self._load, self._names))
        # Only freetype says which characters a font lacks.
        having = (font for font, outlines in fonts if outlines.get_metrics(character) != [None])
        return next(having, None) or self._font_for("a")

    def _load_font(self, names: str) -> tuple[pygame.Font, pygame.freetype.Font] | None:
        if file := pygame.font.match_font(names, bold=self._is_bold):
            with suppress(OSError, pygame.error):  # The system lists a font that is damaged.
                return self._open(file, self._size)
        if names != self._names[0]:
            return None
        size = self._size * 3 // 2  # pygame's own font is a third smaller than it is asked to be.
        return self._open(None, size)

    def _open(self, file: str | None, size: int) -> tuple[pygame.Font, pygame.freetype.Font]:
        font = pygame.Font(file, size)
        self._sources[font] = file, size
        return font, pygame.freetype.Font(file, size)
