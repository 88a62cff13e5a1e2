"""Ownership: whatever a mod registers belongs to it, and is released when it unloads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Final, Self
from weakref import ref

from modhost.core.calls import Call, Calls, next_serial
from modhost.core.errors import ModError, StoppedError
from modhost.core.expose import expose, noun_of
from modhost.core.faults import Fault, calling_line, describe, ends_the_game
from modhost.core.fs.files import Files
from modhost.core.limits import Limits
from modhost.core.running import Caller, task_owner, this_thread


class Owner:
    """The scope of one loaded instance of a mod, or of the game, which never unloads.

    Registrations are held weakly. Each lives in the list that it was added to, so one on an
    object that the game has dropped is freed with that object instead of keeping it alive.
    """

    cause: Final = None
    """Internal: an owner that acts directly has no callback to blame."""

    def __init__(
        self,
        id: str,
        *,
        on_fault: Callable[[Fault], None] | None = None,
        limits: Limits | None = None,
        files: Files | None = None,
        entry: str = "",
        rank: int = 0,
    ) -> None:
        self.id: Final = id
        """The mod's id, or "game"."""
        self.is_mod: Final = on_fault is not None
        """False for the game."""
        self.limits: Final = limits or Limits()
        """The limits that apply to it."""
        self.files: Final = files
        """The mod's own files. None for the game."""
        self.entry: Final = entry
        """The entry file, which is named in a fault that has no line."""
        self.rank = rank
        """Its position in the load order."""
        self.alive = True
        """False once the mod has unloaded."""
        self.is_stopping = False
        """Whether it is being unloaded."""
        self.stopped = False
        """Whether it has exceeded a budget. Its functions then do nothing and return None."""
        self.calling_line: Callable[[], str] = calling_line
        """Returns the `file:line` of this owner's code that is running now."""
        self.calls: Final = Calls(self)
        """Internal: its scopes, and what saves and undo know of its calls."""
        self._on_fault = on_fault
        self._held: dict[ref[Registration], Registration | None] = {}
        """Each registration, and itself again if it is pinned. One that is freed drops out."""
        self._on_freed = self._held.pop

    def __repr__(self) -> str:
        return f"<Owner {self.id}>"

    @property
    def owner(self) -> Owner:
        """Internal: itself, so that it can be a `Caller`."""
        return self

    @property
    def registrations(self) -> list[Registration]:
        """Its active registrations, oldest first."""
        return [each for find in list(self._held) if (each := find()) is not None]

    @property
    def live_calls(self) -> list[Call]:
        """Internal: the calls that made its active registrations."""
        return [e.call for e in self.registrations if e.call and e.call.handle is e]

    @property
    def starter(self) -> Owner | None:
        """The mod whose start-up it is running for: itself, or one that has called its export."""
        root = self.calls.scope.root
        return root.owner if root.is_running and root.kind == "start-up" else None

    @property
    def is_starting(self) -> bool:
        """Whether its start-up is running, outside `mod.once`. Each restart repeats that code."""
        return self.starter is self

    @property
    def has_started(self) -> bool:
        """Internal: whether its start-up is over."""
        return self.calls.started >= 0

    def is_stop(self, error: BaseException) -> bool:
        """Internal: return whether an error only unwinds this mod's code after it was stopped."""
        if isinstance(error, BaseExceptionGroup):
            return any(map(self.is_stop, error.exceptions))
        return isinstance(error, StoppedError) and error.mod == self.id

    def defer(self, release: Callable[[], object]) -> Registration:
        """Call `release` when this owner closes, or earlier if the result is cancelled."""
        deferred = Deferred(self, release)
        deferred.hold(pin=True) if deferred.call else self.hold(deferred, pin=True)
        return deferred

    @contextmanager
    def at_line(self, locate: Callable[[], str]) -> Iterator[None]:
        """Internal: make `calling_line` return a line of one of the mod's data files."""
        calling_line, self.calling_line = self.calling_line, locate
        try:
            yield
        finally:
            self.calling_line = calling_line

    def set_rank(self, rank: int) -> None:
        """Internal: move it in the load order."""
        if rank != self.rank:
            self.rank = rank
            for registration in self.registrations:
                registration.reordered()

    def fault(self, error: BaseException, *, where: str = "", hook: str = "") -> Fault:
        """Return the fault for an error of this owner's, without recording it."""
        if ends_the_game(error):
            raise error
        length = self.limits.log_line_length
        return describe(error, mod=self.id, where=where or self.entry, hook=hook, length=length)

    def report(self, error: BaseException, *, where: str = "", hook: str = "") -> Fault:
        """Record a mod's error as a fault. Re-raise the game's own error or exit, and Ctrl-C."""
        if self._on_fault is None:
            raise error
        fault = self.fault(error, where=where, hook=hook)
        # The stop itself was the fault, and whatever follows from it is no news.
        if not (self.is_stop(error) or (self.stopped and not self.is_stopping)):
            self._on_fault(fault)
        return fault

    def hold(self, registration: Registration, *, pin: bool = False) -> None:
        """Internal: hold the host's own bookkeeping, which is no call of the mod's."""
        if not self.is_mod:
            return
        if not self.alive:
            raise ModError("it is unloaded, so it cannot register anything", mod=self.id)
        if len(self._held) >= self.limits.registrations:
            raise self.limits.exceeded("registrations", "too many hooks, timers and the like")
        self._held[ref(registration, self._on_freed)] = registration if pin else None

    def release(self, registrations: list[Registration]) -> None:
        """Internal: cancel registrations, newest first, even if some raise."""
        for registration in reversed(registrations):
            try:
                registration.cancel()
            except Exception as error:
                self.report(error, hook="unload")

    def close(self) -> None:
        """Internal: release every registration."""
        self.is_stopping = True
        self.calls.forget()
        self.release(self.registrations)
        self.alive = False
        self.release(self.registrations)  # What the first round's own callbacks registered.

    def _drop(self, registration: Registration) -> None:
        self._held.pop(ref(registration), None)


