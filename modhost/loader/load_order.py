"""The load order: dependencies first, then the player's order, then by id."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Predecessors(NamedTuple):
    """The mods that load before one mod."""

    hard: frozenset[str] = frozenset()
    soft: frozenset[str] = frozenset()
    load_before: frozenset[str] = frozenset()
    """The mods that load after it, unless the player has placed both."""


def load_order(
    graph: Mapping[str, Predecessors], chosen: Sequence[str] = ()
) -> tuple[list[str], dict[str, list[str]]]:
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
    places = {id: place for place, id in reversed(list(enumerate(chosen))) if id in graph}
    for id in hard:
        for other in sorted(graph[id].load_before & graph.keys()):
            is_overruled = id in places and other in places
            if not is_overruled and other not in with_dependencies([id], before):
                before[other].append(id)

    sorter = TopologicalSorter(before)
    sorter.prepare()
    order: list[str] = []
    ready: list[tuple[int, str]] = []
    urgency = _urgency(places, before)
    while sorter.is_active():
        for id in sorter.get_ready():
            heapq.heappush(ready, (urgency.get(id, len(chosen)), id))
        order.append(heapq.heappop(ready)[1])
        sorter.done(order[-1])
    return order, cycles


def _urgency(places: Mapping[str, int], before: Mapping[str, list[str]]) -> dict[str, int]:
    """Return the player's places, with each mod as early as the first that must follow it."""
    urgency: dict[str, int] = {}
    for id in sorted(places, key=places.__getitem__):
        for each in reachable([id], lambda other: () if other in urgency else before[other]):
            urgency.setdefault(each, places[id])
    return urgency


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
    return {id for id in reachable(ids, lambda id: depends.get(id, ())) if id in depends}


def reachable(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> set[T]:
    """Return `starts` and all that can be reached from them in a graph."""
    found, pending = set(), list(starts)
    while pending:
        if (each := pending.pop()) not in found:
            found.add(each)
            pending += neighbours(each)
    return found
