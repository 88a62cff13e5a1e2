"""Key bindings, and the keys to which the player has moved them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Final

from modhost.core.dispatch.callbacks import Callback, load_order
from modhost.core.errors import ModError
from modhost.core.faults.fault import logger
from modhost.core.limits import FixedLimit
from modhost.core.text import shorten
from modhost.ui.keys import SHOWN_LENGTH

BINDINGS = FixedLimit(500, "key bindings of one mod", "Cancel those that are no longer needed.")


class KeyBinding(Callback):
    """A mod's function for one key."""

    __slots__ = ("_keymap", "default_key", "help", "id")

    def __init__(
        self, keymap: Keymap, name: str, key: str, fn: Callable[[], object], help: str
    ) -> None:
        super().__init__(fn, f"the key {key}", waits=True)
        self.id = f"{self.owner.id}:{name}"
        """`MOD:ID`, by which the player moves it."""
        self.default_key: Final = key
        """The key that its mod asked for."""
        self.help: Final = str(help)[:SHOWN_LENGTH]
        """What it does, or ""."""
        self._keymap = keymap

    @property
    def key(self) -> str:
        """The key that it is on now."""
        return self._keymap.moved.get(self.id, self.default_key)

    def release(self) -> None:
        super().release()
        self._keymap.remove(self)


class Keymap:
    """Every binding. Of those that share an id the newest counts, until it is cancelled."""

    def __init__(self) -> None:
        self.moved: dict[str, str] = {}
        """The key of each binding that the player has moved, by its id."""
        self._by_id: dict[str, dict[KeyBinding, None]] = {}
        self._logged_rivals = defaultdict[str, set[str]](set)

    @property
    def bindings(self) -> list[KeyBinding]:
        newest = (max(each, key=load_order) for each in self._by_id.values())
        return sorted(newest, key=load_order)

    @property
    def conflicts(self) -> dict[str, list[KeyBinding]]:
        by_key = defaultdict[str, list[KeyBinding]](list)
        for binding in self.bindings:
            by_key[binding.key].append(binding)
        return {key: rivals for key, rivals in by_key.items() if len(rivals) > 1}

    def add(self, binding: KeyBinding, *, is_id_given: bool = False) -> KeyBinding:
        """Add a binding. An id that the mod has not chosen gets a number if it is taken."""
        stem, count = binding.id, 1
        while (other := self._first(binding.id)) and other.default_key != binding.default_key:
            if is_id_given:
                raise ModError(f"the key {other.default_key} has the id '{stem}'. Choose another.")
            count += 1
            binding.id = f"{stem}-{count}"
        if other is None:
            BINDINGS.check(1 + sum(id.startswith(f"{binding.owner.id}:") for id in self._by_id))
        binding.hold()
        self._by_id.setdefault(binding.id, {})[binding] = None
        if other is None:
            self._log_conflicts()
        return binding

    def remove(self, binding: KeyBinding) -> None:
        del self._by_id[binding.id][binding]
        if not self._by_id[binding.id]:
            del self._by_id[binding.id]

    def move(self, keys: Mapping[str, str]) -> None:
        """Take the player's keys."""
        if keys != self.moved:
            self.moved = dict(keys)
            self._log_conflicts()

    def _first(self, id: str) -> KeyBinding | None:
        return next(iter(self._by_id.get(id, ())), None)

    def _log_conflicts(self) -> None:
        for key, rivals in self.conflicts.items():
            if not (ids := {each.id for each in rivals}) <= self._logged_rivals[key]:
                self._logged_rivals[key] |= ids
                logger.warning("%s", describe_conflict(rivals))


def describe_conflict(rivals: list[KeyBinding]) -> str:
    """Return a line that names the bindings on one key, the one that gets it, and the cure."""
    *losers, winner = rivals
    return (
        f"{shorten(', '.join(each.id for each in losers), SHOWN_LENGTH)} and {winner.id} are on "
        f"the key {winner.key}, and {winner.id} gets it. To move one: bind {losers[-1].id} KEY"
    )
