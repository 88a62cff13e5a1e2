"""The tower's fixed limits."""

from typing import Final

from modhost import FixedLimit

SHAPES: Final = FixedLimit(2_000, "shapes drawn in one frame", "Draw only near the hero.")
