"""A pygame surface that is shown over a pyglet window."""

import math
from typing import TYPE_CHECKING, Final

import pygame

from modhost.pyglet.texture import ScreenTexture

if TYPE_CHECKING:
    from pyglet.window import BaseWindow

_LEAST_WIDTH, _LEAST_HEIGHT = 640, 480
"""On a dense display the picture is enlarged, but not so far that it has less room than this."""
_BYTES_PER_PIXEL: Final = 4


class WindowCanvas:
    """A transparent picture that covers the window. It is uploaded only when it has changed."""

    def __init__(self, window: "BaseWindow") -> None:
        self._window = window
        self._texture: ScreenTexture | None = None
        self._resize((1, 1))

    def point_at(self, x: float, y: float) -> tuple[int, int]:
        """Return the pixel at a point of the window, whose y goes up."""
        (width, height), (across, down) = self._window.get_size(), self._size()
        top = height - 1 - y
        return math.floor(x * across / max(1, width)), math.floor(top * down / max(1, height))

    def cleared(self) -> pygame.Surface:
        """Return the surface for a new frame."""
        if (size := self._size()) != self._surface.size:
            self._resize(size)
        elif not self._is_blank:
            self._surface.fill(0)
        return self._surface

    def show(self) -> None:
        """Draw the surface over what the window holds."""
        if has_changed := self._pixels != self._shown:
            self._shown[:] = self._pixels
            self._is_blank = self._shown == bytes(len(self._shown))
        if not self._is_blank:
            self._texture = self._texture or ScreenTexture()
            pixels = self._pixels if has_changed else None
            self._texture.draw(pixels, self._surface.size, self._window.get_framebuffer_size())

    def _size(self) -> tuple[int, int]:
        width, height = self._window.get_framebuffer_size()
        scale = max(1, min(self._window.scale, width / _LEAST_WIDTH, height / _LEAST_HEIGHT))
        return max(1, round(width / scale)), max(1, round(height / scale))

    def _resize(self, size: tuple[int, int]) -> None:
        self._pixels = bytearray(size[0] * size[1] * _BYTES_PER_PIXEL)
        self._shown, self._is_blank = self._pixels.copy(), True
        self._surface = pygame.image.frombuffer(self._pixels, size, "BGRA")  # Its fastest order.
