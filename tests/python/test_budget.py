"""A Python mod cannot hang the game."""

import gc
import json
import socket
import subprocess
import sys
import textwrap
import time

import pytest

from modhost import Limits
from tests.lua.confined import Case, outcomes

QUICK = {"call_seconds": 0.05, "lifecycle_seconds": 0.6, "tick_seconds": 0.2}
ESCAPED = "game.note('escaped')"

# Each with the line of its body that the fault must name.
ENDLESS = {
    "while": (1, "while True: pass"),
    "for": (1, "for _ in itertools.count(): pass"),
    "a list": (1, "[n for n in itertools.count() if n < 0]"),
    "a dict": (1, "{0: n for m in [1] for n in itertools.count()}"),
    "a generator": (1, "sum(0 for _ in itertools.count())"),
    "recursion": (1, "def f(n): return n and f(n - 1) + f(n - 1)\nf(99)"),
    "a lambda's recursion": (1, "f = lambda n: n and f(n - 1) + f(n - 1)\nf(99)"),
    "a property's recursion": (
        3,
        "class A:\n  @property\n  def n(self):"
        " self.d += 1; n = self.d < 99 and self.n + self.n; self.d -= 1; return n\n"
        "a = A(); a.d = 0; a.n",
    ),
    "a loop around a helper": (3, "def helper():\n  for _ in range(9): pass\nwhile True: helper()"),
    "a loop in a class body": (2, "class A:\n  while True: pass"),
    "except BaseException": (
        3,
        f"while True:\n  try:\n    while True: pass\n  except BaseException: {ESCAPED}",
    ),
    "a bare except": (2, "try:\n  while True: pass\nexcept: pass"),
    "suppress": (3, "while True:\n  with contextlib.suppress(BaseException):\n    while 1: pass"),
    "a loop in finally": (2, "try:\n  while True: pass\nfinally:\n  while True: pass"),
    "short sleeps": (1, "while True: time.sleep(0.01)"),
    "calls into the game": (1, "while True: paddle.widen(0)"),
    "its own hook": (2, "paddle.add_hook(on_hit=lambda: None)\nwhile True: paddle.hit()"),
    "a busy thread beside it": (
        4,
        "def spin():\n  while not game.notes and time.process_time() < end: pass\n"
        "end = time.process_time() + 0.3; threading.Thread(target=spin).start()\nwhile True: pass",
    ),
}
WAITING = {
    "after a wait": (2, "await mod.wait(0)\nwhile True: pass"),
    "in gather": (2, "async def spin():\n  while True: pass\nawait asyncio.gather(spin())"),
    "in a task group": (
        2,
        "async def spin():\n  while True: pass\n"
        "async with anyio.create_task_group() as group: group.start_soon(spin)",
    ),
}
CLEANUP = """
    mod.defer(lambda: game.note("defer"))
    def tidy(): game.note("finally")
    try:
        while True: pass
    finally:
        tidy()
"""
LIBRARY = """
    class Tool:
        def spin(self):
            while True: pass
    def awake(mod):
        mod.export("spin", Tool().spin)
        mod.export("tool", Tool)
"""
FIRE_AGAIN = "mod:after(0, function() mod.game.paddle:hit() mod.game.paddle:hit() end)"

outcome = outcomes(
    {
        **{
            name: Case(f"{body}\n{ESCAPED}", QUICK, python=True, waits=name in WAITING)
            for name, (_, body) in (ENDLESS | WAITING).items()
        },
        "waits that need no time": Case(
            "while True: await paddle.smash()", {"tick_seconds": 0.1}, python=True, waits=True
        ),
        "clean-up": Case(CLEANUP, QUICK, python=True),
        "later hooks": Case(
            "def hit():\n  game.note(1)\n  while True: pass\npaddle.add_hook(on_hit=hit)",
            QUICK,
            python=True,
            files={"b.lua": FIRE_AGAIN},
        ),
        "an endless destroy": Case(
            "def spin():\n  while True: pass\nmod.defer(spin)\nspin()", QUICK, python=True
        ),
        "an export": Case(
            "game.note(mod.api('b').spin())", QUICK, python=True, files={"b.py": LIBRARY}
        ),
        "a sleep": Case("time.sleep(0.45)\ngame.note('woke')", QUICK, python=True),
        "a slow load": Case(
            "pass",
            QUICK,
            python=True,
            files={"b.py": "import time\nend = time.time() + 0.35\nwhile time.time() < end: pass"},
        ),
        "an endless load": Case(
            "pass", QUICK, python=True, files={"b.py": "n = 0\nwhile True: pass"}
        ),
        "steady work": Case(
            "while True:\n  end = time.time() + 0.002\n  while time.time() < end: pass\n"
            "  await mod.wait(0)",
            QUICK,
            python=True,
            waits=True,
            seconds=0.5,
        ),
    }
)


@pytest.mark.parametrize("name", ENDLESS | WAITING)
def test_endless_code_is_stopped_at_its_line(name):
    result, line = outcome(name), (ENDLESS | WAITING)[name][0] + 2
    [(mod, where, message)] = result.faults
    assert (mod, where, result.states["a"], result.notes) == ("a", f"main.py:{line}", "failed", [])
    assert "Limits.call_seconds is 0.05" in message


def test_a_loop_of_waits_that_need_no_time_is_stopped():
    assert outcome("waits that need no time").states["a"] == "failed"


def test_a_stopped_mod_still_cleans_up():
    assert outcome("clean-up").notes == ["finally", "defer"]


def test_a_stop_in_an_asyncio_task_logs_no_traceback(mods, start, caplog):
    source = """
        import asyncio
        async def spin():
            while True: pass
        async def awake(mod): asyncio.create_task(spin())
    """
    mods.write("a.py", source)
    host = start(limits=Limits(**QUICK))
    host.command("wait 1")
    gc.collect()
    assert (host.mods["a"].state, [each.name for each in caplog.records]) == ("failed", ["modhost"])


def test_a_stopped_mods_hooks_do_not_run_again():
    result = outcome("later hooks")
    assert (result.notes, [mod for mod, *_ in result.faults]) == ([1], ["a"])


def test_endless_clean_up_is_cut_short_too():
    assert len(outcome("an endless destroy").faults) == 1


def test_the_caller_of_an_endless_export_is_not_blamed():
    result = outcome("an export")
    assert [fault[:2] for fault in result.faults] == [["b", "b.py:3"]]
    assert (result.states["a"], result.notes) == ("loaded", [None])


def test_a_mod_that_was_asked_for_a_check_before_it_had_any_code_is_stopped(mods, start):
    class SlowToStart:
        def attach(self, context):
            context.on_starting.add(lambda owner: time.sleep(0.3))

    loop = "end = time.monotonic() + 20\n    while time.monotonic() < end: pass"
    mods.write("m.py", f"import time\ndef on_tick():\n    {loop}")
    host = start(SlowToStart())
    host.tick()
    assert ["ran too long" in each.message for each in host.faults] == [True]


def test_a_blocking_call_is_named_once_and_not_stopped():
    result = outcome("a sleep")
    [line] = [each for each in result.log if "cannot be stopped" in each]
    assert line.startswith("a: ")
    assert "main.py:3" in line
    assert (result.faults, result.notes) == ([], ["woke"])


def test_loading_may_take_longer_than_a_call_but_not_for_ever():
    assert outcome("a slow load").faults == []
    [(mod, where, message)] = outcome("an endless load").faults
    assert (mod, where, "Limits.lifecycle_seconds" in message) == ("b", "b.py:2", True)


def test_a_task_that_waits_between_its_steps_is_not_one_long_call():
    assert outcome("steady work").faults == []


GAME = """
import sys
from modhost import Limits, SyncHost
limits = Limits(call_seconds=0.05, tick_seconds=0.1, slow_seconds=0.1)
with SyncHost(object(), sys.argv[1], limits=limits) as host:
    {before}
    for _ in range(3):
        host.tick()
    print(host.mods["a"].state, host.faults)
"""


def run_game(mods, before="", typed=""):
    command = [sys.executable, "-c", GAME.format(before=before), mods]
    return subprocess.run(command, input=typed, capture_output=True, text=True, timeout=60).stdout


def test_time_at_a_breakpoint_stops_nothing(mods):
    mods.write("a.py", "def on_tick():\n    breakpoint()\n    for _ in range(9): pass")
    said = run_game(mods, typed="import time; time.sleep(0.3)\ncontinue\n" * 3)
    assert said.endswith("loaded []\n")


