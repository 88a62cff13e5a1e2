"""Support for games made with pygame. Importing it lets Lua use pygame's own types."""

from modhost.pygame.media import Media
from modhost.pygame.types import expose_pygame_types

__all__ = ["Media"]

expose_pygame_types()
