"""Which saved call each call of a start-up, or of a keep, takes the place of."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from modhost.core.ownership.calls import Call
from modhost.core.state.definitions import SourceFunction
from modhost.host.persistence.saved_calls import TASK, SavedCall
from modhost.host.timers import TIMERS


@dataclass(eq=False)
class ComparedCall:
    """A call to compare: a saved one, whose record names today's function, or a live one."""

    record: SavedCall
    call: Call | None
    definition: SourceFunction | None
    digest: Callable[[int], Hashable]
    """Returns a hash of the captures of the call with an id, or None if they are not known."""
    stays_over: bool = False
    """Whether it has ended, and what takes its place must end too."""
    loss: str = ""
    """What to tell the player if nothing takes its place."""

    @cached_property
    def captures(self) -> Hashable:
        return self.digest(self.record.id) if self.record.method in TIMERS else self.record.details

    @property
    def is_from_play(self) -> bool:
        record = self.record
        is_for_other = bool(record.mod) and record.scope == "start-up"
        return not record.over and (is_for_other or not record.is_early)


class Likeness(Enum):
    """Why one call takes the place of another."""

    MADE_LAST_TIME = 1
    EQUAL_FROM_PLAY = 2
    SAME_FUNCTION = 3


def function_key(record: SavedCall) -> tuple[Hashable, ...]:
    """Return what calls of the same function share or, if they have none, the same call."""
    kind = record.method or record.title == TASK, isinstance(record.scope, int) and record.mod
    if record.file:
        return kind, record.file, record.index
    if record.method and record.method not in TIMERS:
        return kind, id(record.target), ascii((record.args, sorted(record.keywords.items())))
    return kind, record.title


def _in_scope(entry: ComparedCall) -> Hashable:
    return entry.record.scope, entry.record.mod, function_key(entry.record)


def _timing(entry: ComparedCall) -> Hashable:
    record = entry.record
    return record.scope, record.mod, record.method, ascii([*filter(None, record.args)])


def _code(entry: ComparedCall) -> Hashable:
    key = function_key(entry.record)
    return (key[0], entry.definition.shape) if entry.definition else key


class _Rule(NamedTuple):
    likeness: Likeness
    applies_to: Callable[[ComparedCall], bool]
    key: Callable[[ComparedCall], Hashable]
    needs_equal_captures: bool = False


def _is_pending(entry: ComparedCall) -> bool:
    return not entry.record.over or entry.stays_over


def _is_early(entry: ComparedCall) -> bool:
    return entry.record.is_early and _is_pending(entry)


def _is_kept(entry: ComparedCall) -> bool:
    return isinstance(entry.record.scope, int) and _is_early(entry)


_RULES = (
    _Rule(Likeness.MADE_LAST_TIME, _is_pending, _in_scope, True),
    _Rule(Likeness.MADE_LAST_TIME, _is_kept, lambda e: (_in_scope(e), _timing(e))),
    _Rule(Likeness.MADE_LAST_TIME, _is_early, _in_scope),
    # A keep says anew what its timers do, so one whose function is not found is known by its time.
    _Rule(Likeness.MADE_LAST_TIME, lambda e: _is_kept(e) and e.record.index < 0, _timing),
    _Rule(Likeness.EQUAL_FROM_PLAY, lambda e: e.is_from_play, _code, True),
    # One that has ended is not replaced, but it shows that the call is not a new one.
    _Rule(Likeness.MADE_LAST_TIME, lambda e: e.record.is_early, _in_scope),
    _Rule(Likeness.SAME_FUNCTION, lambda e: e.is_from_play, lambda e: function_key(e.record)),
)


def pairs(
    saved: list[ComparedCall], made: list[ComparedCall]
) -> Iterator[tuple[ComparedCall, ComparedCall, Likeness]]:
    """Yield each saved call that one of `made` takes the place of, that one, and why."""
    taken: set[ComparedCall] = set()
    for rule in _RULES:
        groups = defaultdict[Hashable, tuple[list[ComparedCall], list[ComparedCall]]](
            lambda: ([], [])
        )
        for entry in (each for each in saved if each not in taken and rule.applies_to(each)):
            groups[rule.key(entry)][0].append(entry)
        for entry in (each for each in made if groups and each not in taken):
            if (key := rule.key(entry)) in groups:
                groups[key][1].append(entry)
        for old, new in (group for group in groups.values() if group[1]):
            for pair in _equal(old, new) if rule.needs_equal_captures else _in_order(old, new):
                taken.update(pair)
                yield *pair, rule.likeness


def _equal(
    old: list[ComparedCall], new: list[ComparedCall]
) -> Iterator[tuple[ComparedCall, ComparedCall]]:
    by_captures = defaultdict[Hashable, deque[ComparedCall]](deque)
    for entry in (each for each in old if each.captures is not None):
        by_captures[entry.captures].append(entry)
    for entry in new if by_captures else ():
        if by_captures[entry.captures]:
            yield by_captures[entry.captures].popleft(), entry


def _in_order(
    old: list[ComparedCall], new: list[ComparedCall]
) -> Iterator[tuple[ComparedCall, ComparedCall]]:
    """Pair by position. If fewer are made now, it is those that had ended that are not."""
    skipped = set([each for each in old if each.record.over][: max(0, len(old) - len(new))])
    return zip((each for each in old if each not in skipped), new, strict=False)
