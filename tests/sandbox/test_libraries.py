"""Other mods use a sandboxed mod's service as they would with full rights."""

import textwrap

import pytest

from modhost import expose
from tests.support import Arcade

LIBRARY = """
    from collections import Counter, defaultdict, deque
    from modhost import Exposed, Service

    class Bank(Service):
        rate: Exposed[int]
        debtor: Exposed[str | None]
        names: Exposed[list[str]]
        fees: Exposed[dict[str, int]]
        tiers: Exposed[dict[str, list[int]]]
        tags: Exposed[set[str]]
        clubs: Exposed[dict[str, set[str]]]

        def __init__(self):
            self.rate, self.debtor, self.names, self.fees = 5, None, ["b", "a"], {"a": 1}
            self.tiers, self.tags, self.queue = {"x": [1]}, {"old"}, deque([1, 2], 3)
            self.kills, self.groups, self.pair = Counter(rat=2), defaultdict(list), (1, [])
            self.clubs = {"chess": set()}

    def awake(mod):
        bank = mod.services.register("bank", Bank())
        def audit():
            fields = {k: v for k, v in vars(bank).items() if k in NAMES}
            return repr(fields | {"tags": sorted(bank.tags)})
        mod.command("audit", audit)

    NAMES = "rate debtor names fees tiers queue kills groups pair clubs".split()
    """
ADD_ON = """
import copy
from collections import Counter, deque
def awake(mod):
    v = mod.services.get("bank")
    def run(line):
        try:
            return repr(eval(compile(line, "line", "exec" if " = " in line else "eval"), names))
        except Exception as error:
            return type(error).__name__
    names = globals() | {"v": v}
    mod.command("all", lambda: "\\n".join(f"{line}: {run(line)}" for line in LINES))
"""
PYTHON = """
    v.rate = v.rate + 1
    v.debtor is None, hasattr(v, "silver")
    v.names.append("c"), v.names.sort(), v.names, v.names[1:], v.names[-1], len(v.names)
    v.names + ["k"], ["k"] + v.names, v.names == ["a", "b", "c"], "a" in v.names
    v.names[0:1] = ["x", "y"]
    v.names.extend(each for each in "pq"), v.names.pop(), v.names.sort(key=lambda e: -ord(e))
    v.names.remove("nope")
    v.names[99]
    v.names += ["z"]; _ = 0
    v.fees == {"a": 1}, v.fees != {"a": 1}, str(v.fees), dict(v.fees), list(v.fees.items())
    v.fees.update(b=2), v.fees.pop("a"), v.fees.setdefault("c", 3), v.fees.get("z"), v.fees | {}
    v.fees["nope"]
    v.fees["none"] = None
    v.tiers["x"].append(2), v.tiers.setdefault("y", []).append(3)
    v.tiers == {"x": [1, 2], "y": [3]}
    [each.append(0) for each in v.tiers.values()], copy.deepcopy(v.tiers)["x"].clear()
    v.tags.add("t"), v.tags.discard("old"), v.tags == {"t"}, sorted(v.tags | {"u"}), bool(v.tags)
    v.queue.extend([3, 4]), v.queue.rotate(1), v.queue, v.queue.maxlen, v.queue == deque([4, 2, 3])
    v.kills["bat"] += 1; _ = 0
    v.kills.update(["rat"]), v.kills.most_common(1), v.kills["imp"], v.kills.total()
    v.groups["g"].append(1), "h" in v.groups, v.pair[1].append(1)
    """
LUA = """
    v.rate = 6.0
    v.rate = "high"
    return v.debtor, pcall(function() return v.silver end) and 1
    table.insert(v.names, "c") return #v.names, v.names[1], v.names[3]
    v.names = {}
    table.insert(v.names, "d")
    v.fees.b = 2 v.fees.a = nil
    table.insert(v.tiers.x, 2)
    v.clubs.chess.ann = true
    v.tags.t = true return v.tags.t, v.tags.no, #v.tags, v.tags[1]
    v.tags.old = nil table.insert(v.tags, "u")
    """


