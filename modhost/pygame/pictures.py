"""The decoded images of one panel."""

from collections.abc import Callable
from typing import Final

import pygame
from pygame import Surface

from modhost import ModError, Resource
from modhost.pygame.images import IMAGE_PIXELS, decode_image, placeholder

_PIXELS_KEPT: Final = 2 * IMAGE_PIXELS.value


class Pictures:
    """Images by file. One that cannot be used is reported, and drawn as a checkerboard."""

    def __init__(self, report: Callable[[ModError], object]) -> None:
        self._report = report
        self._decoded: dict[str, Surface] = {}
        self._pixels = 0

    def get(self, file: Resource | None) -> Surface:
        if (name := str(file)) not in self._decoded:
            image = placeholder((16, 16))
            try:
                if file is not None and self._pixels > _PIXELS_KEPT:
                    raise ModError("the panel's images have too many pixels. Use smaller ones.")
                image = decode_image(file.read_bytes()) if file else image
            except ModError as error:
                self._report(ModError(f"{name} is not drawn: {error.message}"))
            self._decoded[name] = image
            self._pixels += image.width * image.height
        return self._decoded[name]

    def draw(self, target: Surface, file: Resource | None, area: pygame.Rect) -> None:
        """Draw an image as large as fits in `area`. Small ones keep their sharp pixels."""
        image = self.get(file)
        place = image.get_rect().fit(area)
        if place.colliderect(target.get_clip()):
            is_reduced = place.width < image.width and image.get_bitsize() >= 24
            scale = pygame.transform.smoothscale if is_reduced else pygame.transform.scale
            target.blit(scale(image, place.size), place)