GAME: Final = Owner("game", rank=-1)
"""Owns what is registered outside any mod. It keeps no state, so hosts share none through it."""


def current_owner() -> Owner:
    """Return the mod whose code is running, or else `GAME`."""
    caller = this_thread.running.caller
    return (task_owner.get() or GAME) if caller is None else caller.owner


@contextmanager
def acting_as(owner: Caller) -> Iterator[None]:
    """Run a block as `owner`. The block must not await."""
    running = this_thread.running
    caller, running.caller = running.caller, owner
    try:
        yield
    finally:
        running.outer_caller = caller


class Registration:
    """Something that an owner registered. A subclass calls `hold` and overrides `release`."""

    __slots__ = ("__weakref__", "active", "call", "owner", "serial", "successor")

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        # A call that is repeated sets up the object that it returned before, which mods hold.
        if (call := this_thread.running.call) is not None and type(call.reusable) is cls:
            reused, call.reusable = call.reusable, None
            return reused
        return object.__new__(cls)

    def __init__(self, owner: Owner | None = None) -> None:
        self.owner: Final = owner or current_owner()
        """The mod or game that it belongs to."""
        self.serial: Final = next_serial()
        """Internal: its number, which no other has."""
        self.call = open_call(self.owner)
        """Internal: the call that made it."""
        self.active = True
        """False once it is cancelled."""
        self.successor: Registration | None = None
        """Internal: what has taken its place, and is cancelled with it."""

    @property
    def born(self) -> int:
        """Internal: its age, which undo keeps."""
        return self.call.born if self.call else self.serial

    @property
    def order(self) -> int:
        """Internal: a number that sorts registrations as they were first made."""
        return self.call.order if self.call else self.serial << 64

    def hold(self, *, pin: bool = False) -> None:
        """Join the owner's scope. With `pin`, the scope keeps this alive.

        It raises if the owner's limit is exceeded, so call it before changing any state.
        """
        self.owner.hold(self, pin=pin)
        if self.call is not None:
            self.call.parts.append(self)
        elif self.owner.is_mod:  # Its method is not `repeatable`, so a loss can only be named.
            self.call = Call(self.owner, f"the {noun_of(type(self))}", None, self.owner)
            self.call.parts.append(self)
            self.call.begin(self)

    @expose
    def cancel(self) -> None:
        """Remove this registration. Calling it again does nothing."""
        if self.active:
            self.active = False
            self.owner._drop(self)
            if self.call is not None and self.call.handle is self:
                self.owner.calls.note_end(self.call)
            self.release()
        elif self.successor is not None:
            self.successor.cancel()

    def release(self) -> None:
        """Undo the registration. For subclasses to override; it is called once."""

    def mark_transient(self, is_transient: bool = True) -> None:
        """Say that a restart loses nothing with it, as when it has done its work."""
        if self.call is not None:
            self.call.is_quiet = is_transient or self.call.scope.is_transient

    def amend(self, *args: Any, **keywords: Any) -> None:
        """Give the arguments with which its method would make it as it is now, for undo."""
        if self.call is not None and self.call.handle is self:
            self.call.args, self.call.keywords = args, keywords

    def reordered(self) -> None:
        """React to a change in the owner's load order. For subclasses to override."""


def open_call(owner: Owner) -> Call | None:
    """Return the owner's call that the host is carrying out, unless that has run a mod's code."""
    running = this_thread.running
    call = running.call
    return call if call and call.depth == running.depth and call.owner is owner else None


class Deferred(Registration):
    """A function to call on release."""

    __slots__ = ("_release",)
    __noun__ = "registration"

    def __init__(self, owner: Owner, release: Callable[[], object]) -> None:
        super().__init__(owner)
        self._release: Callable[[], object] | None = release

    def release(self) -> None:
        release, self._release = self._release, None
        if release is not None:
            release()
