"""Support for games made with pygame. Importing it lets Lua use pygame's own types."""

from modhost.pygame.media.overrides import Media
from modhost.pygame.overlay.messages import Messages
from modhost.pygame.overlay.overlay import Overlay
from modhost.pygame.types import expose_pygame_types

__all__ = ["Media", "Messages", "Overlay"]

expose_pygame_types()
