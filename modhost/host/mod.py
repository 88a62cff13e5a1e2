"""The `mod` object. Each feature lives elsewhere, and adds its registrations to the owner."""

import functools
from collections.abc import Callable, Mapping, Sequence
from random import Random
from types import ModuleType
from typing import Any, Final, Generic, TypeVar, cast

from modhost.content.registry import Registry
from modhost.core.dispatch.callbacks import Callback
from modhost.core.dispatch.live_collection import LiveCollection
from modhost.core.errors import ModError
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.exposure.foreign import ByReference
from modhost.core.exposure.functions import is_function
from modhost.core.fs.files import Resource
from modhost.core.ownership.calls import Scope
from modhost.core.ownership.owner import Owner, Registration, acting_as, current_owner
from modhost.core.ownership.resources import ResourcePath
from modhost.core.ownership.restorable import repeatable
from modhost.core.state.values import ModValues
from modhost.events.bus import Events
from modhost.events.signals import Signal
from modhost.events.subsystem import Subsystem, SubsystemRegistration
from modhost.events.systems import add_system
from modhost.exports.api import Api
from modhost.exports.callers import CallingMod, caller_of
from modhost.hooks.attaching import attach, find_class
from modhost.hooks.controller import HookController
from modhost.hooks.expose_module import ExposedModule, find_module
from modhost.host.once import KEY_LENGTH, Once
from modhost.host.persistence.mod_state import ModState
from modhost.host.startup.words import ModWords
from modhost.host.state import HostState
from modhost.host.timers import AFTER, EVERY, SPAWN, Keep, Timer, Timers
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.settings.values import Settings
from modhost.scripts import actions
from modhost.scripts.run import ScriptRun
from modhost.scripts.script import Script
from modhost.services.registry import Services
from modhost.ui.sound import Sounds
from modhost.ui.ui import Ui

GameT = TypeVar("GameT")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


def _as_owner(method: F) -> F:
    """Run a method as its mod, even if the game has called a function of the mod's by itself."""

    @functools.wraps(method)
    def call(self: "Mod[Any]", /, *args: Any, **keywords: Any) -> Any:
        if current_owner() is self._owner:
            return method(self, *args, **keywords)
        with acting_as(self._owner):
            return method(self, *args, **keywords)

    return cast(F, call)


