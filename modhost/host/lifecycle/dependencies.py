"""How the mods relate: their order, who depends on whom, and what keeps one waiting."""

from collections.abc import Iterable
from typing import Final

from modhost.core.errors import ModError
from modhost.core.text import did_you_mean
from modhost.host.records import ModRecord, ModRecords
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.load_order import Predecessors, load_order
from modhost.loader.manifests.requirements import Requirement, invalid_range
from modhost.loader.repositories.base import ModRepository


class Dependencies:
    def __init__(self, mods: ModRecords, repository: ModRepository, *, python: bool) -> None:
        self.cycles: dict[str, list[str]] = {}
        self._mods: Final = mods
        self._repository: Final = repository
        self._python: Final = python
        self._graph: dict[str, Predecessors] = {}
        self._mentioned_by: dict[str, list[str]] = {}

    def update(self, records: Iterable[ModRecord]) -> set[str]:
        """Puts the mods in order after these changed. Gives those whose cycle came or went."""
        changed = False
        for record in records:
            needs = _needs(record) if record.copies or record.instance else None
            if needs != self._graph.get(record.id):
                changed = True
                self._graph.pop(record.id, None)
                if needs is not None:
                    self._graph[record.id] = needs
        return self._reorder() if changed else set()

    def related(self, id: str) -> list[ModRecord]:
        """The mods that mention this one, or that it mentions."""
        ids = (*self._mentioned_by.get(id, ()), *sorted(self._graph.get(id, Predecessors()).soft))
        return [self._mods[each] for each in ids if each in self._mods]

    def dependants(self, record: ModRecord) -> list[ModRecord]:
        """The running mods that build on this one, at any remove, the last loaded first."""
        found: dict[ModRecord, None] = {}
        frontier = [record]
        while frontier:
            needed = frontier.pop()
            for id in self._mentioned_by.get(needed.id, ()):
                each = self._mods[id]
                if each not in found and each is not record and _builds_on(each, needed):
                    found[each] = None
                    frontier.append(each)
        return sorted(found, key=lambda each: each.rank, reverse=True)

    def foundations(self, record: ModRecord) -> set[ModRecord]:
        """The running mods that this one builds on, at any remove."""
        found: set[ModRecord] = set()
        frontier = [record]
        while frontier:
            user = frontier.pop()
            needs = self._graph.get(user.id, Predecessors())
            for each in map(self._mods.get, needs.hard | needs.soft):
                if each and each.instance and each not in found and _builds_on(user, each):
                    found.add(each)
                    frontier.append(each)
        return found

    def obstacle(self, record: ModRecord, source: ModSource) -> str | None:
        """Why `source` cannot start now, and the cure."""
        if source.language == "python" and not self._python:
            return "it is a Python mod, and Python mods are switched off."
        if source.trust_hash and (problem := _distrust(source, self._repository)):
            return problem
        if source is not record.last_working and self._is_in_cycle(record, source):
            cycle = " -> ".join(self.cycles[record.id])
            return f"it is in a cycle of dependencies: {cycle}. Make one of them optional."
        if mistyped := self._mistyped(source.id, source.manifest.requirements):
            return f"in its manifest, {invalid_range(mistyped.id)}."
        lacks = [lack for each in source.manifest.depends if (lack := self._lack(source, each))]
        return " ".join(lacks) or self._conflict(source)

    def has_missing(self, record: ModRecord) -> bool:
        return any(id not in self._mods for id in self._graph.get(record.id, Predecessors()).hard)

    def is_authors_mistake(self, record: ModRecord, source: ModSource) -> bool:
        """Tell whether what keeps a mod waiting can only be mended in a manifest."""
        mistyped = self._mistyped(source.id, source.manifest.requirements)
        return mistyped is not None or self._is_in_cycle(record, source)

    def _mistyped(self, id: str, requirements: Iterable[Requirement]) -> Requirement | None:
        """Find an entry such as "tiles 2", where `tiles` is installed and `tiles 2` is not."""
        for each in requirements:
            if (
                each.id not in self._mods
                and each.shorter_id in self._mods
                and each.shorter_id != id
            ):
                return each
        return None

    def _is_in_cycle(self, record: ModRecord, source: ModSource) -> bool:
        cycle = self.cycles.get(record.id)
        return cycle is not None and any(each.id == cycle[1] for each in source.manifest.depends)

    def _lack(self, source: ModSource, needed: Requirement) -> str | None:
        other = self._mods.get(needed.id)
        if other is None or not other.copies:
            hint = did_you_mean(needed.id, self._mods.keys() - {source.id, needed.id})
            return f"it needs {needed}, which is missing: install it.{hint}"
        if other.source is not None and not needed.allows(other.source.manifest.version):
            versions = (
                each.manifest.version for each in other.copies if isinstance(each, ModSource)
            )
            if any(map(needed.allows, versions)):
                return (
                    f"it needs {needed}, but version {other.version} runs, which other mods need "
                    "or which is the only one that starts. Update or disable those that need it."
                )
            return (
                f"it needs {needed}, and version {other.version} is there: install one that fits."
            )
        if other.state == "loaded":
            return None
        if other.disabled:
            return f"it needs {needed.id}, which is disabled: enable it."
        cure = {"failed": "failed", "waiting": "is waiting too", "unloaded": "is unloaded: load it"}
        return f"it needs {needed.id}, which {cure[other.state]}."

    def _conflict(self, source: ModSource) -> str | None:
        for other in self.related(source.id):
            rival = other.active_source if other.id != source.id else None
            if rival and (_refuses(source, rival) or _refuses(rival, source)):
                return (
                    f"{source.id} conflicts with {other.id}, which is loaded. Disable one of them."
                )
            mistyped = rival and self._mistyped(other.id, rival.manifest.conflicts)
            if mistyped and mistyped.shorter_id == source.id:
                return f"{other.id} may conflict with it: {invalid_range(mistyped.id)}."
        return None

    def _reorder(self) -> set[str]:
        order, cycles = load_order(self._graph)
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
    """A mod goes after those it conflicts with too, so that it is the one to give way."""
    sources = (*record.candidates(), record.instance and record.instance.source)
    manifests = [each.manifest for each in sources if isinstance(each, ModSource)]
    hard = {each.id for manifest in manifests[:1] for each in manifest.depends}
    mentioned = {
        id
        for manifest in manifests
        for each in manifest.requirements
        for id in (each.id, each.shorter_id or each.id)
    }
    return Predecessors(frozenset(hard), frozenset(mentioned - hard - {record.id}))


def _builds_on(record: ModRecord, needed: ModRecord) -> bool:
    if record.instance is None:
        return False
    manifest = record.instance.source.manifest
    optional = manifest.optional_depends if record.rank > needed.rank else ()
    return any(each.id == needed.id for each in (*manifest.depends, *optional))


def _refuses(source: ModSource, other: ModSource) -> bool:
    version = other.manifest.version
    return any(each.id == other.id and each.allows(version) for each in source.manifest.conflicts)


def _distrust(source: ModSource, repository: ModRepository) -> str | None:
    try:
        if repository.is_trusted(source):
            return None
    except ModError as error:
        return str(error)
    return (
        f"{source.path.name} holds Python, which would run with your full rights. "
        f"If you trust its author, say so with the command: trust {source.id}"
    )
