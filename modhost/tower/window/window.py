"""The window and its main loop."""

import os
import sys
from pathlib import Path
from time import monotonic
from typing import Any, Final

import anyio
import pygame

from modhost import STEP, CallbackList, Host, ModError, Replay, user_folder
from modhost.pygame import Media, Overlay
from modhost.tower.hud import Hud
from modhost.tower.window.images import fitted
from modhost.tower.window.play_scene import PlayScene
from modhost.tower.window.replay_scene import ReplayScene
from modhost.tower.window.screen import Screen
from modhost.tower.words import Words
from modhost.world import World

_DISPLAY_VARIABLES: Final = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
_SIZE: Final = (1160, 700)
_MAX_TICKS_PER_FRAME: Final = 15
"""After a longer stall, the game resumes where it was instead of catching up."""


class Window:
    """The tower's window, in which a game is played or a replay is watched."""

    def __init__(
        self, world: World, hud: Hud, words: Words, on_sound: CallbackList, quick_save_name: str
    ) -> None:
        try:
            surface = _open_display()
        except (pygame.error, UnicodeError) as error:
            pygame.quit()
            raise ModError(f"there is no display for the window ({error}).") from None
        self.screen: Final = Screen(world, hud, words, surface)
        self._quick_save = user_folder() / f"{quick_save_name}.json"
        self._on_sound = on_sound
        if floor := world.hero.map:
            crown = self.screen.sprites.of_item("crown", floor)
            pygame.display.set_icon(fitted(crown.image, (64, 64)))

    def show(self, text: str, colour: str = "") -> None:
        """Add text to the console. Problems, and the host's news during play, are toasts too."""
        self.screen.messages.show(text, colour)

    async def play(self, host: Host[Any]) -> None:
        await self._main_loop(self.play_scene(host))

    async def watch(self, replay: Replay) -> None:
        await self._main_loop(self.replay_scene(replay))

    def play_scene(self, host: Host[Any]) -> PlayScene:
        """Return the scene of a game, whose frames the caller runs."""
        scene = PlayScene(host, self.screen, self._quick_save)
        self._connect(host, scene.overlay)
        return scene

    def replay_scene(self, replay: Replay) -> ReplayScene:
        scene = ReplayScene(replay, self.screen)
        self._connect(replay.host, scene.overlay)
        return scene

    def close(self) -> None:
        self.screen.close()
        pygame.quit()

    def _connect(self, host: Host[Any], overlay: Overlay) -> None:
        """Let the host's mods override the tower's pictures and sounds, and play those sounds."""
        media = Media(host.assets, Path(__file__).parents[1])
        self.screen.sprites.images.assets = host.assets
        pygame.display.set_caption(self.screen.words("title"))

        def play(name: str) -> None:
            if host.sound.volume and overlay.speaker.is_available():
                media.play(f"sounds/{name}.wav", host.sound.volume)

        host.on_close.add(self._on_sound.add(play).cancel)

    async def _main_loop(self, scene: PlayScene | ReplayScene) -> None:
        due = monotonic()
        while not scene.is_over:
            due = max(due, monotonic() - _MAX_TICKS_PER_FRAME * STEP)
            ticks = 1 + max(0, int((monotonic() - due) / STEP))
            await scene.frame(ticks)
            pygame.display.flip()
            due += ticks * STEP
            await anyio.sleep(max(0, due - monotonic()))


def _open_display() -> pygame.Surface:
    # Also deliver the click that focuses the window.
    os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
    os.environ.setdefault("SDL_IME_SHOW_UI", "1")  # Or Windows shows no candidates.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # Or SIGTERM only asks whether to leave.
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise pygame.error("DISPLAY is not set")  # Asking SDL would make Wayland print an error.
    pygame.display.init()
    driver = pygame.display.get_driver()
    if driver in ("offscreen", "dummy") and os.environ.get("SDL_VIDEODRIVER") != driver:
        raise pygame.error("no video device")
    pygame.font.init()
    return pygame.display.set_mode(_SIZE, pygame.RESIZABLE)
