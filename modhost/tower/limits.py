"""The tower's fixed limits."""

from typing import Final

from modhost import FixedLimit

SHAPES: Final = FixedLimit(2_000, "shapes drawn in one frame", "Draw only near the hero.")
IMAGE_PIXELS: Final = FixedLimit(4096 * 4096, "pixels in an image", "Shrink it to 4096 x 4096.")
