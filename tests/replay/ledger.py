"""A small game with state and commands, and the two things that every replay test does."""

import json

import anyio

from modhost import Exposed, Hookable, Replay, hookspec


class LedgerHooks:
    @hookspec
    def on_earn(self, ledger: "Ledger") -> None:
        """A coin came in."""


class Ledger(Hookable[LedgerHooks]):
    gold: Exposed[int] = 0
    share: Exposed[int] = 1

    def attach(self, context):
        self._clock = context.clock
        context.commands.add("earn", self._earn)
        context.commands.add("work", self._work)
        context.commands.add("split", lambda: self.gold // self.share)

    def serialize(self):
        return {"gold": self.gold, "share": self.share}

    def deserialize(self, data):
        self.gold, self.share = int(data["gold"]), int(data["share"])

    def _earn(self):
        self.gold += 1
        self.hooks.on_earn(self)

    async def _work(self, coins):
        for _ in range(int(coins)):
            await self._clock.wait(0.1)
            self._earn()


def on_earn(body):
    """A Lua mod, with `body` on its line 2."""
    return f"mod.game:add_hook {{ on_earn = function(game)\n{body}\nend }}"


def replayed(path, mods=None, *, to_the_end=False, **options):
    """Plays it to its first mismatch or its end. With no `mods`, as recorded."""

    async def play():
        async with Replay(path, Ledger(), mods, as_recorded=mods is None, **options) as replay:
            await replay.play(to_the_end=to_the_end)
        return replay

    return anyio.run(play)


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
