"""What a host shares with its game and its mods."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from modhost.core.clock import Clock
from modhost.core.files import Resource
from modhost.core.limits import Limits
from modhost.core.randomness import Generator
from modhost.events.bus import Events
from modhost.host.commands import Commands
from modhost.host.stage import Stage
from modhost.services.registry import Services
from modhost.services.scripts import Scripts


@dataclass(frozen=True)
class GameContext:
    """What the host hands to a game's `attach`."""

    clock: Clock
    commands: Commands
    random: Generator
    """The game's own generator, seeded from the host's seed and saved with the game."""
    limits: Limits
    events: Events
    """The rules' side. The game's `emit` is on its own channel, which no mod can send on."""
    client_events: Events
    services: Services
    scripts: Scripts
    mod_file: Callable[[str, str], Resource | None]
    """Gives a mod's file by the mod's id and the file's path, or None if it is not loaded."""

    @classmethod
    def of(cls, stage: Stage) -> Self:
        return cls(
            clock=stage.clock,
            commands=stage.commands,
            random=stage.memory.random,
            limits=stage.limits,
            events=Events(stage.rules, for_mods=False),
            client_events=Events(stage.view, for_mods=False),
            services=stage.services,
            scripts=stage.scripts,
            mod_file=stage.mod_file,
        )
