"""A whole frame of the tower's window with ten panels, compared with one that has none."""

import asyncio
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Final
from unittest.mock import patch

import pygame

from benchmarks.harness import Row, race
from modhost import Host
from modhost.tower import Tower

_FRAMES: Final = 60
_SOURCES: Final = {
    "lua": """
local ui, hero = mod.ui, mod.game.hero
for n, anchor in ipairs { "top_left", "top", "top_right", "left", "right", "top_left", "top_right",
  "bottom_left", "bottom", "bottom_right" } do
  ui:panel("p" .. n, function()
    local rows, hp = {}, hero.hp
    for row = 1, 4 do
      rows[row] = ui.row { ui.text(row), ui.text("hp"), ui.bar(hp, 1000, { width = 40 }),
        ui.button("+", function() end) }
    end
    return ui.column(rows)
  end, { anchor = SHOWN and anchor or nil })
end
""",
    "py": """
def awake(mod):
    ui, hero = mod.ui, mod.game.hero

    def show():
        return ui.column([
            ui.row([ui.text(row), ui.text("hp"), ui.bar(hero.hp, 1000, width=40),
                    ui.button("+", lambda: None)])
            for row in range(4)
        ])

    sides = "top_left top top_right left right top_left top_right bottom_left bottom bottom_right"
    for n, anchor in enumerate(sides.split()):
        ui.panel(f"p{n}", show, anchor=anchor)
""",
}


def _frames(stack: ExitStack, runner: asyncio.Runner, name: str, source: str) -> Callable[[], None]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder / name).write_text(source)
    host = Host(Tower(), folder)
    window = stack.enter_context(closing(host.game.open_window()))
    runner.run(host.__aenter__())
    stack.callback(lambda: runner.run(host.__aexit__()))
    scene = window.play_scene(host)

    async def frames() -> None:
        for _ in range(_FRAMES):
            await scene.frame()
            pygame.display.flip()
        assert not host.faults

    return lambda: runner.run(frames())


def rows() -> Iterator[Row]:
    mods = {
        "none": ("m.lua", ""),
        "Lua": ("m.lua", _SOURCES["lua"].replace("SHOWN", "true")),
        "Python": ("m.py", _SOURCES["py"]),
        "closed": ("m.lua", _SOURCES["lua"].replace("SHOWN", "false")),
    }
    with (
        patch.dict(os.environ, SDL_VIDEODRIVER="dummy"),
        asyncio.Runner() as runner,
        ExitStack() as stack,
    ):
        best = race({k: _frames(stack, runner, *mod) for k, mod in mods.items()}, rounds=10)
    none = best["none"] / _FRAMES
    for language in ("Lua", "Python"):
        title = f"a frame with 10 {language} panels of 21 widgets"
        yield Row(title, best[language] / _FRAMES, "no panel", none, at_most=1.2)
    yield Row(
        "a frame with 10 closed windows", best["closed"] / _FRAMES, "no panel", none, at_most=1.03
    )
