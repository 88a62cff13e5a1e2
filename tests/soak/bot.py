"""Plays the tower while mods are dropped in, edited, broken, unloaded and deleted."""

import gc
import random
import shutil
import zipfile
from collections import Counter
from pathlib import Path

from modhost import Host, Limits, Replay
from modhost.loader.index.publish import write_index
from modhost.tower import Tower

HERE = Path(__file__).parent
SAMPLES = HERE.parents[1] / "mods"
ROUTE = [
    line
    for line in (HERE.parent / "tower/win.txt").read_text("utf-8").splitlines()
    if line.strip() and not line.startswith("#")
]
TEMPLATES = {
    "lua": (HERE / "mod.lua").read_text("utf-8"),
    "py": (HERE / "mod.py.in").read_text("utf-8"),
}
HARMLESS = {"lua": "", "py": "pass"}
FLAWS = {
    "lua": ["error('flaw')", "while true do end", "mod:unload()", "end end (", "mover:move {'up'}"],
    "py": ["1 / 0", "mod.unload()", "def (", "mover.stop()", "raise SystemExit"],
}
SLOW_FLAWS = {"lua": [], "py": ["while True: pass"]}
"""Only real time ends these, so they are for the long soak."""
CONTENT = "[define.relic]\nworth = NUMBER\n[patch.potion]\nrumour = NUMBER"
FAILED_START = {"lua": "\nerror('flaw')", "py": "\nraise ValueError('flaw')"}
# Instructions end a loop at the same place on every machine, and the clock does not.
LIMITS = Limits(call_instructions=2_000_000, call_seconds=3, tick_seconds=60)
PATIENCE = 60 * 120
"""Ticks for one command."""


def make_index(folder):
    folder.mkdir()
    for version in "12":
        with zipfile.ZipFile(folder / f"ware-{version}.0.zip", "w") as archive:
            archive.writestr(
                "main.lua", TEMPLATES["lua"].replace("NUMBER", version).replace("FLAW", "")
            )
    write_index(folder, LIMITS)
    return folder


