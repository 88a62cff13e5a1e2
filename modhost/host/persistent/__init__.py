"""`mod.persistent`: the data that outlives a save, and its files."""
