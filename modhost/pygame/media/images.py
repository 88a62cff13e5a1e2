"""Decoding and drawing images that may come from a stranger."""

import io
import struct
from collections.abc import Callable
from typing import Final

import pygame

from modhost import FixedLimit, ModError, Resource

IMAGE_PIXELS: Final = FixedLimit(4096 * 4096, "pixels in an image", "Shrink it to 4096 x 4096.")
IMAGE_SIDE: Final = FixedLimit(32_768, "pixels along one side of an image", "Split it up.")
_PIXELS_KEPT: Final = 2 * IMAGE_PIXELS.value
_JPEG_FRAMES: Final = (0xC0, 0xC1, 0xC2)


def decode_image(data: bytes) -> pygame.Surface:
    """Return the image in a PNG, JPEG, GIF or BMP file, or raise `ModError`."""
    try:
        _check_size(*_size(data))
        image = pygame.image.load(io.BytesIO(data))
        _check_size(*image.size)  # A GIF's picture may be larger than its header says.
        return for_display(image)
    except (pygame.error, struct.error):
        raise ModError("this image is damaged. Save it again as a PNG.") from None


def for_display(image: pygame.Surface) -> pygame.Surface:
    """Return an image in the format that draws fastest, if there is a window."""
    return image.convert_alpha() if pygame.display.get_surface() else image


def _check_size(width: int, height: int) -> None:
    IMAGE_PIXELS.check(width * height, f"it has too many pixels, {width} x {height}")
    IMAGE_SIDE.check(max(width, height), f"it is too long, {width} x {height}")


def _size(data: bytes) -> tuple[int, ...]:
    """Return the size in an image's header, since a small file can unpack to gigabytes."""
    if data.startswith(b"\x89PNG"):
        return struct.unpack_from(">II", data, 16)
    if data.startswith(b"GIF8"):
        return struct.unpack_from("<HH", data, 6)
    if data.startswith(b"BM"):
        return tuple(map(abs, struct.unpack_from("<ii", data, 18)))
    if data.startswith(b"\xff\xd8"):
        at = 2
        while (marker := struct.unpack_from(">xBH", data, at))[0] not in _JPEG_FRAMES:
            at += 2 + marker[1]
        return struct.unpack_from(">HH", data, at + 5)[::-1]
    raise ModError("this is not a PNG, JPEG, GIF or BMP image. Save it again as a PNG.")


def placeholder(size: tuple[int, int]) -> pygame.Surface:
    """Return the checkerboard that stands for an image that cannot be used."""
    checks = pygame.Surface((2, 2), pygame.SRCALPHA)
    checks.fill("#2a1030")
    checks.set_at((0, 0), "#d040c0")
    checks.set_at((1, 1), "#d040c0")
    return pygame.transform.scale(checks, size)


class Pictures:
    """Images by file. One that cannot be used is reported, and drawn as a checkerboard."""

    def __init__(self, report: Callable[[ModError], object]) -> None:
        self._report = report
        self._decoded: dict[object, pygame.Surface] = {}
        self._pixels = 0

    def get(self, file: Resource | None) -> pygame.Surface:
        if (key := file and file.cache_key) not in self._decoded:
            image = placeholder((16, 16))
            try:
                if file is not None and self._pixels > _PIXELS_KEPT:
                    raise ModError("the panel's images have too many pixels. Use smaller ones.")
                image = file.load(decode_image) if file else image
            except ModError as error:
                self._report(ModError(f"{file} is not drawn: {error.message}"))
            self._decoded[key] = image
            self._pixels += image.width * image.height
        return self._decoded[key]

    def draw(self, target: pygame.Surface, file: Resource | None, area: pygame.Rect) -> None:
        """Draw an image as large as fits in `area`. Small ones keep their sharp pixels."""
        image = self.get(file)
        place = image.get_rect().fit(area)
        if place.colliderect(target.get_clip()):
            is_reduced = place.width < image.width and image.get_bitsize() >= 24
            scale = pygame.transform.smoothscale if is_reduced else pygame.transform.scale
            target.blit(scale(image, place.size), place)
