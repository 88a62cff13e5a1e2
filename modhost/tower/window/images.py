"""Decoding image files, and noticing when they change."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

import pygame
from pygame import Surface

from modhost import Assets, Fault, ModError, Resource
from modhost.pygame.media.images import IMAGE_PIXELS, decode_image
from modhost.world import TileImage

_PIXELS_KEPT: Final = 4 * IMAGE_PIXELS.value
_GAME_FOLDER: Final = Path(__file__).parents[1]


class ImageCache:
    """Decoded image files. One that cannot be used is reported once, until it changes."""

    def __init__(self, report: Callable[[Fault], None]) -> None:
        self.assets = Assets()
        """The host's, once there is one."""
        self.report = report
        """Called for each image that cannot be used."""
        self._overrides: dict[str, tuple[bytes, Surface]] = {}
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
            self.report(fault)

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
            if image := self._override(name):
                self._decoded[name] = image, image
                return image
            version: object = None
            try:
                data = file.read_bytes()
                version = hash(data)
                if name not in self._decoded or self._decoded[name][0] != version:
                    self._decoded[name] = version, file.load(decode_image)
            except ModError as error:
                if name not in self._decoded or self._decoded[name][0] != version:
                    self._decoded[name] = version, None
                    self.report(Fault(mod, name, f"drawn as a placeholder: {error.message}"))
        return self._decoded[name][1]

    def _override(self, name: str) -> Surface | None:
        """Return a mod's image in place of one of the tower's, such as sprites/wall.png."""

        def decode(data: bytes) -> Surface:
            if name not in self._overrides or self._overrides[name][0] != data:
                self._overrides[name] = data, decode_image(data)
            return self._overrides[name][1]

        if not Path(name).is_relative_to(_GAME_FOLDER):
            return None
        return self.assets.load(Path(name).relative_to(_GAME_FOLDER).as_posix(), decode)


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
