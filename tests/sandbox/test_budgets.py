"""A sandboxed Python mod cannot hang or crash the game."""

import pytest

from modhost import Limits
from tests.lua.confined import outcomes
from tests.lua.test_budgets import LOOP as LUA_LOOP
from tests.lua.test_budgets import SLOW
from tests.sandbox.test_confinement import case

TIMED = {"call_seconds": 0.1}
LONG = {"call_seconds": 4}
UNTIMED = {"call_seconds": 60, "tick_seconds": 60}
"""So that on a busy machine too, it is another limit that ends the call."""
SPIN = "def spin(*_):\n    while True: pass\n"
RUNAWAY = "re.match('(a+)+b', 'a' * 60)"
KEPT = "It keeps only what it had at the last save or undo point."

AT_ITS_LINE = {
    "a plain loop": "while True: pass",
    "a comprehension": "any(False for _ in itertools.count())",
    "except": SPIN + "while True:\n    try: spin()\n    except BaseException: pass",
    "finally": SPIN + "try: spin()\nfinally: spin()",
    "suppress": SPIN + "while True:\n    with contextlib.suppress(BaseException): spin()",
    "a key function": SPIN + "sorted([2, 1], key=spin)",
    "its own endless hook": SPIN + "paddle.add_hook(on_hit=lambda: spin()); paddle.hit()",
    "registering": "while True: paddle.add_hook(on_hit=lambda: None).cancel()",
    "slow host calls": "while True: game.dawdle(0.004)",
}
BY_A_TRAP = {
    "a regular expression": RUNAWAY,
    "sum": "sum(itertools.count())",
    "a power": "9 ** 9 ** 8",
    "exec": "exec('while True: pass')",
    "an error's text": f"class E(Exception):\n    def __str__(self): {RUNAWAY}\nraise E",
    "a finalizer": f"class A:\n    def __del__(self): {RUNAWAY}\nA()",
}
RECURSIONS = {
    "a function": "def f(): f()\nf()",
    "__getattr__": "class A:\n    def __getattr__(self, name): return self.x\nA().x",
    "a cache": "import functools\n@functools.cache\ndef f(n): return f(n + 1)\nf(0)",
    "a key function that sorts": "def f(_): return sorted([1], key=f)\nf(1)",
}
NESTINGS = {
    "repr": "a = []\nfor _ in range(100_000): a = [a]\nrepr(a)",
    "json": "import json; json.loads('[' * 100_000)",
}
ALLOCATIONS = {
    "at once": "bytearray(1 << 30)",
    "a string that doubles": "s = 'x'\nwhile True: s += s",
    "little by little": "a = []\nwhile True: a.append(bytearray(100_000))",
    "the game's text": "a = []\nwhile True: a.append(game.text(1_000_000))",
}
CTRL_C = {
    "a loop": "pass",
    "fields": "paddle.width = paddle.width",
    "calls": "paddle.widen(0)",
    "the clock": "time.time()",
}
DEEP = """
class Deep:
    def __getattr__(self, name):
        return getattr(self, name[1:]) if name else mod.api(NEXT).go()
"""
LINK_IN_A_CHAIN = """
def awake(mod):
    {}
    mod.export("go", lambda: getattr(Deep(), "x" * 200))
"""


def chain(count):
    body = DEEP.replace("\n", "\n    ")
    for number in range(count):
        source = LINK_IN_A_CHAIN.format(body).replace("NEXT", f"'m{number + 1}'")
        yield f"m{number}/main.py", source
        yield f"m{number}/mod.toml", 'rights = "sandbox"'


