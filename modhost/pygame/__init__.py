"""Support for games made with pygame. Importing it lets Lua use pygame's own types."""

import pygame

if not getattr(pygame, "IS_CE", False):
    raise ImportError(
        "modhost.pygame needs pygame-ce, which replaces pygame and runs the same games: "
        "pip uninstall pygame, and then pip install --force-reinstall pygame-ce."
    )

from modhost.pygame.loop import play
from modhost.pygame.media.overrides import Media
from modhost.pygame.overlay.messages import Messages
from modhost.pygame.overlay.overlay import Overlay
from modhost.pygame.types import expose_pygame_types

__all__ = ["Media", "Messages", "Overlay", "play"]

expose_pygame_types()
