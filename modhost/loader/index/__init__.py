"""The index: a folder of zips that any static host can serve, and installing mods from it."""
