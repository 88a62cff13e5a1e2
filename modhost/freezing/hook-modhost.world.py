hiddenimports = ["zstd"]  # For compressed Tiled layers.
