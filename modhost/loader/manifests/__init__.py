"""`mod.toml`, and the versions, version ranges and requirements in it."""
