"""What a game is made of and mods can change: registries of definitions, and assets."""

from modhost.content.assets import Assets
from modhost.content.registry import Registry

__all__ = ["Assets", "Registry"]
