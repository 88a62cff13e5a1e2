"""`mod.sound`: what should be heard. The overlay, or the game's own mixer, plays it."""

from __future__ import annotations

import functools
import re
from collections import deque
from dataclasses import dataclass
from typing import Final
from weakref import WeakKeyDictionary

from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.fs.files import Resource
from modhost.core.limits import MEGABYTE, FixedLimit
from modhost.core.ownership.owner import Owner, Registration, current_owner
from modhost.core.ownership.resources import ResourcePath, resource
from modhost.core.ownership.restorable import repeatable

SOUND_BYTES = FixedLimit(8 * MEGABYTE, "bytes in a sound", "Play it with mod.sound.music.")

_FORMATS: Final = re.compile(rb"RIFF....WAVE|OggS|ID3|\xff[\xe0-\xff]", re.DOTALL)
_WAITING: Final = 32
"""Older sounds that nothing has played are dropped."""


@dataclass
class SoundFile:
    """One file of one mod, which is checked and reported once."""

    file: Resource
    where: str
    is_damaged: bool = False


class Playback(Registration):
    """A sound or a piece of music. `cancel` stops it."""

    __noun__ = "sound"

    def __init__(self, sounds: Sounds, source: SoundFile, volume: float, *, loop: bool) -> None:
        super().__init__()
        self.file: Final = source.file
        """What to play."""
        self.volume: Final = volume
        """From 0 to 1."""
        self.loop: Final = loop
        """Whether it repeats until it is cancelled."""
        self.since = self.born
        """Internal: when it first began, which undo and restarts keep."""
        self._sounds, self._source = sounds, source

    def report(self, error: ModError) -> None:
        """Record that its file cannot be played. That file is not tried again."""
        self.cancel()
        if not self._source.is_damaged:
            self._source.is_damaged = True
            problem = ModError(f"{self.file.name} is not played: {error.message}")
            self.owner.report(problem, where=self._source.where)

    def release(self) -> None:
        self._sounds.forget(self)


class Sounds:
    """Sound effects and music. Each stops when its mod unloads."""

    def __init__(self) -> None:
        self.volume = 1.0
        """The player's volume, from 0 to 1. The console's `volume` changes it."""
        self._started: deque[Playback] = deque(maxlen=_WAITING)
        self._loops: list[Playback] = []
        self._music: list[Playback] = []
        self._kept_since: dict[str, int] = {}
        """The `since` of the music that each mod last began in a keep."""
        self._files: WeakKeyDictionary[Owner, dict[object, SoundFile]] = WeakKeyDictionary()

    @expose
    @repeatable
    def play(self, path: ResourcePath, volume: float = 1, loop: bool = False) -> Playback:
        """Play one of the mod's WAV, OGG or MP3 files, at a volume from 0 to 1."""
        playback = self._begin(path, volume, loop=loop, is_music=False)
        if playback.active:
            (self._loops if loop else self._started).append(playback)
        return playback

    @expose
    @repeatable
    def music(self, path: ResourcePath, volume: float = 1) -> Playback:
        """Replace the music, which repeats. When this ends, what another mod played returns."""
        playback = self._begin(path, volume, loop=True, is_music=True)
        if playback.active:
            for earlier in [each for each in self._music if each.owner is playback.owner]:
                earlier.cancel()
            self._keep_age(playback)
            self._music.append(playback)
        return playback

    @property
    def current_music(self) -> Playback | None:
        """The music that should be playing.

        Of the mods' it is the newest from play, or else that of the last start-up in load order.
        The game's own replaces that if it is newer.
        """
        if len(self._music) < 2:
            return next(iter(self._music), None)
        of_mods = (each for each in self._music if each.owner.is_mod)
        first = max(of_mods, key=_precedence, default=self._music[0])
        of_game = (each for each in self._music if not each.owner.is_mod)
        return max((first, *of_game), key=lambda each: each.since)

    @property
    def loops(self) -> list[Playback]:
        """The repeating sounds that should be playing."""
        return list(self._loops)

    def take_started(self) -> list[Playback]:
        """Return the single sounds begun since the last call. Stop each that is not `active`."""
        started = list(self._started)
        self._started.clear()
        return started

    def forget(self, playback: Playback) -> None:
        """Internal: drop a sound that was cancelled."""
        for playing in (self._started, self._loops, self._music):
            if playback in playing:
                playing.remove(playback)

    def _keep_age(self, music: Playback) -> None:
        """Stop a keep's music from counting as new when a restart runs that keep again."""
        if music.call and (scope := music.call.scope.root).kind == "keep":
            id, calls = scope.owner.id, scope.owner.calls
            if not calls.has_started or music.born < calls.started:
                music.since = self._kept_since.get(id, music.since)
            self._kept_since[id] = music.since

    def _begin(self, path: ResourcePath, volume: float, *, loop: bool, is_music: bool) -> Playback:
        if not (isinstance(volume, int | float) and 0 <= volume <= 1):
            raise ModError(f"a sound's volume is from 0 to 1, not {volume!r:.40}.")
        file, owner = resource(path), current_owner()
        known, key = self._files.setdefault(owner, {}), (is_music, file.cache_key)
        if is_new := key not in known:
            known[key] = SoundFile(file, owner.faults.calling_line())
        playback = Playback(self, known[key], volume, loop=loop)
        playback.hold() if loop else owner.hold(playback)  # One that plays once is no loss.
        if known[key].is_damaged:
            playback.cancel()
        elif is_new:
            try:
                file.load(functools.partial(_checked, is_music=is_music))
            except ModError as error:
                playback.report(error)
        return playback


def _checked(data: bytes, *, is_music: bool) -> bytes:
    if not _FORMATS.match(data):
        raise ModError("it is not WAV, OGG or MP3. Save it again as one of those.")
    SOUND_BYTES.check(0 if is_music else len(data), "it is too large")
    return data


def _precedence(music: Playback) -> tuple[bool, int]:
    if music.call and (scope := music.call.scope.root).kind == "start-up":
        return False, scope.owner.rank
    return True, music.since
