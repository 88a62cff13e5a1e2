"""Testing mods. pytest finds `modhost.testing.plugin` by itself."""

from modhost.testing.bench import ModTest

__all__ = ["ModTest"]
