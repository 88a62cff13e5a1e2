"""Choosing versions that fit together.

The search takes the needs in the order in which they arise, and tries each mod's versions best
first. A dead end yields the facts that caused it. The search goes back to the latest choice that
brought one of them, and never again goes on where they all hold.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Final, NamedTuple, TypeAlias

from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.loader.index.choices import Choices
from modhost.loader.index.releases import Release
from modhost.loader.manifests.requirements import Requirement

RESOLVER_STEPS: Final = FixedLimit(
    2_000_000, "steps in choosing versions", "Name the versions that you want."
)

_LINES_SHOWN: Final = 8


class _Kind(Enum):
    RUNS = auto()
    """The mod is there, with all that it needs, and fits the game."""
    STAYS = auto()
    """The mod is there, and may go on lacking what it lacks now."""
    CONFLICT = auto()


@dataclass(frozen=True, eq=False)
class _Need:
    """A mod that must be there in one of some versions, or must not. Equal needs are one object."""

    id: str
    requirement: Requirement
    """It names `id`, or a former id of that mod."""
    kind: _Kind


class _RuledOut(NamedTuple):
    """The fact that a chosen version does not allow a need, whether or not anything has it."""

    need: _Need


_Fact: TypeAlias = _Need | _RuledOut | Release


@dataclass(eq=False)
class _DeadEnd:
    """Facts that cannot all hold, and how that was found."""

    facts: set[_Fact]
    causes: "list[tuple[Release, list[_Need], _DeadEnd]]" = field(default_factory=list)
    """Each version that was tried, those of its needs that were to blame, and where they led."""


@dataclass
class _Decision:
    """The choice of a version for one need."""

    position: int
    """Where the need is in the agenda."""
    agenda_length: int
    untried: Iterator[Release]
    failure: _DeadEnd
    """Why the versions tried so far do not fit."""
    release: Release = field(init=False)
    facts: list[_Fact] = field(default_factory=list)
    """What holds with `release`, and did not before."""


def resolve(
    asked: Sequence[Requirement], kept: Sequence[str], choices: Choices
) -> dict[str, Release]:
    """Return a version of each mod that is needed, or raise `ModError` with who needs what.

    Earlier mods get their best versions first. What is wrong with a `kept` mod already does not
    stand in the way, unless a mod that is asked for or changed needs that one.
    """
    search = _Search(choices)
    roots = [search.need(each, _Kind.RUNS) for each in asked]
    roots += [search.need(Requirement(id), _Kind.STAYS) for id in kept]
    if dead_end := search.run(roots):
        lines = _explain(dead_end, roots, choices)
        raise ModError("\n  ".join(["no versions fit together:", *lines]))
    return {id: each.release for id, each in search.chosen.items()}


class _Search:
    """Backtracking with backjumping and learning."""

    def __init__(self, choices: Choices) -> None:
        self.chosen: Final[dict[str, _Decision]] = {}
        self._choices = choices
        self._steps = 0
        self._agenda: list[_Need] = []
        self._facts: set[_Fact] = set()
        # These three are by id. A chosen version is listed under its former ids too.
        self._needs_on: defaultdict[str, list[_Need]] = defaultdict(list)
        self._chosen_as: defaultdict[str, list[Release]] = defaultdict(list)
        self._clashed: defaultdict[str, dict[_Need, None]] = defaultdict(dict)
        self._learned: defaultdict[_Fact, list[_DeadEnd]] = defaultdict(list)
        self._interned: dict[tuple[Requirement, _Kind], _Need] = {}
        self._needs: dict[tuple[Release, _Kind], list[_Need]] = {}
        self._verdicts: dict[tuple[_Need, Release], bool] = {}

    def need(self, requirement: Requirement, kind: _Kind) -> _Need:
        if (key := (requirement, kind)) not in self._interned:
            # A conflict with a mod that is not there is no reason to read an index.
            id = requirement.id
            meant = id if kind is _Kind.CONFLICT else self._choices.meant_by(id)
            self._interned[key] = _Need(meant, requirement, kind)
        return self._interned[key]

    def run(self, roots: list[_Need]) -> _DeadEnd | None:
        """Fill `chosen`, or return why that cannot be done."""
        for need in roots:
            self._add(need, [])
        stack: list[_Decision] = []
        while decision := self._next_decision(stack[-1].position + 1 if stack else 0):
            while not self._advance(decision):
                dead_end = decision.failure
                for fact in dead_end.facts:
                    self._learned[fact].append(dead_end)
                while stack and dead_end.facts.isdisjoint(stack[-1].facts):
                    self._undo(stack.pop())
                if not stack:
                    return dead_end
                self._reject(decision := stack.pop(), dead_end)
            stack.append(decision)
        return None

    def _next_decision(self, start: int) -> _Decision | None:
        for position in range(start, len(self._agenda)):
            self._count(1)
            need = self._agenda[position]
            if (earlier := self.chosen.get(need.id)) is None:
                versions = self._choices.of(need.id)
                return _Decision(position, len(self._agenda), versions, _DeadEnd({need}))
            release = earlier.release
            if need.kind is _Kind.RUNS and not self._facts.issuperset(
                self._needs_of(release, need)
            ):
                # It was only kept, and now it must run.
                failure = _DeadEnd({need, release})
                return _Decision(position, len(self._agenda), iter([release]), failure)
        return None

    def _advance(self, decision: _Decision) -> bool:
        """Choose the next version that fits what is known, and return whether there is one."""
        for release in decision.untried:
            needs = [each for id in release.ids for each in self._needs_on[id]]
            self._count(1 + len(needs))
            if against := next((each for each in needs if self._excludes(each, release)), None):
                decision.failure.facts.add(against)
            elif dead_end := self._choose(decision, release):
                self._reject(decision, dead_end)
            else:
                return True
        return False

    def _choose(self, decision: _Decision, release: Release) -> _DeadEnd | None:
        decision.release = release
        if release.id not in self.chosen:
            self.chosen[release.id] = decision
            self._add(release, decision.facts)
            for id in release.ids:
                self._chosen_as[id].append(release)
                self._count(len(self._clashed[id]))
                for need in self._clashed[id]:
                    if self._excludes(need, release):
                        self._add(_RuledOut(need), decision.facts)
        needs = self._needs_of(release, self._agenda[decision.position])
        self._count(len(needs))
        for need in needs:
            self._add(need, decision.facts)
            for other in self._chosen_as[need.id]:
                if self._excludes(need, other):
                    self._clashed[need.id][need] = None
                    self._add(_RuledOut(need), self.chosen[other.id].facts)
                    return _DeadEnd({need, _RuledOut(need)})
        for fact in decision.facts:
            self._count(len(known := self._learned.get(fact, ())))
            for dead_end in known:
                if dead_end.facts <= self._facts:
                    return dead_end
        return None

    def _reject(self, decision: _Decision, dead_end: _DeadEnd) -> None:
        self._count(len(dead_end.facts))
        blamed = [e for e in decision.facts if isinstance(e, _Need) and e in dead_end.facts]
        decision.failure.causes.append((decision.release, blamed, dead_end))
        decision.failure.facts |= dead_end.facts.difference(decision.facts)
        self._undo(decision)

    def _add(self, fact: _Fact, brought: list[_Fact]) -> None:
        if fact not in self._facts:
            self._facts.add(fact)
            brought.append(fact)
            if isinstance(fact, _Need):
                self._needs_on[fact.id].append(fact)
                if fact.kind is not _Kind.CONFLICT:
                    self._agenda.append(fact)

    def _undo(self, decision: _Decision) -> None:
        for fact in decision.facts:
            self._facts.remove(fact)
            if isinstance(fact, _Need):
                self._needs_on[fact.id].pop()
            elif isinstance(fact, Release):
                del self.chosen[fact.id]
                for id in fact.ids:
                    self._chosen_as[id].pop()
        decision.facts.clear()
        del self._agenda[decision.agenda_length :]

    def _needs_of(self, release: Release, reason: _Need) -> list[_Need]:
        if (key := (release, reason.kind)) not in self._needs:
            installed = self._choices.installed
            is_running = installed.enabled.get(release.id) is release
            kind = reason.kind if is_running else _Kind.RUNS
            needs = [
                self.need(each, kind)
                for each in release.depends
                if each.id != release.id and (kind is _Kind.RUNS or installed.meets(each))
            ]
            conflicts = (
                self.need(each, _Kind.CONFLICT)
                for each in release.conflicts
                if not (is_running and installed.meets(each))
            )
            self._needs[key] = needs + [e for e in conflicts if not self._excludes(e, release)]
        return self._needs[key]

    def _excludes(self, need: _Need, release: Release) -> bool:
        if (verdict := self._verdicts.get((need, release))) is None:
            id = need.requirement.id
            is_meant = id in release.ids and need.requirement.allows(release.version)
            if need.kind is _Kind.CONFLICT:
                verdict = is_meant and (
                    release.id == id or release.id == self._choices.meant_by(id)
                )
            else:
                may_wait = need.kind is _Kind.STAYS
                verdict = release.id == need.id and not (
                    is_meant and (may_wait or self._choices.fits(release))
                )
            self._verdicts[need, release] = verdict
        return verdict

    def _count(self, steps: int) -> None:
        self._steps += steps
        if self._steps > RESOLVER_STEPS.value:
            raise RESOLVER_STEPS.exceeded()


def _explain(dead_end: _DeadEnd, roots: list[_Need], choices: Choices) -> list[str]:
    """Return who needs what, the deepest causes first, and then what there is of those mods."""
    order, seen = [dead_end], {dead_end}
    for each in order:
        for _, _, cause in each.causes:
            if cause not in seen:
                seen.add(cause)
                order.append(cause)
    versions: dict[tuple[str, _Need], dict[Release, None]] = {}
    for each in reversed(order):
        for release, needs, _ in each.causes:
            for need in needs:
                versions.setdefault((release.id, need), {})[release] = None
    lines: dict[str, _Need] = {}
    for (_, need), (first, *others) in versions.items():
        verb = "conflicts with" if need.kind is _Kind.CONFLICT else "needs"
        more = f", like {len(others)} more of its versions" * bool(others)
        lines[f"{first} {verb} {need.requirement}{more}"] = need
    for need in filter(dead_end.facts.__contains__, roots):
        who = "you have" if need.kind is _Kind.STAYS else "you asked for"
        lines[f"{who} {need.requirement}"] = need
    obstacles = {id: choices.obstacle(id) for id in dict.fromkeys(e.id for e in lines.values())}
    ids = sorted(obstacles, key=lambda id: obstacles[id] is None)[:_LINES_SHOWN]
    supplies = dict.fromkeys(obstacles[id] or choices.supply(id) for id in ids)
    running = (each for each in lines.values() if each.kind is _Kind.RUNS and each.id in ids)
    mismatches = dict.fromkeys(choices.mismatch(each.id, each.requirement) for each in running)
    return [*list(lines)[:_LINES_SHOWN], *supplies, *[*filter(None, mismatches)][:_LINES_SHOWN]]
