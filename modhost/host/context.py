"""What a host shares with its game and its mods."""

from dataclasses import dataclass

from modhost.core.clock import Clock
from modhost.core.limits import Limits
from modhost.core.randomness import Generator
from modhost.host.commands import Commands


@dataclass(frozen=True)
class GameContext:
    """What the host hands to a game's `attach`."""

    clock: Clock
    commands: Commands
    random: Generator
    """The game's own generator, seeded from the host's seed and saved with the game."""
    limits: Limits