def test_nothing_is_stopped_while_a_debugger_traces(mods):
    source = "import time\ndef on_tick():\n  end = time.time() + 0.25\n  while time.time() < end: 0"
    mods.write("a.py", source)
    assert run_game(mods, before="sys.settrace(lambda *_: None)") == "loaded []\n"
    assert run_game(mods).startswith("failed")


DEBUGGED_GAME = """
import sys, time
import debugpy
from modhost import Limits, SyncHost
with SyncHost(object(), sys.argv[1], limits=Limits(call_seconds=0.05)) as host:
    print(debugpy.listen(("127.0.0.1", 0))[1], flush=True)
    debugpy.wait_for_client()
    print("attached", flush=True)
    while debugpy.is_client_connected():
        time.sleep(0.01)
    host.tick()
    print(host.mods["a"].state, host.faults[0].where)
"""


def ask_debugger(stream, command, until, **arguments):
    """Send a request of the Debug Adapter Protocol, and read up to a response or an event."""
    body = json.dumps({"seq": 1, "type": "request", "command": command, "arguments": arguments})
    stream.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
    stream.flush()
    message = {}
    while until not in (message.get("command"), message.get("event")):
        length = int(stream.readline().split()[1])
        message = json.loads(stream.read(length + 2))


def test_endless_code_is_stopped_again_once_the_editor_has_detached(mods):
    mods.write("a.py", "def on_tick():\n    while True: pass")
    command = [sys.executable, "-Xfrozen_modules=off", "-c", DEBUGGED_GAME, mods]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as game:
        try:
            address = "127.0.0.1", int(game.stdout.readline())
            with socket.create_connection(address, 60) as editor, editor.makefile("rwb") as stream:
                ask_debugger(stream, "initialize", "initialize", adapterID="test")
                ask_debugger(stream, "attach", "initialized", justMyCode=True)
                ask_debugger(stream, "configurationDone", "attach")
                assert game.stdout.readline() == "attached\n"
                ask_debugger(stream, "disconnect", "disconnect")
            game.wait(60)
            assert game.stdout.readline() == f"failed {mods.line('a.py', 2)}\n"
        finally:
            game.kill()


def test_the_checks_change_nothing_that_code_can_see(mods, game, start):
    source = '''
        from __future__ import annotations
        import enum
        class Colour(enum.Enum):
            _ignore_ = "n"
            for n in range(2): vars()[f"c{n}"] = n
        def documented(x: Annotated[int, lambda v: v] = 0):
            """Its words."""
        def only_words(): "Only words."
        def awake(mod):
            names = sorted(name for name in globals() if not name.startswith("__"))
            mod.game.note(documented.__doc__, only_words.__doc__, documented.__annotations__["x"])
            mod.game.note(names, list(locals()), len(Colour), (lambda: 0)(), [n for n in (0, 1)])
    '''
    mods.write("a.py", source)
    start()
    defined = ["Colour", "annotations", "awake", "documented", "enum", "only_words"]
    assert game.notes == [
        ("Its words.", "Only words.", "Annotated[int, lambda v: v]"),
        (defined, ["mod", "names"], 2, 0, [0, 1]),
    ]


@pytest.mark.parametrize(
    "hook",
    [
        "def hit():\n    mod.wait(1)",
        "def hit():\n    return mod.wait(1)",
        "hit = (\n    lambda: mod.wait(1))",
        "def hit():\n    mod.game.paddle.smash()",
        "def hit():\n    later()\nasync def later(): pass",
    ],
)
def test_a_wait_that_is_not_awaited_is_a_fault_with_the_cure(hook, mods, game, start):
    body = f"{hook}\nmod.game.paddle.add_hook(on_hit=hit)"
    mods.write("a.py", "def awake(mod):\n" + textwrap.indent(body, "    "))
    host = start()
    game.paddle.hit()
    [fault] = host.faults
    assert fault.where in (mods.line("a.py", 2), mods.line("a.py", 3))
    assert "unless it is awaited" in fault.message
    assert "mod.spawn" in fault.message


def test_a_hook_that_may_wait_can_return_its_wait(mods, game, start):
    mods.write("a.py", "def awake(mod): mod.game.paddle.add_hook(on_break=lambda: mod.wait(1))")
    host = start()
    host.run(game.paddle.smash)
    assert (host.faults, round(host.clock.now)) == ([], 1)
