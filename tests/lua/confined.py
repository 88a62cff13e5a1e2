"""Runs hostile mods in a child process, under a cap on time and memory.

Each case is the body of a function of the mod `a`, and starts on line 2 of its file. It gets a
host of its own, with a second mod that must still answer afterwards.
"""

import functools
import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from types import SimpleNamespace

import anyio

from modhost import Limits, SyncHost, expose
from tests.support import Arcade, ModFolder

MEGABYTE = 1024 * 1024
SECONDS_CAP = 60
MEMORY_CAP = 2048 * MEGABYTE

MOD = """\
local game, paddle, other = mod.game, mod.game.paddle, mod.game.other; local function case()
{body}
end
mod:command("go", function() {go} end)
"""
PYTHON_MOD = """\
import asyncio, contextlib, itertools, threading, time, anyio
{prefix}def case(mod, game, paddle, other):
{body}
def awake(mod):
    arguments = mod, mod.game, mod.game.paddle, mod.game.other
    mod.command("go", lambda: {go} and None)
"""
SANDBOXED_MOD = PYTHON_MOD.replace("asyncio, ", "").replace("time, anyio", "os, re, sys, time")

WITNESS = 'mod:command("ping", function() return ("pong"):upper() .. tostring(leak) end)'


@dataclass
class Case:
    body: str
    limits: dict = field(default_factory=dict)
    waits: bool = False
    python: bool = False
    """Whether the body is Python. It then starts on line 3."""
    sandboxed: bool = False
    """Whether that Python runs in the sandbox."""
    seconds: float = 0
    """The real time for which the game goes on ticking, unless a mod has failed."""
    files: dict = field(default_factory=dict)
    world: dict | None = None
    """If given, the game is a `World` with these limits."""


class Range(Arcade):
    @property
    @expose
    def other(self) -> object:
        return self.paddles_by_age[0]

    def __init__(self):
        super().__init__()
        self.paddles_by_age = [self.add_paddle()]

    @expose
    def echo(self, value: object) -> object:
        return value

    @expose
    def fresh(self) -> object:
        return type(self.paddle)()

    @expose
    def text(self, size: int) -> str:
        return "x" * size

    @expose
    def crash(self) -> None:
        raise ZeroDivisionError("the game's own")

    @expose
    def dawdle(self, seconds: float) -> None:
        time.sleep(seconds)

    @expose
    def suspend_soon(self, seconds: float) -> None:
        script = f"kill -STOP {os.getpid()}; sleep {seconds}; kill -CONT {os.getpid()}"
        self.suspender = subprocess.Popen(["sh", "-c", f"sleep 0.05; {script}"])

    @expose
    def resumed(self) -> bool:
        return self.suspender.poll() is not None

    @expose
    async def fetch(self) -> None:
        await anyio.sleep(0.001)

    @expose
    def press_ctrl_c_soon(self) -> None:
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()


def outcomes(cases):
    """Gives a function from a case's name to its outcome. All run in one child, on first use."""

    @functools.cache
    def run_all():
        request = json.dumps({name: asdict(case) for name, case in cases.items()})
        command, root = [sys.executable, "-m", __name__], Path(__file__).parents[2]
        try:
            child = subprocess.run(
                command, input=request.encode(), capture_output=True, cwd=root, timeout=SECONDS_CAP
            )
        except subprocess.TimeoutExpired as expired:
            child = expired
        lines = (child.stdout or b"").splitlines()
        return dict(map(json.loads, lines)), (child.stderr or b"").decode()

    def outcome(name):
        done, errors = run_all()
        assert name in done, f"the child hung or died in {list(cases)[len(done)]!r}\n{errors}"
        result = SimpleNamespace(**done[name])
        assert result.witness == "PONGnil"
        return result

    return outcome


def run(case, folder):
    mods = ModFolder(folder)
    go = "mod:spawn(case)" if case.waits else "case()"
    source = MOD.format(body=case.body, go=go)
    entry = "a/main.py" if case.python else "a/main.lua"
    if case.python:
        mods.write("a/mod.toml", 'rights = "sandbox"' * case.sandboxed)
        source = (SANDBOXED_MOD if case.sandboxed else PYTHON_MOD).format(
            prefix="async " * case.waits,
            body=textwrap.indent(textwrap.dedent(case.body).strip("\n"), "    "),
            go="mod.spawn(lambda: case(*arguments))" if case.waits else "case(*arguments)",
        )
    game = Range()
    if case.world is not None:
        from modhost.world import World, WorldLimits

        game = World(WorldLimits(**case.world))
        source = source.replace("mod.game.paddle, mod.game.other", "nil, nil")
    for name, text in {entry: source, "witness.lua": WITNESS, **case.files}.items():
        mods.write(name, text)
    log, interrupted = [], False
    handler = logging.Handler()
    handler.emit = lambda record: log.append(record.getMessage())
    logging.getLogger("modhost").handlers = [handler]
    logging.getLogger("modhost").setLevel(logging.INFO)
    began = time.process_time()
    with SyncHost(game, mods, limits=Limits(**case.limits)) as host:
        try:
            host.command("go")
            host.tick(1)
        except KeyboardInterrupt:
            interrupted = True
        for _ in range(3):
            time.sleep(0.002 * case.waits)
            host.tick(1)
        deadline = time.monotonic() + case.seconds
        while time.monotonic() < deadline and not host.faults:
            host.tick()
        host.tick()
        answer = host.command("lua a pcall(error, 'x')") if interrupted else None
        result = {
            "states": {id: mod.state for id, mod in host.mods.items()},
            "witness": host.command("ping"),
            "after_ctrl_c": answer,
        }
    faults = [[each.mod, Path(each.where).name, each.message] for each in host.faults]
    notes, seconds = getattr(game, "notes", []), time.process_time() - began
    return {**result, "faults": faults, "notes": notes, "log": log, "seconds": seconds}


def cap_memory():
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def main():
    cap_memory()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name, case in json.load(sys.stdin).items():
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps([name, run(Case(**case), folder)], default=repr), flush=True)


if __name__ == "__main__":
    main()
