"""A Lua mod calls all that the tower exposes with odd values, and the game must go on.

`python -m tests.fuzz.careless FIRST COUNT` plays so many games. Each one's number is its seed.
"""

import asyncio
import contextlib
import faulthandler
import json
import logging
import os
import shutil
import sys
import tempfile
import traceback
from dataclasses import asdict
from pathlib import Path
from random import Random

from modhost import Host
from modhost.cli.sdkgen.walk import api_of
from modhost.host.messages import forward_messages
from modhost.tower import Tower
from tests.lua.confined import cap_memory
from tests.support import ModFolder

HERE = Path(__file__).parent
FLOOR = min((HERE.parents[1] / "modhost/tower/floors").glob("*.tmx"))
HUNG_SECONDS = 20
ROUNDS, CALLS, PATIENCE = 4, 150, 400
LINES = [
    "up", "down 2", "left", "right 3", "goto 6 6", "goto 1 1", "click 3 9", "press k", "next",
    "back", "skip", "choose 1", "help", "mods", "why wall", "why careless:a", "a", "b 1", "look",
]  # fmt: skip
WITNESS = """
function awake(mod)
  local count = 0
  mod.game.blocks:define("rock", {solid = true})
  mod.services:register("ledger", {add = function(ctx) count = count + 1 end})
  local script = mod:script("count", {mod.services:get("ledger"):add()})
  mod:command("ping", function()
    local before = count
    script:play()
    return count - before
  end)
end
"""


def lua(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"[{lua(key)}] = {lua(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(lua, value)) + "}"
    return json.dumps(value)


def surface():
    """What the reference lists, so that whatever is exposed next is fuzzed too."""
    api = api_of(Tower)

    def typed(value):
        return {key: each for key, each in asdict(value).items() if key not in ("doc", "default")}

    def members(cls):
        for field in cls.fields:
            yield {**typed(field), "id": f"{cls.name}.{field.name}"}
        for method in cls.methods:
            yield {
                "id": f"{cls.name}.{method.name}",
                "name": method.name,
                "parameters": [*map(typed, method.parameters)],
                "keywords": [*map(typed, method.keywords)],
                "open": bool(method.other_keywords),
            }

    return {
        "classes": [{"name": cls.name, "members": [*members(cls)]} for cls in api.classes],
        "families": {each.name: [hook.name for hook in each.hooks] for each in api.families},
        "events": sorted(api.events),
    }


class Leaks(logging.Handler):
    """A mod's mistake must get a message of its own, never a Python error from the host."""

    def __init__(self):
        super().__init__()
        self.found = []

    def emit(self, record):
        if record.exc_info or "] a Python error in " in record.getMessage():
            self.found.append(self.format(record))


class Game:
    def __init__(self, mods, seed):
        self.mods, self.random, self.reached = mods, Random(seed), set()
        self.host = Host(Tower(), mods, seed=seed)
        self.save = mods.path.with_name("save.json")

    async def play(self):
        host = self.host
        with (
            contextlib.closing(host.game.open_window()) as window,
            forward_messages(host, window.show),
        ):
            async with host:
                self.view = window.play_scene(host)
                for _ in range(ROUNDS):
                    await self.round()
                await self.restore_elsewhere(self.mods)
                await self.restore_elsewhere(None)
                await self.go_on_without_it()

    async def round(self):
        host, random = self.host, self.random
        if host.mods["careless"].state != "loaded" or random.random() < 0.1:
            await host.command("reload careless")
        await self.command(f"rampage {random.randrange(10**9)} {CALLS}")
        typed = []
        for line in random.choices(LINES, k=8):
            typed.append(host.start(host.command, line))
            await host.tick(random.choice([1 / 60, 0.1, 0.5]))
            await host.tick(0.1)
        for task in typed:
            if task.done:
                task.result()
        if host.mods["careless"].state == "loaded":
            self.reached.update((await self.command("reached")).split())
        await self.check()
        if random.random() < 0.15:
            await host.restore(self.save)

    async def check(self):
        assert await self.command("witness:ping") == "1"
        assert "hp " in await self.command("look")
        await self.view.frame()
        while self.host.scripts.conversations.is_going:
            run = self.host.scripts.current
            await self.command("choose 1" if run and run.state == "menu" else "next")
            await self.host.tick()
        await self.host.save(self.save)
        blamed = [str(fault) for fault in self.host.faults if fault.mod != "careless"]
        assert not blamed, blamed[0]

    async def restore_elsewhere(self, mods):
        async with Host(Tower(), mods) as other:
            await other.restore(self.save)
            await other.tick(0.1)
            assert "hp " in (view := await other.command("look")), view

    async def go_on_without_it(self):
        host, hero = self.host, self.host.game.hero
        await host.command("unload careless")
        faults = list(host.faults)
        await self.until(lambda: not hero.mover.moving, "the hero does not come to rest")
        for line in ("up", "down", "left", "right"):
            await self.command(line)
        await self.check()
        assert list(host.faults) == faults, "something of the mod still runs"

    async def command(self, line):
        task = self.host.start(self.host.command, line)
        await self.until(lambda: task.done, f"{line!r} hangs")
        return task.result()

    async def until(self, condition, problem):
        for _ in range(PATIENCE):
            if condition():
                return
            await self.host.tick(0.5)
        raise AssertionError(problem)


def main(first, count):
    cap_memory()
    logging.getLogger("modhost").addHandler(leaks := Leaks())
    api, reached, findings = surface(), set(), 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SDL_VIDEODRIVER="dummy", MODHOST_HOME=folder)
        mods = ModFolder(Path(folder, "mods"))
        shutil.copytree(FLOOR.parent, mods / "careless")
        mods.write("careless/room.tmx", FLOOR.read_bytes())
        mods.write("careless/main.lua", (HERE / "careless.lua").read_bytes())
        mods.write("careless/api.lua", f"return {lua(api)}")
        mods.write("witness.lua", WITNESS)
        for seed in range(first, first + count):
            faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
            game = Game(mods, seed)
            try:
                leaks.found.clear()
                asyncio.run(game.play())
                assert not leaks.found, leaks.found[0]
            except Exception as error:
                findings += 1
                lines = traceback.format_exception(
                    error, limit=-2 if isinstance(error, AssertionError) else -5
                )
                print(seed, ascii("".join(lines)[-1500:]).replace("\\n", "\n"), flush=True)
            reached |= game.reached
    ids = {member["id"] for cls in api["classes"] for member in cls["members"]}
    print(f"{findings} findings. {len(reached)} of {len(ids)} members took a call. These did not:")
    print(*sorted(ids - reached))
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
