"""Decoding sounds, and playing what `host.sound` says should be heard."""

import io
import re
from contextlib import suppress
from typing import Final
from weakref import WeakKeyDictionary

import pygame
from pygame import mixer

from modhost import ModError, Owner, Playback, Sounds

_CHANNELS: Final = 32
_DAMAGED: Final = "this sound is damaged. Save it again as WAV, OGG or MP3."
_WAV_RATE: Final = re.compile(rb"RIFF.{0,4096}?fmt .{8}(....)", re.DOTALL)
_LOWEST_RATE: Final = 1000
_SILENCE: Final = bytes(960)


class Speaker:
    """Call `update` once a frame. The mixer starts at the first sound, if there is a device."""

    def __init__(self, sounds: Sounds) -> None:
        self._sounds = sounds
        self._has_device: bool | None = None
        self._decoded: WeakKeyDictionary[Owner, dict[object, mixer.Sound]] = WeakKeyDictionary()
        self._playing: dict[Playback, tuple[mixer.Channel, mixer.Sound]] = {}
        self._music: Playback | None = None
        self._music_key: object = None

    def is_available(self) -> bool:
        """Start the mixer if that has not been tried, and return whether it runs."""
        if self._has_device is None:
            with suppress(pygame.error, NotImplementedError):
                mixer.init()
                mixer.set_num_channels(max(_CHANNELS, mixer.get_num_channels()))
            self._has_device = bool(pygame.mixer and mixer.get_init())
        return self._has_device and bool(mixer.get_init())

    def update(self) -> None:
        sounds = self._sounds
        due = [*sounds.take_started(), *(e for e in sounds.loops if e not in self._playing)]
        if (
            not (due or self._playing or sounds.current_music or self._music)
            or not self.is_available()
        ):
            return
        for playback, (channel, sound) in list(self._playing.items()):
            if channel.get_sound() is not sound:
                del self._playing[playback]
            elif not playback.active:
                channel.stop()
                del self._playing[playback]
            if not channel.get_busy():
                channel.set_volume(1)  # The game may use it next.
        for playback in due:
            self._start(playback)
        for playback, (channel, _) in self._playing.items():
            channel.set_volume(playback.volume * sounds.volume)
        music = sounds.current_music
        if music is not self._music or (music and music.file.cache_key != self._music_key):
            self._change_music(music)
        if self._music is not None:
            mixer.music.set_volume(self._music.volume * sounds.volume)

    def _start(self, playback: Playback) -> None:
        decoded, name = self._decoded.setdefault(playback.owner, {}), playback.file.cache_key
        try:
            if name not in decoded:
                decoded[name] = playback.file.load(decode_sound)
        except ModError as error:
            playback.report(error)
            return
        # Unlike `find_channel`, playing a sound passes over the channels that the game reserved.
        if channel := mixer.Sound(buffer=_SILENCE).play():
            channel.set_volume(playback.volume * self._sounds.volume)
            channel.play(decoded[name], -1 if playback.loop else 0)
            self._playing[playback] = channel, decoded[name]

    def _change_music(self, music: Playback | None) -> None:
        self._music = music
        mixer.music.stop()
        mixer.music.unload()
        if music is not None:
            try:
                music.file.load(_play_music)
            except ModError as error:
                music.report(error)
            self._music_key = music.file.cache_key


def _play_music(data: bytes) -> bool:
    try:
        mixer.music.load(_stream(data))
        mixer.music.play(-1)
    except pygame.error:
        raise ModError(_DAMAGED) from None
    return True


def decode_sound(data: bytes) -> mixer.Sound:
    """Return the sound in a WAV, OGG or MP3 file, or raise `ModError`."""
    try:
        sound = mixer.Sound(file=_stream(data))
    except pygame.error:
        raise ModError(_DAMAGED) from None
    if not sound.get_length():  # Playing it would crash pygame.
        raise ModError("this sound is empty, or cut short. Save it again.")
    return sound


def _stream(data: bytes) -> io.BytesIO:
    """Return a file for the mixer, which would take gigabytes to resample a few hertz."""
    if (rate := _WAV_RATE.match(data)) and int.from_bytes(rate[1], "little") < _LOWEST_RATE:
        raise ModError("this sound's sample rate is too low. Save it again at 44,100 Hz.")
    return io.BytesIO(data)
