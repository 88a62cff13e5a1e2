import io
import json
import struct

import pygame
import pytest

from modhost import Replay, SyncHost
from modhost.tower import Tower

RED, BLUE, PLACEHOLDER = (255, 0, 0), (0, 0, 255), (208, 64, 192)

GADGETS = {
    "main.lua": """
        function awake(mod)
          local hud, hero = mod.game.hud, mod.game.hero
          hud:add_line(function() return "luck " .. math.random(9) end, { icon = "dot.png" })
          hud:bind_key("g", function() hero.gold = hero.gold + math.random(1000) end, "dig")
          mod.client_events:on("key", function(e) if e.key == "up" then e:prevent() end end)
          mod.client_events:on("click", function(e) hero.atk = e.x; e:prevent() end)
          mod.client_events:on("draw", function(e) e.canvas:sprite("dot.png", 5, 9) end)
        end
    """,
    "main.py": """
        def awake(mod):
            hud, hero = mod.game.hud, mod.game.hero

            def dig():
                hero.gold += mod.random.randint(1, 1000)

            def clicked(event):
                hero.atk = event.x
                event.prevent()

            hud.add_line(lambda: f"luck {mod.random.randint(1, 9)}", icon="dot.png")
            hud.bind_key("g", dig, "dig")
            mod.client_events.on("key", lambda event: event.key == "up" and event.prevent())
            mod.client_events.on("click", clicked)
            mod.client_events.on("draw", lambda event: event.canvas.sprite("dot.png", 5, 9))
    """,
}
RUG = """
    function awake(mod)
      local rug = mod.game.blocks:define("rug", { sprite = "%s" })
      mod.game.hero.map.layers[1]:set_block(rug, 5, 9)
    end
"""


def png(colour, size=(16, 16)):
    image, file = pygame.Surface(size), io.BytesIO()
    image.fill(colour)
    pygame.image.save(image, file, "x.png")
    return file.getvalue()


@pytest.mark.parametrize("entry", GADGETS)
def test_what_a_mod_adds_shows_replays_headless_and_goes_with_it(entry, desk, mods, tmp_path):
    mods.write(f"gadget/{entry}", GADGETS[entry])
    mods.write("gadget/dot.png", png(RED))
    player = desk.play(mods, record=tmp_path / "run.jsonl")
    start, hud = player.cell, player.host.ui
    player.press("g", "up")
    player.click(3, 9)
    player.wait(0.3)
    assert (player.cell, player.hero.atk, player.colour_at(5, 9)) == (start, 3, RED)
    assert player.hero.gold > 0
    assert hud.lines[0].text.startswith("luck")
    player.run(player.host.unload("gadget"))
    player.frames()
    assert (hud.lines, hud.bindings, player.host.faults) == ([], {}, [])
    assert player.colour_at(5, 9) != RED
    desk.leave()

    async def replayed():
        async with Replay(tmp_path / "run.jsonl", Tower(), mods) as replay:
            return await replay.play(), replay.host.game.hero.gold

    assert desk.run(replayed()) == (None, player.hero.gold)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('bind_key("tab", print)', "is not a valid key for a mod"),
        ('add_line(print, { colour = "gren" })', "Did you mean 'green'"),
        ('add_line(print, { icon = "../x.png" })', "outside the mod"),
    ],
)
def test_a_wrong_addition_is_a_fault_with_no_window_too(call, message, mods, start):
    mods.write("gadget/main.lua", f"mod.game.hud:{call}")
    assert message in start(Tower()).faults[0].message


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.png", b"", "there is no file"),
        ("../rug.png", b"", "outside the mod"),
        ("rug.png", b"hello", "not a PNG"),
        ("rug.png", png(RED)[:40], "damaged"),
        ("rug.png", png(RED)[:16] + struct.pack(">II", 50_000, 50_000), "50000 x 50000"),
    ],
    ids=["missing", "outside", "no image", "cut short", "huge"],
)
def test_a_bad_sprite_is_one_fault_and_a_placeholder(name, content, message, desk, mods):
    mods.write("rug/main.lua", RUG % name)
    mods.write("rug/rug.png", content)
    player = desk.play(mods)
    player.wait(0.6)
    (fault,) = player.host.faults
    assert (fault.mod, player.colour_at(5, 9)) == ("rug", PLACEHOLDER)
    assert message in fault.message


