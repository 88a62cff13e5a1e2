"""The one ownership scope: whatever a mod registers belongs to it, and goes when it goes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final
from weakref import WeakValueDictionary

from modhost.core.errors import ModError
from modhost.core.expose import expose
from modhost.core.faults import Fault, calling_line, describe
from modhost.core.fs.files import Files
from modhost.core.limits import Limits
from modhost.core.running import task_owner, this_thread

_serials: Final = itertools.count()


class Owner:
    """One run of one mod, from its load to its unload; or the game, which never unloads.

    Registrations are held weakly. Each lives in the list that it was added to, so one on an
    object that the game has dropped goes with that object instead of keeping it alive.
    """

    cause: Final = None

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
        self.is_mod: Final = on_fault is not None
        self.limits: Final = limits or Limits()
        self.files: Final = files
        self.entry: Final = entry
        """The file to blame for a fault that has no line."""
        self.rank = rank
        """The place in the load order."""
        self.alive = True
        self.stopped = False
        """Whether it has passed a budget. Its functions then do nothing, and give None."""
        self.calling_line: Callable[[], str] = calling_line
        """Finds the `file:line` of this owner's code that is running now."""
        self._on_fault = on_fault
        self._held: WeakValueDictionary[int, Registration] = WeakValueDictionary()
        self._pinned: set[Registration] = set()

    def __repr__(self) -> str:
        return f"<Owner {self.id}>"

    @property
    def owner(self) -> Owner:
        return self

    @property
    def registrations(self) -> list[Registration]:
        """What is held now, oldest first."""
        return list(self._held.values())

    def defer(self, release: Callable[[], object]) -> Registration:
        """Calls `release` when this owner goes, or earlier if the result is cancelled."""
        return _Deferred(self, release)

    def set_rank(self, rank: int) -> None:
        if rank != self.rank:
            self.rank = rank
            for registration in self.registrations:
                registration.reordered()

    def fault(self, error: BaseException, *, where: str = "", hook: str = "") -> Fault:
        length = self.limits.log_line_length
        return describe(error, mod=self.id, where=where or self.entry, hook=hook, length=length)

    def report(self, error: BaseException, *, where: str = "", hook: str = "") -> Fault:
        """Records a mod's error as a fault. The game's own error, and Ctrl-C, are raised again."""
        if self._on_fault is None or isinstance(error, KeyboardInterrupt):
            raise error
        self._on_fault(fault := self.fault(error, where=where, hook=hook))
        return fault

    def close(self) -> None:
        """Releases everything, newest first, whether or not some step raises."""
        self._release_all()
        self.alive = False
        self._release_all()  # What the first round's own callbacks registered.

    def _release_all(self) -> None:
        for registration in reversed(self.registrations):
            try:
                registration.cancel()
            except Exception as error:
                self.report(error, hook="unload")

    def _hold(self, registration: Registration, *, pin: bool) -> None:
        if not self.is_mod:
            return
        if not self.alive:
            raise ModError("it is unloaded, so it can register nothing more", mod=self.id)
        if len(self._held) >= self.limits.registrations:
            raise self.limits.exceeded("registrations", "too many hooks, timers and the like")
        self._held[registration.serial] = registration
        if pin:
            self._pinned.add(registration)

    def _drop(self, registration: Registration) -> None:
        self._held.pop(registration.serial, None)
        self._pinned.discard(registration)


GAME: Final = Owner("game", rank=-1)
"""Owns whatever is registered outside any mod. It holds nothing, so hosts share nothing by it."""


def current_owner() -> Owner:
    """The mod whose code is running, or else `GAME`."""
    caller = this_thread.running.caller
    return (task_owner.get() or GAME) if caller is None else caller.owner


@contextmanager
def acting_as(owner: Owner) -> Iterator[None]:
    """Runs a block as `owner`. The block must not await."""
    running = this_thread.running
    caller, running.caller = running.caller, owner
    try:
        yield
    finally:
        running.caller = caller


class Registration:
    """Something that an owner registered. A subclass calls `hold` and overrides `release`."""

    __slots__ = ("__weakref__", "active", "owner", "serial")

    def __init__(self, owner: Owner | None = None) -> None:
        self.owner: Final = owner or current_owner()
        self.serial: Final = next(_serials)
        self.active = True

    def hold(self, *, pin: bool = False) -> None:
        """Joins the owner's scope; with `pin`, even if nothing else keeps this alive.

        It raises past the owner's limit, so call it before changing any state.
        """
        self.owner._hold(self, pin=pin)

    @expose
    def cancel(self) -> None:
        """Takes this back. Asking again does nothing."""
        if self.active:
            self.active = False
            self.owner._drop(self)
            self.release()

    def release(self) -> None:
        """Undoes the registration. Called once."""

    def reordered(self) -> None:
        """The owner's place in the load order changed."""


class _Deferred(Registration):
    __slots__ = ("_release",)

    def __init__(self, owner: Owner, release: Callable[[], object]) -> None:
        super().__init__(owner)
        self._release: Callable[[], object] | None = release
        self.hold(pin=True)

    def release(self) -> None:
        release, self._release = self._release, None
        if release is not None:
            release()