@pytest.fixture
def play(mods, start, sandbox):
    def play(rights, run):
        mods.write("bank/main.py", LIBRARY)
        mods.write("bank/mod.toml", f'rights = "{rights}"')
        host = start(Arcade())
        return run(host), host.command("audit"), host.faults

    return play


@pytest.mark.parametrize("rights", ["full", "sandbox"])
def test_python_reads_and_changes_its_attributes(mods, play, rights):
    def run(host):
        return host.command("all").splitlines()

    lines = textwrap.dedent(PYTHON).strip().splitlines()
    mods.write("user/main.py", f"{ADD_ON}\nLINES = {lines}")
    mods.write("user/mod.toml", 'depends = ["bank"]')
    expected = play("full", run)
    mods.write("user/mod.toml", f'depends = ["bank"]\nrights = "{rights}"')
    assert play("sandbox", run) == expected
    assert sum("Error" in each for each in expected[0]) == 3


def test_lua_reads_and_changes_its_attributes(mods, play):
    def run(host):
        lines = textwrap.dedent(LUA).strip().splitlines()
        answers = [host.command(f'lua user local v = mod.services:get("bank") {e}') for e in lines]
        return ["refused" if "must be an integer" in each else each for each in answers]

    mods.write("user.lua", "")
    expected = play("full", run)
    assert play("sandbox", run) == expected
    assert "'rate': 6, 'debtor': None, 'names': ['d']" in expected[1]


def test_an_attribute_that_is_not_exposed_is_named_with_the_cure(mods, play):
    mods.write("user.lua", "")
    line = 'lua user return mod.services:get("bank").queue'
    assert "mark it with Exposed" in play("full", lambda host: host.command(line))[0]


def test_no_change_inside_a_dict_with_functions_is_lost_in_silence(mods, start, python):
    library = """
        from collections import Counter
        def awake(mod):
            rules = {"toll": lambda: 1, "kills": Counter(), "tags": {"old"}}
            mod.export("rules", lambda: rules)
            mod.command("kills", lambda: repr(rules["kills"]))
    """
    user = """
        def awake(mod):
            rules = mod.api("lib").rules()
            rules["kills"]["rat"] = 2
            mod.command("tag", lambda: rules["tags"].add("new"))
    """
    mods.write("lib.py", library)
    mods.write("user.py", user)
    host = start(python=python)
    assert host.command("kills") == "Counter({'rat': 2})"
    assert "'frozenset' object has no attribute 'add'" in host.command("tag")


class Market(Arcade):
    @expose
    def post(self, fees: dict[str, int], tags: set[str]) -> None:
        self.note(fees, tags)


@pytest.mark.parametrize("rights", ["full", "sandbox"])
def test_a_container_is_data_for_the_game_and_ends_with_its_mod(
    mods, start, sandbox, tmp_path, log, rights
):
    user = """
        import copy
        def awake(mod):
            bank = mod.services.get("bank")
            mod.game.post(bank.fees, bank.tags)
            mod.storage.update(live=bank.names, kept=copy.deepcopy(bank.names))
            mod.command("count", lambda: len(mod.storage["live"]))
    """
    mods.write("bank/main.py", LIBRARY)
    mods.write("bank/mod.toml", 'rights = "sandbox"')
    mods.write("user/main.py", user)
    mods.write("user/mod.toml", f'rights = "{rights}"')
    host = start(Market())
    assert (host.game.notes, host.command("count")) == ([({"a": 1}, {"old"})], "2")
    host.unload("bank")
    assert "has been unloaded" in host.command("count")
    host.save(tmp_path / "save")
    assert "holds a container of a sandboxed mod" in "".join(log())
    host.restore(tmp_path / "save")
    assert host.mods["user"].storage == {"kept": ["b", "a"]}
