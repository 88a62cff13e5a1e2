"""The load order: dependencies first, ties by id, the same on every machine."""

import heapq
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple


class Needs(NamedTuple):
    """The mods that go before one mod."""

    hard: frozenset[str] = frozenset()
    soft: frozenset[str] = frozenset()


def load_order(graph: Mapping[str, Needs]) -> tuple[list[str], dict[str, list[str]]]:
    """The order, and the cycle of hard dependencies that each mod in one is in."""
    cycles: dict[str, list[str]] = {}
    hard = {id: sorted(graph[id].hard & graph.keys()) for id in sorted(graph)}
    while cycle := _find_cycle(hard):
        for start, id in enumerate(cycle[:-1]):
            cycles.setdefault(id, [*cycle[start:-1], *cycle[: start + 1]])
        hard[cycle[0]].remove(cycle[1])
    before = {id: sorted({*needs, *(graph[id].soft & graph.keys())}) for id, needs in hard.items()}
    while cycle := _find_cycle(before):
        id = min(id for id, needed in pairwise(cycle) if needed not in hard[id])
        # All its optional ways back to itself go at once, or a dense knot would take minutes.
        behind = _built_on(id, before)
        before[id] = [each for each in before[id] if each in hard[id] or each not in behind]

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


def _built_on(id: str, before: Mapping[str, list[str]]) -> set[str]:
    """The mods that come after `id`, at any remove."""
    after: dict[str, list[str]] = {}
    for each, needs in before.items():
        for needed in needs:
            after.setdefault(needed, []).append(each)
    found, frontier = {id}, [id]
    while frontier:
        fresh = [each for each in after.get(frontier.pop(), ()) if each not in found]
        found.update(fresh)
        frontier += fresh
    return found


def _find_cycle(before: Mapping[str, list[str]]) -> list[str]:
    """Mods of which each needs the next, with the first again at the end; or none."""
    try:
        TopologicalSorter(before).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []
