"""A small game on the tile world, built from what a mod could use."""

from modhost.tower.game import Tower
from modhost.tower.hud import Canvas, CellClicked, Draw, Hud, KeyPressed

__all__ = ["Canvas", "CellClicked", "Draw", "Hud", "KeyPressed", "Tower"]
