"""SDL crashes on pixels near the end of 32 bits, so what is far away is not drawn."""

import json

import pygame

from modhost.tower import Tower

FAR = """
    mod.client_events:on('draw', function(e)
      for y = 2^19 - 2, 2^19 + 2, 1 / 32 do
        e.canvas:sprite('pole.png', 0, y)
        e.canvas:tint(0, y, 'red')
        e.canvas:text('a', 0, y)
      end
    end)
"""


def test_a_mod_may_draw_far_outside_a_floor_of_tall_cells(desk, mods):
    mods.write("m/main.lua", FAR)
    pygame.image.save(pygame.Surface((16, 512)), mods / "m/pole.png")
    yard = {"width": 2, "height": 2, "tilewidth": 16, "tileheight": 4096}
    yard["layers"] = [{"type": "tilelayer", "data": [0] * 4}]
    tower = Tower()
    tower.start_on(mods.write("yard.tmj", json.dumps(yard)))
    player = desk.play(mods, tower)
    player.frames(6)
    assert (bool(tower.hud.shapes), player.host.faults) == (True, [])
