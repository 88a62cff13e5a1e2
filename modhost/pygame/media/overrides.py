"""A game's images and sounds, loaded through the mods' overrides."""

import os
from pathlib import Path

import pygame

from modhost import Assets
from modhost.pygame.media.images import decode_image, for_display
from modhost.pygame.media.sounds import decode_sound


class Media:
    """The images and sounds in the game's `folder`, each replaced by a mod's if one overrides it.

    Results are cached until the override changes, so ask again whenever you draw or play. Neither
    a window nor an audio device is needed.
    """

    def __init__(self, assets: Assets, folder: str | os.PathLike[str]) -> None:
        self._assets, self._folder = assets, Path(folder)
        self._images: dict[str, pygame.Surface] = {}
        self._sounds: dict[str, pygame.mixer.Sound] = {}
        assets.on_change.add(self._forget)

    def image(self, path: str) -> pygame.Surface:
        """Return an image, by its path in the folder."""
        if path not in self._images:
            image = self._assets.load(path, decode_image)
            self._images[path] = image or for_display(pygame.image.load(self._folder / path))
        return self._images[path]

    def sound(self, path: str) -> pygame.mixer.Sound | None:
        """Return a sound, by its path in the folder, or None if the mixer is not running."""
        if not pygame.mixer.get_init():
            return None
        if path not in self._sounds:
            sound = self._assets.load(path, decode_sound)
            self._sounds[path] = sound or pygame.mixer.Sound(self._folder / path)
        return self._sounds[path]

    def play(self, path: str, volume: float = 1) -> None:
        """Play a sound, if the mixer is running. `host.sound.volume` is the player's volume."""
        if sound := self.sound(path):
            sound.set_volume(volume)
            sound.play()

    def _forget(self, path: str) -> None:
        self._images.pop(path, None)
        self._sounds.pop(path, None)
