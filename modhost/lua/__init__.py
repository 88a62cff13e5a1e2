"""The Lua runtime, its bridge to exposed Python objects, and its sandbox."""
