"""A test's changes to a sandboxed mod's storage land where they would with full rights."""

import copy
import json
import pickle
from collections import Counter, defaultdict, deque

import pytest

from modhost import Limits, ModError
from tests.support import Arcade

KEEPER = """
    import dataclasses
    from collections import Counter, defaultdict, deque

    @dataclasses.dataclass(slots=True)
    class Pet:
        name: str
        path: list

    def awake(mod):
        mod.storable("pet", Pet)
        mod.storage.update(
            lists=[[1], [2], [3]], queue=deque([1, 2], 3), kills=Counter(rat=1), seen={1},
            bags=defaultdict(list), pair=([], 0), pet=Pet("Rex", []), table={"a": {"n": 1}},
        )
        mod.command("show", lambda: repr(mod.storage))
        mod.command("shift", lambda: mod.storage["lists"].insert(0, ["new"]))
        mod.command("same", lambda: str(mod.storage["twin"] is mod.storage["lists"]))
        mod.command("width", lambda: str(mod.storage["paddle"].width))
    """
CHANGES = [
    "s['lists'].pop(0); s['lists'][0].append(9)",
    "s['lists'].reverse(); s['lists'][0] += [9]; del s['lists'][1]",
    "first = s['lists'].pop(0); first.append(9)",
    "s['new'] = [[]]; s['new'][0].append(1)",
    "s.setdefault('new', {}).setdefault('inner', []).append(1)",
    "s.update(new={'a': []}); s['new']['a'].append(1)",
    "s['queue'].extend([3, 4]); s['queue'].rotate(1)",
    "s['kills'].update(['rat', 'bat']); s['kills']['imp'] += 2; s['kills'].subtract(rat=1)",
    "s['seen'] |= {2}; s['seen'].discard(1)",
    "s['bags']['x'].append(1)",
    "s['pair'][0].append(1)",
    "s['pet'].name += 'y'; s['pet'].path.append(1)",
    "s['pets'] = [s['pet'], copy.deepcopy(s['pet'])]; s['pets'][1].name = 'Max'",
    "s['new'] = deque([2**80], 5), Counter('aa'), defaultdict(int), b'x', frozenset([1])",
    "s['table']['a']['n'] += 1; s['moved'] = s.pop('table'); s['moved']['a']['n'] += 1",
    "held = s['lists'][0]; host.command('shift'); held.append(9)",
    "copy.deepcopy(s)['lists'][0].clear(); s['queue'].copy().clear(); s['kills'].copy().clear()",
]


@pytest.fixture
def hosts(mods, start):
    mods.write("m.py", KEEPER)
    return [start(Arcade(), python=each) for each in (True, "sandboxed")]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_does_what_it_does_with_full_rights(hosts, change):
    for host in hosts:
        exec(change, globals() | {"s": host.mods["m"].storage, "host": host})
    full, sandboxed = (host.command("show") for host in hosts)
    assert sandboxed == full
    assert [host.faults for host in hosts] == [[], []]


def test_a_container_and_a_game_object_keep_their_identity(hosts):
    host = hosts[1]
    storage = host.mods["m"].storage
    storage.update(twin=storage["lists"], paddle=host.game.paddle)
    assert (host.command("same"), host.command("width")) == ("True", str(host.game.paddle.width))
    assert storage["paddle"] is host.mods["m"].storage["paddle"] is host.game.paddle


def test_the_copy_is_ordinary_data_that_outlasts_the_mod(hosts):
    storage = hosts[1].mods["m"].storage
    hosts[1].command("unload m")
    assert json.dumps(storage["table"]) == '{"a": {"n": 1}}'
    names = "queue", "kills", "bags", "seen"
    plain = pickle.loads(pickle.dumps([storage[name] for name in names]))
    assert list(map(type, plain)) == [deque, Counter, defaultdict, set]
    assert plain == copy.deepcopy(plain) == [deque([1, 2]), {"rat": 1}, {}, {1}]


def test_what_cannot_be_stored_is_refused(hosts):
    storage = hosts[1].mods["m"].storage
    with pytest.raises(ModError, match="only what can be stored"):
        storage["lists"].sort(key=len)
    assert storage["lists"] == hosts[1].mods["m"].storage["lists"] == [[1], [2], [3]]


def test_reading_it_in_every_frame_costs_the_mod_no_memory(mods, start):
    mods.write("m.py", "def awake(mod): mod.storage['all'] = [[] for _ in range(2000)]")
    host = start(python="sandboxed", limits=Limits(handles=20))
    for _ in range(30):
        host.mods["m"].storage["all"][0].append(1)
    assert (host.mods["m"].storage["all"][0], host.faults) == ([1] * 30, [])
