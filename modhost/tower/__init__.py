"""A small game on the tile world, built from what a mod could use."""

from modhost.tower.game import Tower

__all__ = ["Tower"]