outcome = outcomes(
    {
        **{name: case(f"{body}\ngame.note(1)", limits=TIMED) for name, body in AT_ITS_LINE.items()},
        **{name: case(body, limits=TIMED) for name, body in BY_A_TRAP.items()},
        **{
            name: case(body, limits=UNTIMED)
            for name, body in (RECURSIONS | NESTINGS | ALLOCATIONS).items()
        },
        "a chain of deep mods": case("mod.api('m0').go()", files=dict(chain(40))),
        "waits that need no time": case(
            "while True: await paddle.smash()", limits={"tick_seconds": 0.1}, waits=True
        ),
        "a bystander": case(
            "for _ in range(3): paddle.hit()\ngame.note('done')",
            limits=TIMED | {"call_instructions": 10**12},
            files={"b.lua": SLOW.format(LUA_LOOP)},
        ),
        **{
            f"Ctrl-C in {name}": case(f"game.press_ctrl_c_soon()\nwhile True: {body}", limits=LONG)
            for name, body in CTRL_C.items()
        },
        "a long error": case("raise ValueError('main.py:2: ' * 1_000_000)"),
    }
)


def only_fault(name):
    result = outcome(name)
    [(mod, where, message)] = result.faults
    assert (mod, result.notes) == ("a", [])
    return result.states["a"], where, message


@pytest.mark.parametrize("name", AT_ITS_LINE)
def test_a_loop_is_stopped_at_its_line(name):
    state, where, message = only_fault(name)
    assert (state, where) in {("failed", f"main.py:{line}") for line in range(3, 7)}
    assert "Limits.call_seconds is" in message
    assert KEPT not in message


@pytest.mark.parametrize("name", BY_A_TRAP)
def test_a_hang_in_native_code_is_ended_by_a_trap(name):
    state, _, message = only_fault(name)
    assert state == "failed"
    assert "Limits.call_seconds is" in message
    assert KEPT in message


@pytest.mark.parametrize("name", RECURSIONS)
def test_endless_recursion_is_an_ordinary_error(name):
    state, _, message = only_fault(name)
    assert state == "loaded"
    assert "RecursionError" in message


@pytest.mark.parametrize("name", NESTINGS)
def test_data_that_nests_without_end_costs_only_that_mod(name):
    assert "ran out of stack" in only_fault(name)[2]


@pytest.mark.parametrize("name", ALLOCATIONS)
def test_running_out_of_memory_costs_only_that_mod(name):
    state, _, message = only_fault(name)
    assert state == "failed"
    assert "memory" in message


def test_mods_that_call_each_other_from_deep_down_cannot_fill_the_games_stack():
    result = outcome("a chain of deep mods")
    assert set(result.states.values()) == {"loaded"}
    assert "too deep inside another" in result.faults[0][2]


def test_short_calls_are_stopped_by_their_total():
    assert "Limits.tick_seconds is" in only_fault("waits that need no time")[2]


def test_a_mod_is_not_stopped_for_what_runs_inside_its_call():
    result = outcome("a bystander")
    assert (result.states["a"], result.notes) == ("loaded", ["done"])
    assert [mod for mod, *_ in result.faults] == ["b"]


@pytest.mark.parametrize("name", CTRL_C)
def test_ctrl_c_reaches_the_game_and_leaves_the_mod_loaded(name):
    result = outcome(f"Ctrl-C in {name}")
    assert (result.after_ctrl_c is not None, result.states["a"]) == (True, "loaded")
    assert result.faults == []


def test_a_huge_error_is_cut():
    assert len(only_fault("a long error")[2]) < 11_000


COUNTER = f"""
    import re
    def awake(mod):
        def add():
            mod.storage["count"] = mod.storage.get("count", 0) + 1
            return str(mod.storage["count"])
        def spin():
            while True: pass
        mod.command("add", lambda: add())
        mod.command("spin", lambda: spin())
        mod.command("trap", lambda: {RUNAWAY})
    """


@pytest.mark.parametrize(("ending", "count"), [("spin", "3"), ("trap", "2")])
def test_a_stop_keeps_all_and_a_trap_what_was_last_saved(mods, start, tmp_path, ending, count):
    mods.write("a.py", COUNTER)
    host = start(python="sandboxed", limits=Limits(call_seconds=0.2))
    host.command("add")
    host.save(tmp_path / "save")
    host.command("add")
    host.command(ending)
    host.tick()
    assert host.mods["a"].state == "failed"
    host.save(tmp_path / "save")
    later = start(python="sandboxed")
    later.restore(tmp_path / "save")
    assert later.command("add") == count
