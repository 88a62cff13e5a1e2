"""A window and a main loop, for a game that has none of its own."""

from collections.abc import Callable
from typing import Any

import pygame

from modhost import SyncHost
from modhost.pygame.overlay.overlay import Overlay


def play(
    host: SyncHost[Any],
    draw: Callable[[pygame.Surface], object],
    size: tuple[int, int],
    fps: int = 60,
) -> None:
    """Open a window with the overlay, and tick and `draw` in each frame until the player quits.

    The game is paused while the overlay has the keyboard.
    """
    pygame.init()
    screen, clock = pygame.display.set_mode(size), pygame.Clock()
    overlay = Overlay(host)
    while not host.quit_requested:
        if any(not overlay.handle(e) and e.type == pygame.QUIT for e in pygame.event.get()):
            break
        host.tick(0 if overlay.has_keyboard else 1 / fps)
        draw(screen)
        overlay.draw(screen)
        pygame.display.flip()
        clock.tick(fps)