def test_an_edited_sprite_shows_live_at_the_size_of_a_cell(desk, mods):
    mods.write("rug/main.lua", RUG % "rug.png")
    mods.write("rug/rug.png", png(RED))
    player = desk.play(mods)
    mods.write("rug/rug.png", png(BLUE, (64, 64)))
    player.wait(0.6)
    assert player.colour_at(5, 9) == BLUE != player.colour_at(6, 8)


def test_any_text_stays_inside_its_box(desk):
    painter = desk.play().screen.painter
    for text in ("x" * 100_000, "塔" * 900, "a\0b\x1b[31m \ud800 😀", "\u200b", "word " * 500):
        rows = painter.wrap(text, 200, most=5)
        assert 1 <= len(rows) <= 5
        assert all(painter.text(row, (0, 0), width=200).width <= 200 for row in [*rows, text])
    assert "".join(painter.wrap("塔" * 90, 200)) == "塔" * 90


@pytest.mark.parametrize("size", [(1, 1), (320, 200), (1900, 1000)])
def test_every_screen_is_drawn_at_any_size_with_whole_pixels(size, desk):
    player = desk.play()
    pygame.display.set_mode(size)
    player.host.start(player.host.scripts.play, "shopkeeper")
    player.press("tab", "f1", "f1", "tab")
    assert player.screen.floor.camera.zoom == (4 if size[0] > 1000 else 1)


def field(side):
    tileset = {"firstgid": 1, "name": "t", "image": "t.png", "columns": 1, "tilecount": 1}
    layer = {"type": "tilelayer", "name": "ground", "data": [1] * side * side}
    size = {"width": side, "height": side, "tilewidth": 32, "tileheight": 32}
    return json.dumps(size | {"tilesets": [tileset], "layers": [layer]})


def test_a_visited_map_is_drawn_with_its_tileset_and_the_camera_follows(desk, mods):
    mods.write("t.png", png(BLUE, (32, 32)))
    tower = Tower()
    tower.start_on(mods.write("field.tmj", field(100)))
    player = desk.play(tower=tower)
    player.click(55, 50)
    player.frames(40)
    assert (player.cell, player.colour_at(60, 50)) == ((55, 50), BLUE)
    assert player.screen.floor.camera.cell_at(player.screen.stage.center) == (55, 50)


def test_a_floor_loaded_only_once_finds_its_tileset_after_a_restart(desk, mods, tmp_path):
    mods.write("field/maps/t.png", png(BLUE, (32, 32)))
    mods.write("field/maps/field.tmj", field(5))
    visit = 'mod.game.hero:set_floor(mod.game:load_map("maps/field.tmj"), 0, 0)'
    mods.write("field/main.lua", f'function awake(mod) mod:once("x", function() {visit} end) end')
    with SyncHost(Tower(), mods) as host:
        host.save(tmp_path / "save.json")
    player = desk.play(mods)
    player.tower.art.maps.pop("field")  # As where the first load waits for something to happen.
    player.run(player.host.restore(tmp_path / "save.json"))
    player.wait(0.6)
    assert player.colour_at(2, 2) == BLUE


@pytest.mark.parametrize("name", ["absent.png", "../wall.png"])
def test_a_bad_sprite_in_a_patch_is_the_fault_of_the_patching_mod(name, desk, mods):
    mods.write("paint/main.lua", f"mod.game.blocks:patch('wall', {{sprite = '{name}'}})")
    assert [fault.mod for fault in desk.play(mods).host.faults] == ["paint"]
