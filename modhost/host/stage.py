"""Everything of one host that its mods share."""

from collections.abc import Callable
from typing import Any, Final

from modhost.core.callbacks import CallbackList
from modhost.core.clock import Clock
from modhost.core.limits import Limits
from modhost.core.randomness import Generator, seeded_state
from modhost.host.commands import Commands
from modhost.host.exports import Exports
from modhost.host.journal import Journal
from modhost.host.specs import ModManager


class Stage:
    request_unload: Callable[[str], object]

    def __init__(self, game: Any, seed: int, limits: Limits) -> None:
        self.game: Final = game
        self.seed: Final = seed
        self.limits: Final = limits
        self.clock: Final = Clock()
        self.random: Final = Generator(seeded_state(seed, ""))
        self.journal: Final = Journal(limits)
        self.commands: Final = Commands(self.clock)
        self.exports: Final = Exports(self.clock)
        self.plugins: Final = ModManager()
        self.hooks: Final = {
            name: CallbackList(name) for name, spec in self.plugins.specs.items() if not spec.waits
        }
        """The host-wide hooks. Each callback knows its mod, so they are fired without one."""
