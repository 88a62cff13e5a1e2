import json
from graphlib import TopologicalSorter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modhost.loader.load_order import Predecessors, load_order
from tests.host.cast import LANGUAGES, both_languages, heard, put, states
from tests.support import corpus

ids = st.sampled_from("abcdef")
graphs = st.dictionaries(
    ids, st.builds(Predecessors, st.frozensets(ids, max_size=2), st.frozensets(ids))
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(graphs)
def test_any_graph_has_one_order_with_hard_dependencies_first(graph):
    order, cycles = load_order(graph)
    assert (order, cycles) == load_order(dict(reversed(graph.items())))
    assert sorted(order) == sorted(graph)
    for id in graph.keys() - cycles.keys():
        assert all(order.index(each) < order.index(id) for each in graph[id].hard & graph.keys())


@both_languages
def test_dependencies_load_first_and_ties_go_by_id(mods, game, start, language):
    put(mods, "d", language)
    put(mods, "a", language, depends=["c"])
    put(mods, "c", language)
    put(mods, "b", language, optional_depends=["d", "absent"])
    assert list(start().mods) == heard(game) == ["c", "a", "d", "b"]


def test_mods_that_arrive_one_by_one_end_in_the_order_of_a_fresh_start(mods, game, start):
    host = start()
    for id, depends in {"d": [], "a": ["c"], "c": [], "b": []}.items():
        put(mods, id, depends=depends)
        host.rescan()
    assert list(host.mods) == heard(game) == ["b", "c", "a", "d"]


@pytest.mark.parametrize("name", ["minetest_game", "voxelibre"])
def test_a_real_graph_loads_in_order_and_follows_a_reload_of_its_base(mods, game, start, name):
    graph = json.loads(corpus(f"modgraphs/{name}.json").read_text("utf-8"))
    for number, (id, manifest) in enumerate(graph.items()):
        put(mods, id, LANGUAGES[number % 2], **manifest)
    needs = {
        id: {*each["depends"], *each["optional_depends"]} & graph.keys()
        for id, each in graph.items()
    }
    host = start()
    assert (states(host), host.faults) == (dict.fromkeys(graph, "loaded"), [])
    order = [note[1:] for note in game.take_notes()]
    assert sorted(order) == sorted(graph)
    assert all(order.index(each) < order.index(id) for id in graph for each in needs[id])

    base = max(graph, key=lambda id: sum(id in each for each in needs.values()))
    affected = {base}
    for id in TopologicalSorter(needs).static_order():
        affected |= {id} if needs[id] & affected else set()
    restarted = [id for id in order if id in affected]
    host.reload(base)
    assert game.notes == [f"-{id}" for id in restarted[::-1]] + [f"+{id}" for id in restarted]
    assert heard(game) == order


def test_mods_that_all_optionally_depend_on_each_other_load_by_id(mods, start):
    ids = [f"m{number:02}" for number in range(30)]
    for id in ids:
        mods.write(f"{id}/main.lua", "")
        mods.write(f"{id}/mod.toml", f"optional_depends = {[each for each in ids if each != id]}")
    host = start()
    assert [(id, mod.state) for id, mod in host.mods.items()] == [(id, "loaded") for id in ids]
