"""How the mods relate: their order, who depends on whom, and what keeps one waiting."""

from collections.abc import Iterable, Sequence
from typing import Final

from modhost.core.errors import ModError
from modhost.core.ownership.owner import GAME
from modhost.core.text import did_you_mean
from modhost.host.lifecycle.rights import Rights
from modhost.host.records import ModRecord, ModRecords
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.load_order import Predecessors, load_order, reachable
from modhost.loader.manifests.requirements import Requirement, invalid_range
from modhost.loader.repositories.base import ModRepository


class Dependencies:
    """The dependency graph, which orders the mods and says why one cannot start."""

    def __init__(self, mods: ModRecords, repository: ModRepository, rights: Rights) -> None:
        self.cycles: dict[str, list[str]] = {}
        self._mods: Final = mods
        self._repository: Final = repository
        self.rights: Final = rights
        self._chosen: Sequence[str] = ()
        self._graph: dict[str, Predecessors] = {}
        self._mentioned_by: dict[str, list[str]] = {}

    def update(self, records: Iterable[ModRecord]) -> set[str]:
        """Reorder the mods after these changed. Return the ids of those whose cycle changed."""
        changed, self._chosen = self._chosen != self._repository.order, self._repository.order
        for record in records:
            needs = _needs(record) if record.copies or record.instance else None
            if needs != self._graph.get(record.id):
                changed = True
                self._graph.pop(record.id, None)
                if needs is not None:
                    self._graph[record.id] = needs
        return self._reorder() if changed else set()

    def related(self, id: str) -> list[ModRecord]:
        """Return the mods that mention this one, and those that it mentions optionally."""
        ids = (*self._mentioned_by.get(id, ()), *sorted(self._graph.get(id, Predecessors()).soft))
        return [self._mods[each] for each in ids if each in self._mods]

    def dependants(self, record: ModRecord) -> list[ModRecord]:
        """Return the running mods that depend on this one, even indirectly, last loaded first."""
        found = reachable([record], self._direct_dependants) - {record}
        return sorted(found, key=lambda each: each.rank, reverse=True)

    def dependencies(self, record: ModRecord) -> set[ModRecord]:
        """Return this mod and the running mods that it depends on, even indirectly."""
        return reachable([record], self._direct_dependencies)

    def needed_by(self, id: str) -> list[ModRecord]:
        """Return the installed mods that one cannot run without, even indirectly, in load order."""
        found = reachable([id], lambda each: self._graph.get(each, Predecessors()).hard) - {id}
        return [record for record in self._mods.values() if record.id in found]

    def moved(self, id: str, other: str, *, is_before: bool) -> tuple[list[str], list[str]]:
        """Return the order with a mod on one side of another, and what must move with it."""
        order = list(self._mods) if is_before else list(reversed(self._mods))
        place = {each: n for n, each in enumerate(order)}

        def bound_to(each: str) -> list[str]:
            needs = self._graph[each]
            ids = needs.hard | needs.soft if is_before else self._mentioned_by.get(each, ())
            return [e for e in ids if place[other] <= place.get(e, -1) < place[each]]

        block = sorted(reachable([id], bound_to), key=place.__getitem__)
        if other in block:
            first, last = (other, id) if is_before else (id, other)
            raise ModError(f"{last} needs {first} to load first, so nothing is moved.")
        if place[id] > place[other]:
            order = [each for each in order if each not in block]
            order[place[other] : place[other]] = block
        order = order if is_before else order[::-1]
        for n, absent in enumerate(self._chosen):  # It keeps its place, in case it comes back.
            if absent not in order:
                order.insert(order.index(self._chosen[n - 1]) + 1 if n else 0, absent)
        return order, [each for each in block if each != id]

    def obstacle(self, record: ModRecord, source: ModSource) -> str | None:
        """Return why `source` cannot start now, with the cure, or None if it can."""
        if mismatch := self._mismatch(source):
            return f"it {mismatch}"
        if problem := self.rights.obstacle(source):
            return problem
        if source is not record.last_working and self._is_in_cycle(record, source):
            cycle = " -> ".join(self.cycles[record.id])
            return f"it is in a cycle of dependencies: {cycle}. Make one of them optional."
        if mistyped := self._mistyped(source.id, source.manifest.requirements):
            return f"in its manifest, {invalid_range(mistyped.id)}."
        problems = (self._unmet(source, each) for each in source.manifest.depends)
        return " ".join(filter(None, problems)) or self._conflict(source)

    def has_missing(self, record: ModRecord) -> bool:
        return any(id not in self._mods for id in self._graph.get(record.id, Predecessors()).hard)

    def is_manifest_error(self, record: ModRecord, source: ModSource) -> bool:
        """Return whether what keeps a mod waiting can only be fixed in a manifest."""
        mistyped = self._mistyped(source.id, source.manifest.requirements)
        return mistyped is not None or self._is_in_cycle(record, source)

    def _direct_dependants(self, record: ModRecord) -> list[ModRecord]:
        others = (self._mods[id] for id in self._mentioned_by.get(record.id, ()))
        return [each for each in others if _depends_on(each, record)]

    def _direct_dependencies(self, record: ModRecord) -> list[ModRecord]:
        needs = self._graph.get(record.id, Predecessors())
        others = map(self._mods.get, needs.hard | needs.soft)
        return [each for each in others if each and each.instance and _depends_on(record, each)]

    def _mistyped(self, id: str, requirements: Iterable[Requirement]) -> Requirement | None:
        """Find an entry such as "tiles 2", where `tiles` is installed and `tiles 2` is not."""
        for each in requirements:
            meant = None if each.id in self._mods else each.shorter_id
            if meant == GAME.id or (meant in self._mods and meant != id):
                return each
        return None

    def _mismatch(self, source: ModSource) -> str | None:
        return source.manifest.game.mismatch(self._repository.game_version)

    def _is_in_cycle(self, record: ModRecord, source: ModSource) -> bool:
        cycle = self.cycles.get(record.id)
        return cycle is not None and any(each.id == cycle[1] for each in source.manifest.depends)

    def _unmet(self, source: ModSource, needed: Requirement) -> str | None:
        other = self._mods.get(needed.id)
        if other is None or not other.copies:
            hint = did_you_mean(needed.id, self._mods.keys() - {source.id, needed.id})
            return f"it requires {needed}, which is missing. Install it.{hint}"
        if other.source is not None and not needed.allows(other.source.manifest.version):
            problem = f"it requires {needed}, but {other.version} is"
            sources = (each for each in other.copies if isinstance(each, ModSource))
            if best := next((e for e in sources if needed.allows(e.manifest.version)), None):
                if mismatch := self._mismatch(best):
                    return f"it requires {needed}, and {other.id} {best.version} {mismatch}"
                return (
                    f"{problem} running, because other mods require it or no other version "
                    "starts. Update or disable the mods that require it."
                )
            return f"{problem} installed. Install a matching version."
        if other.state == "loaded":
            return None
        if other.disabled:
            return f"it requires {needed.id}, which is disabled. Enable it."
        why = {"failed": "failed", "waiting": "is waiting too", "unloaded": "is unloaded. Load it"}
        return f"it requires {needed.id}, which {why[other.state]}."

    def _conflict(self, source: ModSource) -> str | None:
        for other in self.related(source.id):
            active = other.active_source if other.id != source.id else None
            if active and (_conflicts_with(source, active) or _conflicts_with(active, source)):
                return (
                    f"{source.id} conflicts with {other.id}, which is loaded. Disable one of them."
                )
            mistyped = active and self._mistyped(other.id, active.manifest.conflicts)
            if mistyped and mistyped.shorter_id == source.id:
                return f"{other.id} may conflict with it: {invalid_range(mistyped.id)}."
        return None

    def _reorder(self) -> set[str]:
        order, cycles = load_order(self._graph, self._chosen)
        changed = {id for id in {*cycles, *self.cycles} if cycles.get(id) != self.cycles.get(id)}
        self.cycles, self._mentioned_by = cycles, {}
        self._mods.clear()
        for rank, id in enumerate(order):
            record = self._mods[id] = self._mods.record(id)
            record.rank = rank
            if record.instance is not None:
                record.instance.owner.set_rank(rank)
            for mentioned in {*self._graph[id].hard, *self._graph[id].soft}:
                self._mentioned_by.setdefault(mentioned, []).append(id)
        return changed


def _needs(record: ModRecord) -> Predecessors:
    """Return what a mod loads after. That includes conflicts, so that it is the one to wait."""
    sources = (*record.candidates(), record.instance and record.instance.source)
    manifests = [each.manifest for each in sources if isinstance(each, ModSource)]
    hard = {each.id for manifest in manifests[:1] for each in manifest.depends}
    mentioned = {
        id
        for manifest in manifests
        for each in manifest.requirements
        for id in (each.id, each.shorter_id or each.id)
    }
    later = frozenset(id for manifest in manifests[:1] for id in manifest.load_before)
    return Predecessors(frozenset(hard), frozenset(mentioned - hard - {record.id}), later)


def _depends_on(record: ModRecord, needed: ModRecord) -> bool:
    if record.instance is None:
        return False
    manifest = record.instance.source.manifest
    optional = manifest.optional_depends if record.rank > needed.rank else ()
    return any(each.id == needed.id for each in (*manifest.depends, *optional))


def _conflicts_with(source: ModSource, other: ModSource) -> bool:
    version = other.manifest.version
    return any(each.id == other.id and each.allows(version) for each in source.manifest.conflicts)
