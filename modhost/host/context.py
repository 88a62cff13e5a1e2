"""The parts of a host that its game may use."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from random import Random
from typing import Any, TypeVar

from modhost.content.assets import Assets
from modhost.content.registry import Registry
from modhost.content.translations.translations import Translations
from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.fs.files import Resource
from modhost.core.limits import Limits
from modhost.core.ownership.owner import Owner, Registration
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.task import Task
from modhost.events.bus import Events
from modhost.host.command_table import Commands
from modhost.host.inputs import Input
from modhost.host.persistence.ledger import StartupEntry, StartupLedger
from modhost.scripts.registry import Scripts
from modhost.services.registry import Services
from modhost.ui.sound import Sounds
from modhost.ui.ui import Ui

T = TypeVar("T")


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
    assets: Assets
    """The mods' files that stand in for the game's."""
    ui: Ui
    """The panels, key bindings and status lines, which the game may add to as well."""
    sound: Sounds
    """What should be heard."""
    translations: Translations
    """The words of the game and of mods, in the player's language."""
    in_game: bool
    """Whether a game is going, as opposed to a title screen."""
    on_reset: CallbackList
    """Fired in each `new_game` while no mod is running, for the game to clear its world."""
    on_setup: CallbackList
    """Fired in each `new_game` once mods have defined their content, to build a world of it."""
    is_correcting: bool = False
    """True in a `deserialize` by which a replay corrects what a stopped mod had done.

    The game then only takes the data, and lets what is under way go on.
    """

    @abstractmethod
    def add_registry(self, registry: Registry[Any]) -> None:
        """Let mods find a registry by its name, and fill it from their content files."""

    @abstractmethod
    def input(self, name: str, read: Callable[[], T]) -> Input[T]:
        """Read plain data once a tick, and return a function that gives this tick's value.

        It is recorded when it changes, and a replay never calls `read`.
        """

    @abstractmethod
    def intercept(self, function: Callable[..., Any], replacement: Callable[..., Any]) -> None:
        """Run `replacement` in place of a Python function or method, until the host is left.

        While it runs, calling `function` reaches the original. Other hosts see nothing of it.
        """

    @abstractmethod
    def on_tick(self, update: Callable[[float], object]) -> Registration:
        """Call `update(dt)` in every tick, after timers and before the mods' systems."""

    @abstractmethod
    def every(self, seconds: float, fn: Callable[[], object]) -> Registration:
        """Call `fn` at each whole multiple of `seconds` of game time, at most once a tick."""

    @abstractmethod
    def new_game(self, seed: int | None = None) -> Task[None]:
        """Start `host.new_game` from the game's own code. It begins when the tick has ended."""

    @abstractmethod
    def save(self, path: str | os.PathLike[str]) -> Task[list[str]]:
        """Start `host.save` from the game's own code. It begins when the tick has ended.

        During a conversation it is put off until that is over.
        What it lacks, or why it failed, is logged. A replay, a test and `check` write no file.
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
