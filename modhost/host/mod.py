"""What a mod is given. Each feature lives elsewhere, and hands its registrations to the owner."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, Final, Generic, TypeVar, cast

from modhost.core.dispatch.callbacks import Callback
from modhost.core.dispatch.live_collection import LiveCollection
from modhost.core.errors import ModError
from modhost.core.expose import Exposed, expose
from modhost.core.owner import Owner, Registration, acting_as
from modhost.core.program import ModState
from modhost.core.scheduling.timers import Timer
from modhost.events.bus import Events
from modhost.events.signals import Signal
from modhost.events.subsystem import Subsystem, SubsystemRegistration
from modhost.events.systems import add_system
from modhost.host.exports import Api
from modhost.host.state import HostState
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.settings.values import Settings
from modhost.scripts import actions
from modhost.scripts.registry import Script
from modhost.scripts.run import ScriptRun
from modhost.services.registry import Services

GameT = TypeVar("GameT")
T = TypeVar("T")

_LONGEST_KEY: Final = 1000


class Mod(Generic[GameT]):
    """One run of one mod. Whatever it registers goes when it unloads."""

    id: Final[Exposed[str]]
    """What other mods call it, and the prefix of the names that it defines."""
    version: Final[Exposed[str]]
    """From its manifest or its file's name, or else "0"."""
    settings: Final[Exposed[Settings]]
    """The manifest's settings, with the player's values."""
    events: Final[Exposed[Events]]
    """The rules' events."""
    client_events: Final[Exposed[Events]]
    """The view's events: keys, clicks and drawing."""
    services: Final[Exposed[Services]]
    initialized: Final[Exposed[Signal]]
    """Emitted when the host's start-up is done."""

    def __init__(
        self, host: HostState, source: ModSource, owner: Owner, mod_state: ModState
    ) -> None:
        self.id = source.id
        self.version = source.version
        self.settings = Settings(source.settings)
        self.events = Events(host.events.bus, for_mods=True)
        self.client_events = Events(host.client_events.bus, for_mods=True)
        self.services = host.services
        self.initialized = host.initialized
        self._host = host
        self._files = owner.files or source.code.files
        self._optional = source.manifest.optional_depends
        self._owner = owner
        self._mod_state = mod_state

    def __repr__(self) -> str:
        return f"<Mod {self.id}>"

    @property
    @expose
    def game(self) -> GameT:
        """The object that the game gave to its host."""
        return cast(GameT, self._host.game)

    @property
    @expose
    def storage(self) -> dict[Any, Any]:
        """Plain data that survives reload and unload, and is saved with the game."""
        return self._mod_state.storage

    @storage.setter
    def storage(self, contents: dict[Any, Any]) -> None:
        if not isinstance(contents, dict):
            raise ModError(f"mod.storage must stay a dict, not {type(contents).__name__}.")
        self._mod_state.storage = contents

    @property
    def random(self) -> Random:
        """The mod's own generator, seeded from the host's seed and the mod's id."""
        return self._mod_state.random

    @expose
    def log(self, text: object) -> None:
        """Writes the log line `[id] text`."""
        self._host.fault_log.log(self.id, str(text))

    @expose
    def each(self, collection: LiveCollection[T], fn: Callable[[T], object]) -> Registration:
        """Calls `fn` for every member of a live collection, present and future."""
        if not isinstance(collection, LiveCollection):
            raise ModError(
                f"mod.each needs a LiveCollection, and a {type(collection).__name__} would miss "
                "the members that come later. Pass one of the game's, or write a plain loop."
            )
        with acting_as(self._owner):
            return collection.each(fn)

    @expose
    def once(self, key: str, fn: Callable[[], object]) -> bool:
        """Runs `fn` once in a game's life, and tells whether that was now."""
        done, limits = self._mod_state.once_keys, self._owner.limits
        callback = Callback(fn, "mod.once", returns=False, owner=self._owner)
        if not isinstance(key, str) or len(key) > _LONGEST_KEY:
            raise ModError("mod.once needs a short string as its key.")
        if key in done:
            return False
        if len(done) >= limits.registrations:
            raise limits.exceeded("registrations", "too many keys for mod.once")
        done[key] = None
        try:
            callback.invoke()
        except BaseException:
            del done[key]
            raise
        return True

    @expose
    async def wait(self, seconds: float) -> None:
        """Waits for game time."""
        await self._host.clock.wait(seconds)

    @expose
    def spawn(self, fn: Callable[[], object]) -> Timer:
        """Runs `fn` in the background, as soon as the running code is done. It may wait."""
        return Timer(self._host.clock, self._waiting(fn, "mod.spawn"))

    @expose
    def after(self, seconds: float, fn: Callable[[], object]) -> Timer:
        """Runs `fn` once, after so much game time. It may wait."""
        return Timer(self._host.clock, self._waiting(fn, "mod.after"), delay=seconds)

    @expose
    def every(self, seconds: float, fn: Callable[[], object]) -> Timer:
        """Runs `fn` on a beat of game time: at most once a tick, and never twice at a time."""
        return Timer(self._host.clock, self._waiting(fn, "mod.every"), delay=seconds, repeat=True)

    @expose
    def defer(self, fn: Callable[[], object]) -> Registration:
        """Runs `fn` when the mod unloads, or when the result is cancelled."""
        return self._owner.defer(Callback(fn, "mod.defer", returns=False, owner=self._owner))

    @expose
    def command(self, name: str, fn: Callable[..., object], help: str = "") -> Registration:
        """Adds a console command. `fn` gets the typed words, and what it returns is printed."""
        return self._host.commands.add(name, fn, help, owner=self._owner)

    @expose
    def export(self, name: str, fn: Callable[..., object]) -> Registration:
        """Lets other mods call `fn` as `mod.api(id).name(...)`."""
        if len(name) > _LONGEST_KEY:
            raise ModError("mod.export needs a short name.")
        return self._host.exports.add(self._owner, name, fn)

    @expose
    def api(self, id: str) -> Api | None:
        """Another mod's exports, or none if it is not loaded in a version that this one takes."""
        other = self._host.mods.get(id)
        version = other.manifest.version if other and other.manifest else None
        if version and any(each.id == id and not each.allows(version) for each in self._optional):
            return None
        return self._host.exports.api(id)

    @expose
    def system(self, fn: Callable[..., object]) -> Registration:
        """Runs `fn` every tick. In Python, its `EventReader`s and `EventWriter`s are filled in."""
        with acting_as(self._owner):
            return add_system(self._host.systems, self._host.events.bus.queues, fn)

    def add(self, subsystem: Subsystem) -> Registration:
        """Registers the marked methods of a `Subsystem`, and calls its `awake`."""
        events = self.client_events if getattr(subsystem, "client", False) else self.events
        with acting_as(self._owner):
            return SubsystemRegistration(subsystem, self, events, self._host.scheduled)

    @property
    @expose
    def actions(self) -> Mapping[str, Callable[..., Any]]:
        """For Lua: say, menu, wait, when, label, jump, all, any and fork."""
        return {name: getattr(actions, name) for name in actions.__all__}

    @expose
    def script(self, name: str, actions: Any) -> Script:
        """Defines a script from a list of actions."""
        with acting_as(self._owner):
            return self._host.scripts.define(name, actions)

    @expose
    def play(self, name: str) -> ScriptRun:
        """Starts a script and does not wait for it. If it is playing, that run is given."""
        with acting_as(self._owner):
            return self._host.scripts.play(name)

    @expose
    def read(self, path: str) -> str:
        """The text of one of the mod's own files."""
        return self._files.find(str(path)).read_text()

    @expose
    def read_bytes(self, path: str) -> bytes:
        """The bytes of one of the mod's own files."""
        return self._files.find(str(path)).read_bytes()

    @expose
    def unload(self) -> None:
        """Unloads this mod, once the running code is done."""
        self._host.request_unload(self.id)

    def _waiting(self, fn: Callable[[], object], name: str) -> Callback:
        return Callback(fn, name, waits=True, returns=False, owner=self._owner)
