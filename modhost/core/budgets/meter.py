"""Who pays for the time on the game's thread.

While the meter is on, it reads the clock at each change of caller. That costs many times more
than an empty hook, so it is switched on only while a tick, a dispatch or a call is slow.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from types import FrameType
from typing import Final, NamedTuple

from modhost.core.ownership.owner import GAME, Owner
from modhost.core.ownership.running import Caller, Cause, Running
from modhost.core.scheduling.clock import Clock
from modhost.core.scheduling.watchdog import uptime

NOBODY: Final = ""
"""Pays for the time that counts against no mod, not even the one that caused it."""

_LONGEST_HANDOVER: Final = 100e-6
_FLOOD_CALLS: Final = 100
"""A mod that triggers another's hooks more often than this in one tick pays for the rest."""


@dataclass(slots=True)
class Usage:
    """The time that one mod has used in some period."""

    seconds: float = 0.0
    checked: float = 0.0
    """The value of `seconds` at the mod's last check."""
    longest: float = 0.0
    """The most that it has used between two checks."""
    places: dict[tuple[str, str], float] = field(default_factory=dict)
    """The seconds by the place and the name of the callback."""
    triggers: Counter[str | None] = field(default_factory=Counter)
    """How many of its calls each other mod has triggered."""

    def add(self, seconds: float, place: tuple[str, str]) -> None:
        self.seconds += seconds
        self.places[place] = self.places.get(place, 0.0) + seconds


class WorkFor:
    """A `Caller` for the host's work on one mod's data, which no other mod pays for."""

    owner: Final = GAME
    cause: Final = None

    def __init__(self, mod_id: str) -> None:
        self.mod_id: Final = mod_id


class _Dispatch(NamedTuple):
    """A frame that is running callers, and who paid before it."""

    frame_id: int
    payer: str | None
    place: tuple[str, str]


class Meter:
    """Charges time to the id of the mod that is running, or that made the game do the work."""

    def __init__(self, clock: Clock, running: Running) -> None:
        self.is_on = False
        self.on_since = 0.0
        self.payer: str | None = None
        """None while the game works for itself."""
        self.payer_since = 0.0
        self.place = ("", "")
        """The place and the name of the payer's callback."""
        self.total = 0.0
        """All the seconds that have been charged."""
        self.by_payer: Final = defaultdict[str | None, float](float)
        self.period = defaultdict[str, Usage](Usage)
        """The usage in this tick, or in this dispatch outside a tick."""
        self.frame = defaultdict[str, Usage](Usage)
        """The usage since the last tick ended."""
        self._clock = clock
        self._running = running
        self._since = 0.0
        self._is_handover = False
        self._dispatches: list[_Dispatch] = []

    def switch(self, *, on: bool) -> None:
        """Switch it on or off, from any thread."""
        if on and not self.is_on:
            self._since, self._dispatches, self._is_handover = uptime(), [], False
            self.on_since = self._since
            self._set_payer(self._running.caller, None)
            self._running.add_listener(self)
        elif self.is_on and not on:
            self._running.remove_listener(self)
        self.is_on = on

    @property
    def is_paid(self) -> bool:
        """Whether the running code is being charged to anyone."""
        return self.is_on and self.payer is not None and not self._is_handover

    def charge(self, frame: FrameType | None = None) -> float:
        """Charge the time so far, and return `uptime`. `frame` is one that changes the caller."""
        now = uptime()
        seconds, self._since = now - self._since, now
        if self.is_on and (payer := self.payer) is not None and seconds > 0:
            if self._is_handover:
                seconds = min(seconds, _LONGEST_HANDOVER)
            place, outer, caller = self.place, self._outer(), payer
            if outer and outer.payer and self.frame[payer].triggers[outer.payer] > _FLOOD_CALLS:
                payer, place = outer.payer, outer.place
                # A hook that has not returned may be endless, so its own call counts that time.
                caller = payer if outer.frame_id == id(frame) else caller
            self.total += seconds
            self.by_payer[caller] += seconds
            self.period[payer].seconds += seconds
            self.frame[payer].add(seconds, place)
        return now

    def excuse(self) -> None:
        """Forget this tick's usage, and charge nobody until the caller changes."""
        self.payer, self.period, self.frame = NOBODY, defaultdict(Usage), defaultdict(Usage)

    def entered(self, caller: Caller | None, frame: FrameType) -> None:
        if self._is_games_own(caller):
            return
        self.charge(frame)
        dispatches = self._dispatches
        if not dispatches or dispatches[-1].frame_id != id(frame):
            payer = None if self._is_handover else self.payer
            dispatches.append(_Dispatch(id(frame), payer, self.place))
        self._is_handover = False
        self._set_payer(caller, dispatches[-1].payer)
        if self.payer and (outer := self._outer()):
            self.frame[self.payer].triggers[outer.payer] += 1

    def returned(self, caller: Caller | None, frame: FrameType) -> None:
        if self._is_games_own(caller or GAME):
            return
        self.charge(frame)
        dispatches, outer = self._dispatches, None
        if dispatches and dispatches[-1].frame_id == id(frame):
            outer = dispatches.pop().payer
        elif caller is self._running.caller:  # A dispatch that had no callbacks.
            return
        # The event loop's work between two steps is part of the step that has just suspended.
        self._is_handover = caller is None and self._clock.busy
        if not self._is_handover:
            self._set_payer(caller, outer)

    def _outer(self) -> _Dispatch | None:
        """Return the nearest dispatch by which another mod has triggered the running one."""
        for each in reversed(self._dispatches):
            if each.payer and each.payer != self.payer:
                return each
        return None

    def _is_games_own(self, caller: Caller | None) -> bool:
        """Return whether the game goes on working for itself, which needs no accounts."""
        if caller is None or self.payer is not None or self._dispatches:
            return False
        if caller is not GAME:
            return self._is_other_hosts(caller.owner)
        task = self._running.task
        return task is None or task.cause is None or not self._is_ours(task.cause.owner)

    def _is_ours(self, owner: Owner) -> bool:
        return owner.is_mod and not self._is_other_hosts(owner)

    def _is_other_hosts(self, owner: Owner) -> bool:
        """Return whether a mod belongs to another host on this thread, which may share its id."""
        return owner.host is not None and owner.host is not self._clock.host

    def _set_payer(self, caller: Caller | None, outer: str | None) -> None:
        task, self.payer_since = self._running.task, self._since
        cause = None if caller is None else caller.cause
        if caller is None or self._is_other_hosts(caller.owner):
            self.payer = None
        elif isinstance(caller, WorkFor):
            self.payer = outer if outer == caller.mod_id else NOBODY
        elif caller.owner.is_mod:
            self._pay_as(caller.owner, cause)
        elif outer is None and task is not None and task.cause and self._is_ours(task.cause.owner):
            self._pay_as(task.cause.owner, task.cause)
        else:
            self.payer = outer

    def _pay_as(self, owner: Owner, cause: Cause | None) -> None:
        self.payer = owner.id
        self.place = (owner.faults.entry, "") if cause is None else (cause.where, cause.name)