class Soak:
    def __init__(self, folder, seed, *, watch=False):
        self.folder, self.mods = folder, folder / "mods"
        shutil.copytree(SAMPLES, self.mods, ignore=shutil.ignore_patterns("__pycache__"))
        self.random, self.watch = random.Random(seed), watch
        self.recording = folder / "run.jsonl"
        options = {"limits": LIMITS, "record": self.recording, "index": make_index(folder / "site")}
        self.host = Host(Tower(), self.mods, seed=seed, watch=watch, **options)
        self.done = Counter()
        self.progress = self.sandboxed_edits = 0
        self.saves, self.latest = {}, None

    async def act(self):
        weights = {
            self.walk_on: 50, self.wander: 12, self.talk: 10, self.edit: 12, self.delete: 3,
            self.switch: 6, self.save: 4, self.restore: 3, self.use_panel: 5, self.shop: 2,
        }  # fmt: skip
        (action,) = self.random.choices(list(weights), list(weights.values()))
        action = action if self.saves else self.save
        self.done[action.__name__] += 1
        await action()

    async def walk_on(self):
        if self.progress == len(ROUTE):
            return await self.restore("start")
        self.progress += 1
        return await self.command(ROUTE[self.progress - 1])

    async def wander(self):
        """Something else happens in the middle of a move, and the hero must still come to rest."""
        hero = self.host.game.hero
        home, floor = (hero.x, hero.y), hero.map
        walk = self.host.start(self.host.command, f"goto {self.cell()}")
        self.host.start(self.host.command, "pet")  # A mod's command that waits.
        for _ in range(self.random.randrange(20)):
            await self.host.tick()
        await self.random.choice([self.edit, self.switch, self.save, self.restore])()
        await self.until(lambda: walk.done and not hero.mover.moving, "the hero is stuck")
        if hero.map is floor:
            await self.command("goto {} {}".format(*home))

    async def talk(self):
        await self.command(f"{self.extra()}:chat")
        for _ in range(self.random.randrange(6)):
            await self.command(self.random.choice(["next", "back", "choose 1", "wait 0.2"]))
        while (run := self.host.scripts.current) is not None:
            await self.command(f"choose {len(run.line.choices)}" if run.state == "menu" else "skip")

    async def use_panel(self):
        form, pick = f"ui {self.extra()}:form", self.random.choice
        lines = [form, f"{form} later", f"{form} level 7", f"{form} {pick(['--open', '--close'])}"]
        lines += [
            f"language {pick(['en', 'zh'])}",
            f"set minimap cell_size {pick('468')}",
            "press b",
        ]
        await self.command(pick(lines))

    async def shop(self):
        line = self.random.choice(["install ware == 1", "install ware", "update", "remove ware"])
        await self.host.command(f"{line} --yes")

    async def edit(self):
        id, language = self.extra(), self.random.choice(["lua", "py"])
        flaws = FLAWS[language] + SLOW_FLAWS[language] * self.watch
        flaw = self.random.choice(flaws + [HARMLESS[language]] * 6)
        text = TEMPLATES[language].replace("NUMBER", str(self.random.randint(1, 9)))
        text = text.replace("FLAW", flaw) + FAILED_START[language] * (self.random.random() < 0.1)
        needs = self.random.choice(["depends", "optional_depends"])
        manifest = f'{needs} = ["{self.extra()}"]' * (self.random.random() < 0.3)
        if language == "py" and self.random.random() < 0.5:
            manifest += '\nrights = "sandbox"'
            self.sandboxed_edits += 1
        shutil.rmtree(self.mods / id, ignore_errors=True)
        (self.mods / id).mkdir()
        (self.mods / id / "mod.toml").write_text(manifest, "utf-8")
        (self.mods / id / "content").mkdir()
        content = CONTENT.replace("NUMBER", str(self.random.randint(1, 9)))
        (self.mods / id / "content/item.toml").write_text(content, "utf-8")
        (self.mods / id / "locale").mkdir()
        for code in ("en", "zh"):
            words = f"title = {code}\nsteps = {{ $n }} {code}"
            (self.mods / id / f"locale/{code}.ftl").write_text(words, "utf-8")
        (self.mods / id / f"main.{language}").write_text(text, "utf-8")
        await self.notice()

    async def delete(self):
        sample = self.random.choice(sorted(SAMPLES.glob("*/main.*"))).parent
        target = self.mods / self.random.choice([self.extra(), sample.name])
        if target.exists():
            shutil.rmtree(target)
        elif target.name == sample.name:
            shutil.copytree(sample, target)
        await self.notice()

    async def switch(self):
        verb = self.random.choice(
            ["unload", "disable", "reload", "load", "load", "enable", "enable"]
        )
        await self.command(f"{verb} {self.random.choice(sorted(self.host.mods))}")

    async def save(self):
        """Every save must open, so each is tried in a game with no mods."""
        name = str(self.random.randrange(5)) if self.saves else "start"
        await self.host.save(self.folder / name)
        self.saves[name], self.latest = self.progress, name
        async with Host(Tower(), None) as other:
            await other.restore(self.folder / name)

    async def restore(self, name=None):
        """Mostly the latest save, so that the bot gets up the tower."""
        name = name or self.random.choice([*self.saves, *[self.latest] * 60])
        await self.host.restore(self.folder / name)
        self.progress = self.saves[name]

    async def command(self, line):
        task = self.host.start(self.host.command, line)
        await self.until(lambda: task.done, f"{line!r} hangs")
        assert "Traceback" not in task.result()

    async def until(self, condition, problem):
        for _ in range(PATIENCE):
            await self.host.tick()
            if condition():
                return
        raise AssertionError(problem)

    async def notice(self):
        if not self.watch:
            await self.host.rescan()

    async def replay(self):
        played = Replay(self.recording, Tower(), as_recorded=True, trust=True, limits=LIMITS)
        async with played:
            mismatch = await played.play()
        assert mismatch is None, str(mismatch)
        return played.current.number

    def live_objects(self):
        gc.collect()
        return len(gc.get_objects())

    def extra(self):
        return f"extra{self.random.randrange(6)}"

    def cell(self):
        return f"{self.random.randrange(13)} {self.random.randrange(13)}"
