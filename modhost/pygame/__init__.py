"""Support for games made with pygame. Importing it lets Lua use pygame's own types."""

from modhost.pygame.types import expose_pygame_types

expose_pygame_types()
