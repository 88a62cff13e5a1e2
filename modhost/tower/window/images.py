"""Decoding image files, and noticing when they change."""

import io
import struct
from collections.abc import Callable
from typing import Final

import pygame
from pygame import Surface

from modhost import Fault, ModError, Resource
from modhost.tower.limits import IMAGE_PIXELS
from modhost.world import TileImage

_PIXELS_KEPT: Final = 4 * IMAGE_PIXELS.value
_JPEG_FRAMES: Final = (0xC0, 0xC1, 0xC2)


class ImageCache:
    """Decoded image files. One that cannot be used is reported once, until it changes."""

    def __init__(self, report: Callable[[Fault], None]) -> None:
        self._report = report
        self._decoded: dict[str, tuple[object, Surface | None]] = {}
        self._checked: set[str] = set()
        self._reported: set[Fault] = set()

    def recheck(self) -> None:
        """Read each file again when it is next drawn."""
        images = (image for _, image in self._decoded.values() if image)
        if sum(image.width * image.height for image in images) > _PIXELS_KEPT:
            self._decoded = {k: v for k, v in self._decoded.items() if k in self._checked}
        self._checked.clear()

    def report_once(self, fault: Fault) -> None:
        if fault not in self._reported:
            self._reported.add(fault)
            self._report(fault)

    def cut(self, tile: TileImage, mod: str) -> Surface | None:
        """Return the tile, scaled and flipped, or None if a placeholder is needed."""
        if (image := self._file(tile.file, mod)) is None:
            return None
        if tile.rect is not None:
            if not (area := image.get_rect().clip(*(min(abs(n), 2**20) for n in tile.rect))):
                return None
            image = image.subsurface(area)
        if tile.transparent_color is not None:
            image = image.copy()
            with pygame.PixelArray(image) as pixels:  # A colour key would discard the alpha.
                pixels.replace(tile.transparent_color, (0, 0, 0, 0))
        if tile.size is not None:
            image = scaled(image, tile.size, keep_aspect=tile.keeps_aspect)
        if tile.flipped_diagonally:
            image = pygame.transform.flip(pygame.transform.rotate(image, 90), False, True)
        if tile.flipped_horizontally or tile.flipped_vertically:
            image = pygame.transform.flip(image, tile.flipped_horizontally, tile.flipped_vertically)
        return image

    def _file(self, file: Resource, mod: str) -> Surface | None:
        name = str(file)
        if name not in self._checked:
            self._checked.add(name)
            version: object = None
            try:
                data = file.read_bytes()
                version = hash(data)
                if name not in self._decoded or self._decoded[name][0] != version:
                    self._decoded[name] = version, _decode(data)
            except ModError as error:
                if name not in self._decoded or self._decoded[name][0] != version:
                    self._decoded[name] = version, None
                    self._report(Fault(mod, name, f"drawn as a placeholder: {error.message}"))
        return self._decoded[name][1]


def scaled(image: Surface, size: tuple[float, float], *, keep_aspect: bool = False) -> Surface:
    """Stretch an image to `size`, or fit and centre it there. An absurd size is ignored."""
    width, height = max(1, round(size[0])), max(1, round(size[1]))
    if (width + height) ** 2 > 4 * IMAGE_PIXELS.value:
        return image
    if not keep_aspect:
        return pygame.transform.scale(image, (width, height))
    box, image = Surface((width, height), pygame.SRCALPHA), fitted(image, (width, height))
    box.blit(image, image.get_rect(center=box.get_rect().center))
    return box


def fitted(image: Surface, size: tuple[int, int]) -> Surface:
    """Scale an image to be as large as fits, with its shape kept."""
    width, height = image.get_rect().fit((0, 0), size).size
    return pygame.transform.scale(image, (max(1, width), max(1, height)))


def placeholder(size: tuple[int, int]) -> Surface:
    checks = Surface((2, 2), pygame.SRCALPHA)
    checks.fill("#2a1030")
    checks.set_at((0, 0), "#d040c0")
    checks.set_at((1, 1), "#d040c0")
    return pygame.transform.scale(checks, size)


def _decode(data: bytes) -> Surface:
    try:
        width, height = _size(data)
        IMAGE_PIXELS.check(width * height, f"it has too many pixels, {width} x {height}")
        return pygame.image.load(io.BytesIO(data)).convert_alpha()
    except (pygame.error, struct.error):
        raise ModError("this image is damaged. Save it again as a PNG.") from None


def _size(data: bytes) -> tuple[int, ...]:
    """Return the size in an image's header, since a small file can unpack to gigabytes."""
    if data.startswith(b"\x89PNG"):
        return struct.unpack_from(">II", data, 16)
    if data.startswith(b"BM"):
        return tuple(map(abs, struct.unpack_from("<ii", data, 18)))
    if data.startswith(b"\xff\xd8"):
        at = 2
        while (marker := struct.unpack_from(">xBH", data, at))[0] not in _JPEG_FRAMES:
            at += 2 + marker[1]
        return struct.unpack_from(">HH", data, at + 5)[::-1]
    raise ModError("this is not a PNG, JPEG or BMP image. Save it again as a PNG.")
