"""What the start-up of mods adds to a game. It exists once, however often they restart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Final, Protocol, TypeVar
from weakref import WeakSet

from modhost.core.ownership.owner import Owner, current_owner
from modhost.host.context import GameContext
from modhost.host.persistence.ledger import StartupEntry, StartupLedger


class Addition(Protocol):
    """Something of the game's that a start-up can make, such as an enemy."""

    @property
    def exists(self) -> bool:
        """Whether it is part of the game's state, in play or not."""

    def set_in_play(self, in_play: bool) -> None:
        """React to its mod starting or stopping."""

    def withdraw(self) -> None:
        """Remove it, because the call that made it no longer counts."""


A = TypeVar("A", bound=Addition)


class StartupAdditions:
    """The record of what each mod's start-up has made, so that a restart makes nothing twice.

    A game calls `attach` from its own, and `make` wherever mods create something. That must have
    `exists`, `set_in_play(in_play)` and `withdraw()`.
    The game saves `entries`, and passes them to `restore`.
    """

    def __init__(self) -> None:
        self.entries: dict[str, list[StartupEntry]] = {}
        """Each mod's calls, and what they made."""
        self._running: Final[dict[str, Owner]] = {}
        self._context: GameContext | None = None
        self._ledgers: Final[dict[Owner, StartupLedger]] = {}
        self._added: Final[dict[Owner, list[tuple[object, ...]]]] = {}
        """The calls that were new in a start, if the record has been replaced since."""
        self._is_restored = False
        self._started_since_restore: set[str] = set()
        self._of_game: Final = WeakSet[Any]()
        self._taken = WeakSet[Any]()
        """The game's own things and those on record, which no call may adopt."""
        self._stand_ins: Final[dict[Owner, list[object]]] = {}

    def attach(self, context: GameContext, of_game: Iterable[object]) -> None:
        """Follow the mods as they start and stop. `of_game` are the things that no mod made."""
        self._context = context
        self._of_game.update(of_game)
        context.on_starting.add(self._begin)
        context.on_started.add(self._finish)

    @property
    def is_starting(self) -> bool:
        """Whether any mod's start-up is running."""
        return any(not owner.calls.has_started for owner in self._running.values())

    def is_absent(self, mod: str) -> bool:
        """Return whether a mod is neither running nor about to start."""
        if mod in self._running or self._context is None:
            return False
        return not self._context.is_mod_available(mod)

    def make(
        self,
        call: tuple[str | int, ...],
        create: Callable[[], A],
        *,
        stand_in: Callable[[], A] | None = None,
        lookalikes: Callable[[], Iterable[A]] = tuple,
    ) -> A:
        """Return what `create` makes or, in a mod's start-up, what this call made before.

        If play has removed that, return `stand_in()`. Without one, it is made again. A save with
        no record of the call may already hold its result, as one of the `lookalikes()`.
        """
        if (owner := current_owner().starter) is None or (ledger := self._ledger(owner)) is None:
            return create()
        site = ledger.site()
        entry = ledger.claim(call, site, exact=stand_in is None)
        thing: A | None = entry.thing if entry else None
        if thing is not None and thing.exists:
            return thing
        if entry is not None and stand_in is not None and entry in self.entries[owner.id]:
            thing = stand_in()
            self._stand_ins.setdefault(owner, []).append(thing)  # A guest may hold it weakly.
            return thing
        may_adopt = self._is_restored and owner.id not in self._started_since_restore
        found = (each for each in (lookalikes() if may_adopt else ()) if each not in self._taken)
        thing = next(found, None) or create()
        self._taken.add(thing)
        if entry is not None and entry in self.entries[owner.id]:
            entry.thing = thing
        else:
            ledger.add(call, site, thing)
        return thing

    def is_of_game(self, thing: object) -> bool:
        """Return whether a thing was given to `attach`."""
        return thing in self._of_game

    def made_by_caller(self, thing: object) -> StartupEntry | None:
        """Return the entry for `thing`, if a start-up is running and its mod made it."""
        owner = current_owner().starter
        entries = self.entries.get(owner.id, []) if owner else []
        return next((each for each in entries if each.thing is thing), None)

    def amend(self, entry: StartupEntry, call: tuple[str | int, ...]) -> None:
        """Let `call` find the thing of an entry that the running start-up has not claimed."""
        if (owner := current_owner().starter) and (ledger := self._ledger(owner)):
            ledger.amend(entry, call)

    def note_removal(self, thing: object) -> None:
        """Forget what a mod removes as it starts or stops, so that its call makes it again."""
        owner = current_owner().starter or current_owner()
        if (owner.is_starting or owner.is_stopping) and (entries := self.entries.get(owner.id)):
            entries[:] = [each for each in entries if each.thing is not thing]

    def restore(self, entries: dict[str, list[StartupEntry]]) -> None:
        """Replace the record, and take the things of the mods that are not running out of play."""
        self.entries, self._is_restored = entries, True
        self._started_since_restore = self._running.keys() | entries.keys()
        for owner, ledger in self._ledgers.items():  # A start that has failed is being undone.
            self._added[owner] = [(each.call, each.site) for each in ledger.added]
        self._ledgers.clear()
        self._taken = self._of_game.copy()
        for mod, own in entries.items():
            self._taken.update(each.thing for each in own if each.thing is not None)
            self._set_in_play(mod, mod in self._running)

    def _ledger(self, owner: Owner) -> StartupLedger | None:
        if owner not in self._ledgers and self._context is not None:
            entries = self.entries.setdefault(owner.id, [])
            self._ledgers[owner] = self._context.startup_ledger(owner, entries)
        return self._ledgers.get(owner)

    def _begin(self, owner: Owner) -> None:
        self._running[owner.id] = owner
        owner.defer(partial(self._end, owner))
        self._set_in_play(owner.id, True)

    def _finish(self, owner: Owner) -> None:
        self._started_since_restore.add(owner.id)
        self._added.pop(owner, None)
        if ledger := self._ledgers.pop(owner, None):
            _withdraw(ledger.finish())

    def _end(self, owner: Owner) -> None:
        self._running.pop(owner.id, None)
        self._stand_ins.pop(owner, None)
        entries, failed = self.entries.get(owner.id, []), self._ledgers.pop(owner, None)
        added = failed.added if failed else _last_of(entries, self._added.pop(owner, []))
        gone = set(added)
        entries[:] = [each for each in entries if each not in gone]
        _withdraw(added)
        self._set_in_play(owner.id, False)

    def _set_in_play(self, mod: str, in_play: bool) -> None:
        for entry in list(self.entries.get(mod, ())):
            if entry.thing is not None and entry.thing.exists:
                entry.thing.set_in_play(in_play)


def _last_of(entries: list[StartupEntry], calls: list[tuple[object, ...]]) -> list[StartupEntry]:
    """Return the newest entry for each call and site, oldest first."""
    wanted, found = Counter(calls), []
    for each in reversed(entries):
        if wanted[each.call, each.site]:
            wanted[each.call, each.site] -= 1
            found.append(each)
    return found[::-1]


def _withdraw(entries: list[StartupEntry]) -> None:
    for entry in reversed(entries):
        if entry.thing is not None and entry.thing.exists:
            entry.thing.withdraw()
