"""Tiled maps: reading the files, merging them into the world, and finding their pictures."""
