"""Static map data: blocks, grids of cells, geometry, and what a Tiled file contained."""
