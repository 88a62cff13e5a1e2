"""A game's images and sounds, loaded through the mods' overrides."""

import io
import os
import re
from pathlib import Path

import pygame

from modhost import Assets, ModError
from modhost.pygame.images import decode_image, for_display

DAMAGED_SOUND = "this sound is damaged. Save it again as WAV, OGG or MP3."
_WAV_RATE = re.compile(rb"RIFF.{0,4096}?fmt .{8}(....)", re.DOTALL)
_LOWEST_RATE = 1000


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


def decode_sound(data: bytes) -> pygame.mixer.Sound:
    """Return the sound in a WAV, OGG or MP3 file, or raise `ModError`."""
    try:
        sound = pygame.mixer.Sound(file=sound_stream(data))
    except pygame.error:
        raise ModError(DAMAGED_SOUND) from None
    if not sound.get_length():  # Playing it would crash pygame.
        raise ModError("this sound is empty, or cut short. Save it again.")
    return sound


def sound_stream(data: bytes) -> io.BytesIO:
    """Return a file for the mixer, which would take gigabytes to resample a few hertz."""
    if (rate := _WAV_RATE.match(data)) and int.from_bytes(rate[1], "little") < _LOWEST_RATE:
        raise ModError("this sound's sample rate is too low. Save it again at 44,100 Hz.")
    return io.BytesIO(data)
