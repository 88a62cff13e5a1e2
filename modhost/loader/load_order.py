"""The load order: dependencies first, ties by id, the same on every machine."""

import heapq
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple


class Predecessors(NamedTuple):
    """The mods that load before one mod."""

    hard: frozenset[str] = frozenset()
    soft: frozenset[str] = frozenset()


def load_order(graph: Mapping[str, Predecessors]) -> tuple[list[str], dict[str, list[str]]]:
    """Return the order and, for each mod in a cycle of hard dependencies, that cycle."""
    cycles: dict[str, list[str]] = {}
    hard = {id: sorted(graph[id].hard & graph.keys()) for id in sorted(graph)}
    while cycle := _find_cycle(hard):
        for start, id in enumerate(cycle[:-1]):
            cycles.setdefault(id, [*cycle[start:-1], *cycle[: start + 1]])
        hard[cycle[0]].remove(cycle[1])
    before = {id: sorted({*needs, *(graph[id].soft & graph.keys())}) for id, needs in hard.items()}
    while cycle := _find_cycle(before):
        id = min(id for id, needed in pairwise(cycle) if needed not in hard[id])
        # Drop all its optional edges that lead back to it, or a dense graph would take minutes.
        dependents = _dependents(id, before)
        before[id] = [each for each in before[id] if each in hard[id] or each not in dependents]

    sorter = TopologicalSorter(before)
    sorter.prepare()
    order: list[str] = []
    ready: list[str] = []
    while sorter.is_active():
        for id in sorter.get_ready():
            heapq.heappush(ready, id)
        order.append(heapq.heappop(ready))
        sorter.done(order[-1])
    return order, cycles


def _dependents(id: str, before: Mapping[str, list[str]]) -> set[str]:
    """Return `id` and the mods that load after it, directly or indirectly."""
    after: dict[str, list[str]] = {each: [] for each in before}
    for each, needs in before.items():
        for needed in needs:
            after[needed].append(each)
    return with_dependencies([id], after)


def _find_cycle(before: Mapping[str, list[str]]) -> list[str]:
    """Return mods that each require the next, with the first repeated at the end, or []."""
    try:
        TopologicalSorter(before).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def with_dependencies(ids: Iterable[str], depends: Mapping[str, Iterable[str]]) -> set[str]:
    """Return these mods and all that they depend on, except those missing from `depends`."""
    found, pending = set(), list(ids)
    while pending:
        if (id := pending.pop()) in depends and id not in found:
            found.add(id)
            pending += depends[id]
    return found
