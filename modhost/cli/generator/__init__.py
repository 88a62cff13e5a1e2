"""Makes a game's SDK from its hook specs, `@expose`, annotations and docstrings."""
