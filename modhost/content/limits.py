"""The limits on one registry."""

from dataclasses import dataclass

from modhost.core.limits import LimitSet


@dataclass(frozen=True, kw_only=True, slots=True)
class ContentLimits(LimitSet):
    """What mods may add to one `Registry`."""

    names: int = 65_000
    """Its definitions, and its aliases."""
    name_length: int = 200
    """Characters in a name."""
    definition_length: int = 1_000_000
    """Bytes of data in one definition."""
    patches: int = 100
    """One mod's patches of one definition."""
