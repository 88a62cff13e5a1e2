"""The host under asyncio's eager task factory, which Textual installs."""

import asyncio
import sys

import pytest

from modhost import Host
from tests.support import Arcade

pytestmark = pytest.mark.skipif(sys.version_info < (3, 12), reason="needs eager tasks")

MODS = {
    "a.lua": """
        local game = mod.game
        local function on_break() game:note("a1") mod:wait(0.1) game:note("a2") end
        game.paddle:add_hook { on_break = on_break }
        mod:spawn(function() game:note("spawned") mod:wait(0.05) game:note("woken") end)
        game:note("loaded")
    """,
    "b.py": """
        import asyncio

        def awake(mod):
            async def nap(seconds):
                await mod.wait(seconds)
                mod.game.note(seconds)

            async def on_break():
                mod.game.note("b1")
                await asyncio.gather(nap(0.4), nap(0.2))
                mod.game.note("b2")

            mod.game.paddle.add_hook(on_break=on_break)
    """,
}


def test_hooks_run_in_the_same_order_as_without_it(mods):
    for name, source in MODS.items():
        mods.write(name, source)

    async def play(factory):
        asyncio.get_running_loop().set_task_factory(factory)
        async with Host(game := Arcade(), mods, watch=True) as host:
            smash = host.start(game.paddle.smash)
            for _ in range(120):
                await host.tick()
            assert smash.done
            await host.reload("a")
        assert host.faults == []
        return game.notes

    smashed = ["a1", "b1", "woken", "a2", 0.2, 0.4, "b2"]
    expected = ["loaded", "spawned", *smashed, "loaded", "spawned"]
    assert asyncio.run(play(None)) == expected
    assert asyncio.run(play(asyncio.eager_task_factory)) == expected
