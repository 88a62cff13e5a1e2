"""Two players of the tower: one finds what to type, and one repeats it with interruptions."""

import asyncio
import contextlib
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from modhost import Host
from modhost.tower import Tower, patrol, walking
from tests.soak.bot import HERE, ROUTE, SAMPLES

OWN_MODS = ("hunter", "trapper")
TICK = patrol.STEP_SECONDS
LONGEST_TIMER = 20
LONGEST_GAPS = {"hook": 30, "handler": 12, "action": 500, "rest": 300}
"""The most ticks between two interruptions, counted apart for each thing that is under way."""
SIDES = {(0, -1): "up", (0, 1): "down", (-1, 0): "left", (1, 0): "right"}


def install_mods(folder):
    shutil.copytree(SAMPLES, folder / "mods", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(HERE / "hunter.lua", folder / "mods")
    shutil.copy(HERE / "trapper.py.in", folder / "mods/trapper.py")


class Player:
    """Types one command at a time, and ticks until it is done."""

    def __init__(self, folder, seed, python=True):
        self.folder, self.seed, self.python = folder, seed, python
        self.hosts = contextlib.AsyncExitStack()
        self.command = None

    async def __aenter__(self):
        await self.open_host()
        return self

    async def __aexit__(self, *exception):
        await self.hosts.aclose()

    async def open_host(self):
        await self.hosts.aclose()
        host = Host(Tower(), self.folder / "mods", seed=self.seed, python=self.python)
        self.host, self.command = await self.hosts.enter_async_context(host), None

    @property
    def is_busy(self):
        run = self.host.scripts.current
        return bool(self.command and not self.command.done) or bool(run and run.state == "waiting")

    async def type(self, line):
        if line.startswith("wait "):
            for _ in range(round(float(line.split()[1]) / TICK)):
                await self.tick(TICK)
            return
        self.command = self.host.start(self.host.command, line)
        await self.tick(0)
        for _ in range(100):
            await self.tick(TICK)
            if not self.is_busy:
                assert not (self.command and self.command.result()), line
                return
        raise AssertionError(f"{line!r} hangs")

    async def tick(self, seconds):
        await self.host.tick(seconds)
        assert not self.host.faults


class CalmPlayer(Player):
    """Follows the winning route. It types single steps, since a save ends a longer walk."""

    async def play(self):
        self.typed = []
        for number, line in enumerate(ROUTE):
            if line.startswith("goto "):
                if number % 11 == 0:
                    await self.type(f"{OWN_MODS[number % 2]}:offer")
                await self.walk(*map(int, line.split()[1:]))
            else:
                await self.type(line)
        await self.type(f"wait {LONGEST_TIMER + 1}")

    async def type(self, line):
        self.typed.append(line)
        await super().type(line)

    async def walk(self, x, y):
        hero = self.host.game.hero
        floor, path = hero.map, walking.plan(self.host.game, x, y)
        for column, row in dict.fromkeys([*path.cells[1:], (x, y)]):
            if hero.map is floor and (side := SIDES.get((column - hero.x, row - hero.y))):
                await self.type(side)


class InterruptedPlayer(Player):
    """Is interrupted at random ticks, and more often while a mod's hook or handler waits."""

    def __init__(self, folder, seed, python=True):
        super().__init__(folder, seed, python)
        self.random, self.turns, self.done = random.Random(seed), Counter(), Counter()
        self.file = folder / "save.json"
        self.gaps = {moment: self.draw_gap(moment) for moment in LONGEST_GAPS}

    def draw_gap(self, moment):
        return self.random.randint(1, LONGEST_GAPS[moment])

    async def play(self, lines):
        for line in lines:
            await self.type(line)

    async def play_in_new_process(self, lines):
        """Python has full rights there, so a sandboxed game changes its mode twice."""
        await self.save()
        arguments = [sys.executable, "-m", __name__, self.folder, str(self.seed), json.dumps(lines)]
        subprocess.run(arguments, cwd=HERE.parents[1], check=True, timeout=120)
        await self.restore()

    async def tick(self, seconds):
        await super().tick(seconds)
        moment = self.moment()
        self.gaps[moment] -= 1
        if not self.gaps[moment]:
            self.gaps[moment] = self.draw_gap(moment)
            choices = [self.save_and_restore, self.reload]
            if moment == "rest" and self.host.scripts.current is None:
                choices += [self.detour, self.detour]
            interrupt = choices[self.turns[moment] % len(choices)]
            self.turns[moment] += 1
            self.done[interrupt.__name__, moment] += 1
            await interrupt()

    def moment(self):
        if not self.is_busy:
            return "rest"
        if self.host.scripts.current is not None:
            return "handler"
        return "hook" if any(task.owner.is_mod for task in self.host.clock.tasks) else "action"

    async def save(self):
        assert not await self.host.save(self.file)

    async def restore(self):
        await self.open_host()
        await self.host.restore(self.file)

    async def save_and_restore(self):
        await self.save()
        await self.restore()

    async def reload(self):
        waiting = {task.owner.id for task in self.host.clock.tasks if task.owner.is_mod}
        for id in sorted({*waiting, self.random.choice([*OWN_MODS * 4, *sorted(self.host.mods)])}):
            await self.host.reload(id)

    async def detour(self):
        run = self.host.scripts.play(f"{self.random.choice(OWN_MODS)}:detour")
        gold = self.host.game.hero.gold
        run.advance()
        for _ in range(self.random.randrange(1, 30)):
            await self.host.tick(TICK)
        assert self.host.game.hero.gold >= gold + 1000
        assert run.undo()
        run.cancel()


async def play_on(folder, seed, lines):
    async with InterruptedPlayer(folder, seed) as player:
        await player.host.restore(player.file)
        await player.play(lines)
        await player.save()


if __name__ == "__main__":
    asyncio.run(play_on(Path(sys.argv[1]), int(sys.argv[2]), json.loads(sys.argv[3])))
