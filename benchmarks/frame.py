"""One busy frame: 100 mods, half of them Lua, 1,000 movers and 5,000 hook calls.

Each mover has five mods' hooks and takes a step every frame, which is far more than a game needs.
"""

import time
from collections.abc import Iterator

from benchmarks.harness import Row, hosted
from modhost import STEP
from modhost.world import DynamicTile, World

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
    yield Row("a frame: 100 mods, 1,000 steps, 5,000 hook calls", whole, "1/60 s", STEP)
    yield Row("of which the 1,000 steps", bare, "1/60 s", STEP)
    yield Row("of which 2,500 Python hook calls", with_python - bare, "1/60 s", STEP)
    yield Row("of which 2,500 Lua hook calls", whole - with_python, "1/60 s", STEP)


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
