"""One busy frame: 100 mods, half of them Lua, 1,000 movers and 5,000 hook calls.

Each mover has five mods' hooks and takes a step every frame, which is far more than a game needs.
"""

import asyncio
import time
from collections.abc import Iterator

from lupa import lua54

from benchmarks.harness import Row, hosted
from modhost import STEP
from modhost.world import DynamicTile, Step, World

MOVERS, MODS, FRAMES = 1_000, 100, 30

PYTHON = """
def awake(mod):
    def on_step_end(mover, tile, step):
        mod.game.steps[0] += 1
    for tile in list(mod.game.tiles)[{number} % 20 :: 20]:
        tile.mover.add_hook(on_step_end=on_step_end)
"""
LUA = """
local steps = 0
for i, tile in ipairs(mod.game.tiles) do
  if (i - 1) % 20 == {number} % 20 then
    tile.mover:add_hook {{ on_step_end = function(mover, tile, step) steps = steps + 1 end }}
  end
end
"""


class Crowd(World):
    def __init__(self) -> None:
        super().__init__()
        self.steps = [0]
        layer = self.add_map("field", 2, MOVERS).add_layer("ground")
        block = self.blocks.define("sheep")
        for y in range(MOVERS):
            layer.create_dynamic(block, 0, y).mover.step_time = STEP

    async def pace(self, tile: DynamicTile) -> None:
        await tile.mover.move(["right", "left"] * FRAMES)


def rows() -> Iterator[Row]:
    python = {f"py{n}.py": PYTHON.format(number=n) for n in range(MODS // 2)}
    lua = {f"lua{n}.lua": LUA.format(number=n) for n in range(MODS // 2, MODS)}
    bare, with_python, whole = _frame({}), _frame(python), _frame(python | lua)
    work = "a frame: 100 mods, 1,000 steps, 5,000 hook calls"
    peer = "asyncio and raw lupa", asyncio.run(_without_host(has_hooks=True))
    yield Row(work, whole, *peer, at_most=1.7)
    yield Row(work, whole, "1/60 s", STEP)
    no_step = {name: text.replace("(mover, tile, step)", "()") for name, text in lua.items()}
    yield Row("its floor: the Lua hooks take no arguments", _frame(python | no_step), *peer)
    idle = asyncio.run(_without_host(has_hooks=False)) / MOVERS
    yield Row("a step with no hooks", bare / MOVERS, "a step in an asyncio task", idle, at_most=6)
    yield Row("the frame's 2,500 Python hook calls", with_python - bare, "1/60 s", STEP)
    yield Row("the frame's 2,500 Lua hook calls", whole - with_python, "1/60 s", STEP)


def _frame(files: dict[str, str]) -> float:
    """Return the median time of a frame."""
    times = []
    with hosted(Crowd(), files) as host:
        for tile in host.game.tiles:
            host.start(host.game.pace, tile)
        for _ in range(FRAMES):
            began = time.process_time()
            host.tick()
            times.append(time.process_time() - began)
        assert host.game.steps[0] == (FRAMES * 2_500 if files else 0)
    return sorted(times)[FRAMES // 2]


async def _without_host(*, has_hooks: bool) -> float:
    """Return the median time of the same frame, with a task for each mover on a plain grid."""
    steps, times = [0], []

    def in_python(mover: object, tile: object, step: Step) -> None:
        steps[0] += 1

    source = "local steps = 0 return function(mover, tile, step) steps = steps + 1 end"
    hooks = [
        *[in_python] * (MODS // 2),
        *(lua54.LuaRuntime().execute(source) for _ in range(MODS // 2)),
    ]

    walls = [[False, False] for _ in range(MOVERS)]
    occupants: dict[tuple[int, int], object] = {}

    async def pace(y: int) -> None:
        mover, tile, x = object(), object(), 0
        own = hooks[y % 20 :: 20] if has_hooks else []
        occupants[x, y] = tile
        for direction, to_x in [("right", 1), ("left", 0)] * (FRAMES // 2):
            step = Step("walk", direction, x, y, to_x, y)
            await asyncio.sleep(0)
            if not walls[y][to_x] and (to_x, y) not in occupants:
                occupants[to_x, y], x = occupants.pop((x, y)), to_x
            for hook in own:
                hook(mover, tile, step)

    tasks = [asyncio.create_task(pace(y)) for y in range(MOVERS)]
    for _ in range(FRAMES):
        began = time.process_time()
        await asyncio.sleep(0)
        times.append(time.process_time() - began)
    await asyncio.gather(*tasks)
    assert steps[0] == (FRAMES * 2_500 if has_hooks else 0)
    return sorted(times)[FRAMES // 2]
