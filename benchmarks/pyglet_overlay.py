"""A frame of an empty pyglet window with the overlay, and without. It needs a display."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Final

import pyglet

from benchmarks.harness import Row, hosted, race
from modhost.pyglet import Overlay

_PANEL: Final = """
mod.ui:panel("p", function() return mod.ui.text(%s) end, { anchor = "top" })
local function count() mod.storage.n = (mod.storage.n or 0) + 1 end
mod:every(0.01, count)
"""
_CASES: Final = {
    "nothing shown": "",
    "a still panel": _PANEL % "'still'",
    "a changing panel": _PANEL % "mod.storage.n or 0",
    "the mod list open": "",
}


def _window() -> pyglet.window.BaseWindow:
    return pyglet.window.Window(1280, 720, vsync=False)


def _frame(window: pyglet.window.BaseWindow, tick: Callable[[], object]) -> Callable[[], None]:
    def draw() -> None:
        tick()
        window.switch_to()
        window.clear()
        window.flip()

    return draw


def rows() -> Iterator[Row]:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        return
    for case, source in _CASES.items():
        with (
            closing(_window()) as bare,
            closing(_window()) as window,
            hosted(object(), {"m.lua": source}) as host,
        ):
            Overlay(host, window).page = "mods" if "list" in case else None
            best = race({"ours": _frame(window, host.tick), "bare": _frame(bare, host.tick)})
        yield Row(f"a pyglet frame, {case}", best["ours"], "no overlay", best["bare"])
