"""Ownership: whatever a mod registers belongs to it, and is released when it unloads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final
from weakref import ref

from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.faults.fault import Fault
from modhost.core.faults.reporter import FaultReporter
from modhost.core.fs.files import Files
from modhost.core.limits import Limits
from modhost.core.ownership.calls import CallPart, Calls
from modhost.core.ownership.hosts import HostScope
from modhost.core.ownership.running import Caller, task_owner, this_thread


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
        self.rank = rank
        """Its position in the load order."""
        self.host: HostScope | None = None
        """Internal: the host that runs it. None for the game."""
        self.uses_event_loop = False
        """Internal: whether its code could spoil a task, as by leaving a cancel scope open."""
        self.alive = True
        """False once the mod has unloaded."""
        self.is_stopping = False
        """Whether it is being unloaded."""
        self.stopped = False
        """Whether it has exceeded a budget. Its functions then do nothing and return None."""
        self.faults: Final = FaultReporter(id, on_fault, entry, self.limits.log_line_length)
        """Internal: what describes its errors."""
        self.calls: Final = Calls(self)
        """Internal: what saves and undo know of its calls."""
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
    def starter(self) -> Owner | None:
        """The mod whose start-up it is running for: itself, or one that has called its export."""
        return self.calls.starter

    @property
    def is_starting(self) -> bool:
        """Whether its start-up is running, outside `mod.once`. Each restart repeats that code."""
        return self.calls.starter is self

    def defer(self, release: Callable[[], object]) -> Registration:
        """Call `release` when this owner closes, or earlier if the result is cancelled."""
        deferred = Deferred(self, release)
        deferred.hold(pin=True) if deferred.call else self.hold(deferred, pin=True)
        return deferred

    def report(self, error: BaseException, *, where: str = "", hook: str = "") -> Fault:
        """Record a mod's error as a fault. Re-raise the game's own error or exit, and Ctrl-C."""
        is_stopped = self.stopped and not self.is_stopping
        return self.faults.report(error, where, hook, is_stopped=is_stopped)

    def set_rank(self, rank: int) -> None:
        """Internal: move it in the load order."""
        if rank != self.rank:
            self.rank = rank
            for registration in self.registrations:
                registration.reordered()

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


class Registration(CallPart):
    """Something that an owner registered. A subclass calls `hold` and overrides `release`."""

    __slots__ = ("__weakref__", "active", "owner")

    def __init__(self, owner: Owner | None = None) -> None:
        self.owner: Final = owner or current_owner()
        """The mod or game that it belongs to."""
        self.active = True
        """False once it is cancelled."""
        CallPart.__init__(self, self.owner)

    def hold(self, *, pin: bool = False) -> None:
        """Join the owner's scope. With `pin`, the scope keeps this alive.

        It raises if the owner's limit is exceeded, so call it before changing any state.
        """
        self.owner.hold(self, pin=pin)
        self.owner.calls.add(self)

    @expose
    def cancel(self) -> None:
        """Remove this registration. Calling it again does nothing."""
        if self.active:
            self.active = False
            self.owner._held.pop(ref(self), None)
            if self.call is not None and self.call.handle is self:
                self.owner.calls.note_end(self.call)
            self.release()
        elif self.successor is not None:
            self.successor.cancel()

    def release(self) -> None:
        """Undo the registration. For subclasses to override; it is called once."""

    def reordered(self) -> None:
        """React to a change in the owner's load order. For subclasses to override."""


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
