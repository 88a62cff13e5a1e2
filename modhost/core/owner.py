"""Ownership: whatever a mod registers belongs to it, and is released when it unloads."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Final, NamedTuple, TypeAlias
from weakref import WeakSet, WeakValueDictionary, ref

from modhost.core.errors import ModError, StoppedError
from modhost.core.expose import expose
from modhost.core.faults import Fault, calling_line, describe, ends_the_game
from modhost.core.fs.files import Files
from modhost.core.limits import Limits
from modhost.core.running import Caller, task_owner, this_thread

_serials: Final = itertools.count()

next_serial: Final = _serials.__next__

Revivals: TypeAlias = list[tuple["Registration", Callable[[], None]]]


class Origin(NamedTuple):
    """What to call a registration that a restart loses, and where it came from."""

    what: str
    """Its name in a sentence, such as "the hook on_hit"."""
    where: str
    """The `file:line` that added it."""
    defined_at: str = ""
    """The line of its function, if that tells whether start-up has added it again."""


class Checkpoint:
    """A point in one owner's registrations, which undo can return to."""

    def __init__(self, tasks: Iterable[Any]) -> None:
        self.serial: Final = next(_serials)
        self.tasks: Final = WeakSet(tasks)
        self.ended: Final[Revivals] = []
        """Each registration, and its revival, that ended before the next checkpoint."""
        self.next: Checkpoint | None = None
        """Kept alive by this one, since returning here needs what ended later too."""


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
        self.starter: Owner | None = None
        """The mod whose start-up it is running for: itself, or one that has called its export."""
        self.on_start_ended: Final[dict[Callable[[Owner], None], None]] = {}
        """Internal: what to call with it once its start-up is over, or has failed."""
        self.is_stopping = False
        """Whether it is being unloaded."""
        self.stopped = False
        """Whether it has exceeded a budget. Its functions then do nothing and return None."""
        self.calling_line: Callable[[], str] = calling_line
        """Returns the `file:line` of this owner's code that is running now."""
        self.on_restorable: Callable[[Any], None] | None = None
        """Internal: called with each `RestorableCall`, if this owner's are saved."""
        self._started = -1
        self._checkpoints: list[ref[Checkpoint]] = []
        self._on_fault = on_fault
        self._registrations: WeakValueDictionary[int, Registration] = WeakValueDictionary()
        self._pinned: set[Registration] = set()

    def __repr__(self) -> str:
        return f"<Owner {self.id}>"

    @property
    def owner(self) -> Owner:
        """Internal: itself, so that it can be a `Caller`."""
        return self

    @property
    def registrations(self) -> list[Registration]:
        """Its active registrations, oldest first."""
        return list(self._registrations.values())

    @property
    def is_starting(self) -> bool:
        """Whether its start-up is running, outside `mod.once`. Each restart repeats that code."""
        return self.starter is self

    @property
    def has_started(self) -> bool:
        """Internal: whether its start-up is over."""
        return self._started >= 0

    def line_in_play(self) -> str:
        """Return `calling_line()` for an `Origin`, or "" where no restart could lose anything."""
        return self.calling_line() if self.is_mod and not self.starter else ""

    def is_stop(self, error: BaseException) -> bool:
        """Internal: return whether an error only unwinds this mod's code after it was stopped."""
        if isinstance(error, BaseExceptionGroup):
            return any(map(self.is_stop, error.exceptions))
        return isinstance(error, StoppedError) and error.mod == self.id

    def defer(self, release: Callable[[], object]) -> Registration:
        """Call `release` when this owner closes, or earlier if the result is cancelled."""
        return _Deferred(self, release)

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

    def release_since(self, serial: int) -> None:
        """Internal: cancel the registrations that were made after `next_serial` returned this."""
        self._release([each for each in self.registrations if each.born > serial])

    def mark_starting(self) -> None:
        """Internal: note that start-up begins, or goes on."""
        self.starter, self._started = self, -1

    def mark_started(self) -> None:
        """Internal: note that start-up is over. No undo takes back what that registered."""
        self.starter, self._started = None, next(_serials)

    def checkpoint(self, tasks: Iterable[Any]) -> Checkpoint:
        """Internal: return a checkpoint. While it is kept, so is what it takes to return to it."""
        new, kept = Checkpoint(tasks), self._kept_checkpoints()
        if kept:
            kept[-1].next = new
        self._checkpoints = [ref(each) for each in (*kept, new)]
        return new

    def roll_back(self, checkpoint: Checkpoint, tasks: Iterable[Any]) -> Revivals:
        """Internal: cancel what was registered or begun since, and return what has ended since."""
        kept, serial = self._kept_checkpoints(), max(checkpoint.serial, self._started)
        earlier = [each for each in kept if each.serial <= checkpoint.serial]
        since = [each for each in kept if each.serial >= checkpoint.serial]
        ended = {old: revive for each in since for old, revive in each.ended if old.born < serial}
        remade = {number for old in ended for number in old.remakes}
        ended = {old: ended[old] for old in ended if old.is_saved or old.serial not in remade}
        self._checkpoints = []
        for task in list(tasks):
            if task not in checkpoint.tasks and not task.waits_for_caller():
                task.cancel()
        self.release_since(serial)
        checkpoint.ended.clear()
        self._checkpoints = [ref(each) for each in earlier]
        return sorted(ended.items(), key=lambda entry: entry[0].serial)

    def revive(self, revivals: Revivals) -> Revivals:
        """Internal: bring back what `roll_back` returned, and return what cannot return yet."""
        waiting = dict(revivals)
        for old, revive in revivals:
            if old not in waiting:
                continue
            ended = [each for each in waiting if each.serial in old.remakes] if old.remakes else []
            saved = [*ended, *(each for each in self._among(old.remakes) if each.is_saved)]
            for part in self._revive(old, revive):
                if twin := next(filter(part.take_over, saved), None):
                    waiting.pop(twin, None)
        return [entry for entry in waiting.items() if not entry[0].active]

    def disown(self, part: Registration) -> None:
        """Internal: take a registration out of the scope, since another one answers for it."""
        self._registrations.pop(part.serial, None)
        self._pinned.discard(part)

    def close(self) -> None:
        """Internal: release every registration, newest first, even if some raise."""
        self.is_stopping = True
        for checkpoint in self._kept_checkpoints():
            checkpoint.ended.clear()
        self._checkpoints, self.on_restorable = [], None
        self._release(self.registrations)
        self.alive = False
        self._release(self.registrations)  # What the first round's own callbacks registered.

    def _revive(self, old: Registration, revive: Callable[[], None]) -> list[Registration]:
        """Bring one back, and return what that has registered in place of its `remakes`."""
        checkpoints, self._checkpoints = self._checkpoints, []  # No undo brings these back.
        self._release([each for each in self._among(old.remakes) if not each.is_saved])
        self._checkpoints, first = checkpoints, next(_serials)
        try:
            with acting_as(self):
                revive()
        except Exception as error:
            self.report(error, hook="undo")
        parts = self._among(range(first, next(_serials)))
        for part in parts:
            part.born = old.born
        return parts

    def _among(self, serials: range) -> list[Registration]:
        return [each for serial in serials if (each := self._registrations.get(serial))]

    def _kept_checkpoints(self) -> list[Checkpoint]:
        return [each for find in self._checkpoints if (each := find()) is not None]

    def _release(self, registrations: list[Registration]) -> None:
        for registration in reversed(registrations):
            try:
                registration.cancel()
            except Exception as error:
                self.report(error, hook="unload")

    def _hold(self, registration: Registration, *, pin: bool) -> None:
        if not self.is_mod:
            return
        if not self.alive:
            raise ModError("it is unloaded, so it cannot register anything", mod=self.id)
        if len(self._registrations) >= self.limits.registrations:
            raise self.limits.exceeded("registrations", "too many hooks, timers and the like")
        self._registrations[registration.serial] = registration
        if pin:
            self._pinned.add(registration)

    def _drop(self, registration: Registration) -> None:
        was_held = registration.serial in self._registrations
        self.disown(registration)
        newest = self._checkpoints[-1]() if self._checkpoints and was_held else None
        is_older = newest is not None and registration.born < max(newest.serial, self._started)
        if newest is not None and is_older and (revive := registration.revival()):
            newest.ended.append((registration, revive))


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

    __slots__ = (
        "__weakref__",
        "active",
        "born",
        "comes_back",
        "is_from_start",
        "made_in",
        "owner",
        "serial",
    )

    is_saved: ClassVar = False
    """Internal: whether it is part of the state, so that a snapshot brings it back."""
    remakes = range(0)
    """Internal: the serials of what its `awake` registered, which its revival does again."""

    def __init__(self, owner: Owner | None = None) -> None:
        self.owner: Final = owner or current_owner()
        """The mod or game that it belongs to."""
        self.serial: Final = next(_serials)
        """Internal: the order of registration."""
        self.born = self.serial
        """Internal: its age for undo. What a revival makes is as old as what is revived."""
        self.is_from_start = self.owner.is_starting
        """Internal: whether start-up made it, and so makes it again."""
        cause = this_thread.running.cause
        self.made_in: Final[str] = getattr(cause, "name", "")
        """Internal: the name of the callback that made it."""
        self.comes_back = bool(self.owner.starter or getattr(cause, "is_rerun", False))
        """Internal: whether what made it runs again after each restart."""
        self.active = True
        """False once it is cancelled."""

    def hold(self, *, pin: bool = False) -> None:
        """Join the owner's scope. With `pin`, the scope keeps this alive.

        It raises if the owner's limit is exceeded, so call it before changing any state.
        """
        self.owner._hold(self, pin=pin)

    @expose
    def cancel(self) -> None:
        """Remove this registration. Calling it again does nothing."""
        if self.active:
            self.active = False
            self.owner._drop(self)
            self.release()

    def release(self) -> None:
        """Undo the registration. For subclasses to override; it is called once."""

    def origin(self) -> Origin | None:
        """Describe it, so that a restart which loses it can say so. For subclasses to override."""
        return None

    def revival(self) -> Callable[[], None] | None:
        """Return a function that undoes the `release` that is about to happen, if it can be undone.

        For subclasses to override. The function calls `reactivate` first.
        """
        return None

    def take_over(self, older: Registration) -> bool:
        """Internal: take the place in the state of what the same line made, if this can."""
        return False

    def reactivate(self, *, pin: bool = False) -> None:
        """Join the owner's scope again, after it was cancelled."""
        self.hold(pin=pin)
        self.active = True

    def reordered(self) -> None:
        """React to a change in the owner's load order. For subclasses to override."""


class _Deferred(Registration):
    """A function to call on release."""

    __slots__ = ("_release",)

    def __init__(self, owner: Owner, release: Callable[[], object]) -> None:
        super().__init__(owner)
        self._release: Callable[[], object] | None = release
        self.hold(pin=True)

    def release(self) -> None:
        release, self._release = self._release, None
        if release is not None:
            release()
