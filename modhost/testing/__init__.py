"""Testing mods. pytest finds `modhost.testing.plugin` by itself."""

from modhost.testing.harness import ModTest

__all__ = ["ModTest"]
