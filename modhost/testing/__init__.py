"""Testing mods: the pytest plugin, its `ModTest` fixture and the runner of Lua tests."""

from modhost.testing.harness import ModTest

__all__ = ["ModTest"]