class Mod(Generic[GameT]):
    """A mod's interface to the host. Whatever it registers is removed when it unloads."""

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
    """The services of the game and of mods."""
    ui: Final[Exposed[Ui]]
    """Panels, key bindings and status lines."""
    sound: Final[Exposed[Sounds]]
    """Sound effects and music."""
    initialized: Final[Exposed[Signal]]
    """Emitted when the host's start-up is done."""

    def __init__(
        self,
        host: HostState,
        source: ModSource,
        owner: Owner,
        mod_state: ModState,
        values: ModValues,
        timers: Timers,
        once: Once,
        words: ModWords,
    ) -> None:
        self.id = source.id
        self.version = source.version
        self.settings = Settings(source.settings)
        self.events = Events(host.events.bus, for_mods=True)
        self.client_events = Events(host.client_events.bus, for_mods=True)
        self.services = host.services
        self.ui, self.sound = host.ui, host.sound
        self.initialized = host.initialized
        self._host = host
        self._files = owner.files or source.code.files
        self._optional = source.manifest.optional_depends
        self._owner = owner
        self._mod_state = mod_state
        self._values = values
        self._timers = timers
        self._once = once
        self._words = words

    def __repr__(self) -> str:
        return f"<Mod {self.id}>"

    @property
    @expose
    def game(self) -> GameT:
        """The object that the game passed to its host."""
        return cast(GameT, self._host.game)

    @property
    @expose
    def storage(self) -> dict[Any, Any]:
        """The mod's own table. It survives reload and unload, and is saved with the game."""
        return self._values.storage

    @storage.setter
    def storage(self, contents: dict[Any, Any]) -> None:
        if not isinstance(contents, dict):
            raise ModError(f"mod.storage must stay a dict, not {type(contents).__name__}.")
        self._values.storage = contents

    @property
    @expose
    def persistent(self) -> dict[Any, Any]:
        """The mod's plain data for all games. A new game, a restore and an undo leave it alone."""
        self._host.persistent.watch(self.id)
        return self._values.persistent

    @persistent.setter
    def persistent(self, contents: dict[Any, Any]) -> None:
        if not isinstance(contents, dict):
            raise ModError(f"mod.persistent must stay a dict, not {type(contents).__name__}.")
        self._host.persistent.watch(self.id)
        self._values.persistent = contents

    @expose
    def data(self, obj: object) -> dict[Any, Any]:
        """Return the mod's own table for one game object. It is saved, and goes with the object."""
        return self._values.data(obj)

    @expose
    def storable(self, name: str, cls: T) -> T:
        """Name a class, a Lua metatable or a function for saves, and return it.

        Stored instances keep their methods, and a saved timer finds its function after any edit.
        """
        KEY_LENGTH.check(len(name), "the name for mod.storable is too long")
        (self._values.add_function if is_function(cls) else self._values.add_class)(name, cls)
        return cls

    @property
    @expose
    def time(self) -> float:
        """The game time in seconds."""
        return self._host.clock.now

    @property
    def random(self) -> Random:
        """The mod's own generator, seeded from the host's seed and the mod's id."""
        return self._mod_state.random

    @expose
    def log(self, text: object) -> None:
        """Write the log line `[id] text`."""
        self._host.fault_log.log(self.id, str(text))

    @expose
    def t(self, key: str, args: Mapping[str, Any] | None = None, /, **values: Any) -> str:
        """Return a message from the mod's `locale` folder, in the player's language."""
        return self._words.text(key, {**(args or {}), **values})

    @expose
    def title_of(self, registry: str, name: str) -> str:
        """Return what players call a definition, whichever mod made it."""
        return self._words.title_of(registry, name)

    @property
    @expose
    def language(self) -> str:
        """The player's language, such as "pt-BR"."""
        return self._host.translations.language

    @expose
    @_as_owner
    def each(self, collection: LiveCollection[T], fn: Callable[[T], object]) -> Registration:
        """Call `fn` for every member of a live collection, present and future."""
        if not isinstance(collection, LiveCollection):
            raise ModError(
                f"mod.each needs a LiveCollection, and a {type(collection).__name__} would miss "
                "the members that come later. Pass one of the game's, or write a plain loop."
            )
        return collection.each(fn)

    @expose
    @_as_owner
    @repeatable
    def hook_all(
        self,
        cls: str | type | ModuleType,
        hook: ByReference = None,
        *,
        tryfirst: bool = False,
        trylast: bool = False,
        **functions: Callable[..., Any],
    ) -> HookController[Any]:
        """Add a hook to every instance of a class, or to a module. Lua passes its name."""
        cls = cls.__name__ if isinstance(cls, ModuleType) else cls
        target = find_class(cls, self._host.game) if isinstance(cls, str) else cls
        if not isinstance(target, type):
            raise ModError("mod.hook_all needs a class or its name. For one object, use add_hook.")
        return attach(target, hook, functions, tryfirst=tryfirst, trylast=trylast)

    @expose
    def module(self, name: str) -> ExposedModule:
        """Return the functions that the game offers from one of its modules."""
        return find_module(name)

    @expose
    def once(self, key: str, fn: Callable[[], object]) -> bool:
        """Run `fn` only once in a saved game, and return whether it ran now.

        While no game is going, it is put off until one begins.
        """
        return self._once.call(key, fn)

    @expose
    @_as_owner
    def registry(self, name: str) -> Registry[Any]:
        """Return one of the game's registries, or one that a mod has made, by name."""
        return self._host.registries.require(name)

    @expose
    @_as_owner
    @repeatable
    def new_registry(self, name: str, defaults: Any) -> Registry[Any]:
        """Make a registry for other mods to fill. `defaults` is a table of its fields."""
        return self._host.registries.create(name, defaults)

    @property
    @expose
    def caller(self) -> CallingMod | None:
        """Inside an export, the mod that called it. Otherwise none."""
        return caller_of(self._owner, self._host.files_by_id)

    @property
    @expose
    def in_game(self) -> bool:
        """Whether a game is going, as opposed to a title screen."""
        return self._host.in_game

    @expose
    async def wait(self, seconds: float) -> None:
        """Wait for game time."""
        await self._host.clock.wait(seconds)

    @expose
    @_as_owner
    def spawn(self, fn: Callable[[], object], *, transient: bool = False) -> Timer:
        """Run `fn` in the background, as soon as the running code is done. It may wait."""
        return self._timers.start(SPAWN, fn, None, transient=transient)

    @expose
    @_as_owner
    def after(self, seconds: float, fn: Callable[[], object], *, transient: bool = False) -> Timer:
        """Run `fn` once, after `seconds` of game time, whatever saves and reloads lie between."""
        return self._timers.start(AFTER, fn, seconds, transient=transient)

    @expose
    @_as_owner
    def every(self, seconds: float, fn: Callable[[], object], *, transient: bool = False) -> Timer:
        """Run `fn` every `seconds` of game time, at most once a tick and never overlapping."""
        return self._timers.start(EVERY, fn, seconds, transient=transient)

    @expose
    @_as_owner
    def keep(
        self, fn: Callable[[], object], seconds: float | None = None, tied_to: object = None
    ) -> Keep:
        """Run `fn` now, and again after each restart, so that what it registers lasts.

        That ends with the result's `cancel`, after `seconds`, or when `tied_to` leaves the game.
        """
        return self._timers.keep(fn, seconds, tied_to)

    @expose
    @_as_owner
    def transient(self, fn: Callable[[], T]) -> T:
        """Run `fn`, and return its result. A restart may lose whatever it begins."""
        outer = self._owner.calls.current_scope
        scope = Scope(outer.kind, outer.owner, outer, is_part=True)
        scope.is_transient, scope.is_running = True, outer.is_running
        with self._owner.calls.inside(scope):
            return cast(T, Callback(fn, "mod.transient").invoke())

    @expose
    @_as_owner
    @repeatable
    def defer(self, fn: Callable[[], object]) -> Registration:
        """Run `fn` when the mod unloads, or when the result is cancelled."""
        deferred = self._owner.defer(Callback(fn, "mod.defer", returns=False))
        deferred.mark_transient()
        return deferred

    @expose
    @_as_owner
    @repeatable
    def command(self, name: str, fn: Callable[..., object], help: str = "") -> Registration:
        """Add a console command. `fn` takes the typed words, and what it returns is printed."""
        return self._host.commands.add(name, fn, help, owner=self._owner)

    @expose
    @_as_owner
    @repeatable
    def export(self, name: str, fn: Callable[..., object]) -> Registration:
        """Let other mods call `fn` as `mod.api(id).name(...)`."""
        KEY_LENGTH.check(len(name), "the name for mod.export is too long")
        return self._host.exports.add(self._owner, name, fn)

    @expose
    def api(self, id: str) -> Api | None:
        """Return another mod's exports, or none unless it is loaded in an accepted version."""
        other = self._host.mods.get(id := self._host.mods.renames.get(id, id))
        version = other.manifest.version if other and other.manifest else None
        if version and any(each.id == id and not each.allows(version) for each in self._optional):
            return None
        return self._host.exports.api(id)

    @expose
    @_as_owner
    @repeatable
    def system(self, fn: Callable[..., object]) -> Registration:
        """Run `fn` every tick. In Python, its `EventReader`s and `EventWriter`s are filled in."""
        return add_system(self._host.systems, self._host.events.bus.queues, fn)

    @_as_owner
    @repeatable
    def add(self, subsystem: Subsystem) -> Registration:
        """Register the marked methods of a `Subsystem`, and call its `awake`."""
        events = self.client_events if getattr(subsystem, "client", False) else self.events
        return SubsystemRegistration(subsystem, self, events, self._host.scheduled)

    @property
    @expose
    def actions(self) -> Mapping[str, Callable[..., Any]]:
        """For Lua: say, menu, wait, when, label, jump, all, any and fork."""
        return {name: getattr(actions, name) for name in actions.__all__}

    @expose
    @_as_owner
    @repeatable
    def script(self, name: str, actions: Any) -> Script:
        """Define a script from a list of actions."""
        return self._host.scripts.define(name, actions)

    @expose
    @_as_owner
    def play(self, name: str) -> ScriptRun:
        """Start a script without waiting for it. If it is already playing, return that run."""
        return self._host.scripts.play(name)

    @expose
    async def say(self, text: str, speaker: str = "") -> None:
        """Show a line, and wait until the player has gone past it."""
        await self._host.scripts.conversations.show(actions.say(text, speaker), self._owner)

    @expose
    async def ask(self, prompt: str, choices: Sequence[str]) -> int:
        """Show a menu, and return the number of the player's choice, counted from 1."""
        if isinstance(choices, str) or not choices:
            raise ModError("mod.ask needs a list of choices, with at least one in it.")
        menu = actions.menu(prompt, [(each,) for each in choices])
        return await self._host.scripts.conversations.show(menu, self._owner)

    @expose
    def read(self, path: ResourcePath) -> str:
        """Return the text of one of the mod's own files."""
        return self._file(path).read_text()

    @expose
    def read_bytes(self, path: ResourcePath) -> bytes:
        """Return the bytes of one of the mod's own files."""
        return self._file(path).read_bytes()

    @expose
    def unload(self) -> None:
        """Unload this mod, once the running code is done."""
        self._host.request_unload(self.id)

    def _file(self, path: ResourcePath) -> Resource:
        return path if isinstance(path, Resource) else self._files.find(str(path))
