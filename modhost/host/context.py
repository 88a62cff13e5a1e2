"""The parts of a host that its game may use."""

from abc import ABC, abstractmethod
from random import Random

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.fs.files import Resource
from modhost.core.limits import Limits
from modhost.core.owner import Owner
from modhost.core.scheduling.clock import Clock
from modhost.events.bus import Events
from modhost.host.command_table import Commands
from modhost.host.startup_ledger import StartupEntry, StartupLedger
from modhost.scripts.registry import Scripts
from modhost.services.registry import Services


class GameContext(ABC):
    """What the host passes to a game's `attach`."""

    clock: Clock
    """Game time, which the game can wait for as mods do."""
    commands: Commands
    """The console's commands."""
    random: Random
    """The game's own generator, seeded from the host's seed and saved with the game."""
    limits: Limits
    """What one mod may use."""
    events: Events
    """The rules' events. The game's `emit` is on its own channel, which no mod can send on."""
    client_events: Events
    """The view's events."""
    services: Services
    """The services of the game and of mods."""
    scripts: Scripts
    """The scripts that are defined, and those that are playing."""
    on_starting: CallbackList
    """Fired with the `Owner` of each mod whose first line is about to run."""
    on_started: CallbackList
    """Fired with the `Owner` of each mod whose start-up has succeeded."""
    is_correcting: bool = False
    """True in a `deserialize` by which a replay corrects what a stopped mod had done.

    The game then only takes the data, and lets what is under way go on.
    """

    @abstractmethod
    def startup_ledger(self, owner: Owner, entries: list[StartupEntry]) -> StartupLedger:
        """Return a ledger that matches the calls of a starting mod with its earlier `entries`."""

    @abstractmethod
    def is_mod_available(self, id: str) -> bool:
        """Return whether a mod is installed, enabled and not known to fail."""

    @abstractmethod
    def mod_file(self, id: str, path: str) -> Resource | None:
        """Return one of a mod's files, or None if that mod is not loaded."""
