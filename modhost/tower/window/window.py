"""The window itself, and its clock."""

import os
import sys
from time import monotonic
from typing import Any, Final

import anyio
import pygame

from modhost import STEP, Host, ModError, Replay
from modhost.tower.game import Tower
from modhost.tower.window.console import Scrollback
from modhost.tower.window.images import fitted
from modhost.tower.window.play_scene import Playing
from modhost.tower.window.replay_scene import Watching
from modhost.tower.window.screen import Screen

_DISPLAY_VARIABLES: Final = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
_SIZE: Final = (976, 700)
_MOST_TICKS_A_FRAME: Final = 15
"""After a longer stall the game goes on from where it was, instead of racing."""


class Window:
    def __init__(self, tower: Tower) -> None:
        try:
            surface = _open_display()
        except pygame.error as error:
            pygame.quit()
            raise ModError(f"there is no display for the window ({error}).") from None
        self.screen: Final = Screen(tower, surface)
        self.log: Final = Scrollback()
        self._has_begun = False
        if floor := tower.hero.map:
            pygame.display.set_icon(
                fitted(self.screen.looks.of_item("crown", floor).image, (64, 64))
            )

    def show(self, text: str, colour: str = "") -> None:
        """A problem is a toast too, and so is the host's news once the game has begun."""
        self.log.add(text, colour)
        if colour == "red" or (colour == "green" and self._has_begun):
            self.screen.toasts.add(text, colour)

    async def play(self, host: Host[Any]) -> None:
        await self._keep_time(self.playing(host))

    async def watch(self, replay: Replay) -> None:
        await self._keep_time(self.watching(replay))

    def playing(self, host: Host[Tower]) -> Playing:
        """For a caller that runs the frames itself."""
        self._has_begun = True
        return Playing(host, self.screen, self.log)

    def watching(self, replay: Replay) -> Watching:
        self._has_begun = True
        return Watching(replay, self.screen)

    def close(self) -> None:
        self.screen.close()
        pygame.quit()

    async def _keep_time(self, activity: Playing | Watching) -> None:
        due = monotonic()
        while not activity.is_over:
            due = max(due, monotonic() - _MOST_TICKS_A_FRAME * STEP)
            ticks = 1 + max(0, int((monotonic() - due) / STEP))
            await activity.frame(ticks)
            pygame.display.flip()
            due += ticks * STEP
            await anyio.sleep(max(0, due - monotonic()))


def _open_display() -> pygame.Surface:
    # A click that brings the window to the front counts.
    os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise pygame.error("DISPLAY is not set")  # Asking SDL would make Wayland print an error.
    pygame.display.init()
    driver = pygame.display.get_driver()
    if driver in ("offscreen", "dummy") and os.environ.get("SDL_VIDEODRIVER") != driver:
        raise pygame.error("no video device")
    pygame.font.init()
    pygame.display.set_caption("The tower")
    return pygame.display.set_mode(_SIZE, pygame.RESIZABLE)
