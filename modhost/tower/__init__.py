"""The sample game: a small tower on the tile world, built from the API that mods use."""

from modhost.tower.game import Tower
from modhost.tower.hud import Canvas, CellClicked, Draw, Hud, KeyPressed

__all__ = ["Canvas", "CellClicked", "Draw", "Hud", "KeyPressed", "Tower"]
