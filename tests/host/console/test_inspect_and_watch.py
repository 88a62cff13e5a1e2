import re

import pygame
import pytest

import modhost.pygame  # noqa: F401
from modhost import Exposed, expose
from modhost.core.ownership.running import Running, this_thread
from modhost.tower import Tower

BUSY = """
    local hero = mod.game.hero
    mod:command("go", function()
      mod:after(5, function() end)
      hero:add_hook { on_set_floor = function() end }
      mod:transient(function() hero:add_hook { on_set_floor = print } end)
      mod:spawn(function()
        mod:wait(3)
      end)
    end)
    mod.events:on("ping", function() end)
    mod.ui:panel("p", function() end)
    mod.ui:bind_key("j", function() end)
    mod:registry("enemy_kind"):patch("slime", { hp = 3 })
"""


def test_inspect_gives_each_registration_with_its_line_its_time_and_its_fate(mods, start):
    mods.write("m/main.lua", BUSY)
    mods.write("m/content/enemy_kind.toml", "\n\n[patch.bat]\natk = 1")
    host = start(Tower())
    host.command("go")
    host.command("wait 1")
    lines = host.command("inspect m").replace(f"{mods / 'm'}/", "").splitlines()
    rows = {tuple(re.split("  +", line)) for line in lines}
    assert rows >= {
        ("mod.after, 4.00 s left", "main.lua:3", "saved"),
        ("hook on_set_floor on hero", "main.lua:4", "NOT SAVED"),
        ("hook on_set_floor on hero", "main.lua:5", "transient"),
        ("task of mod.spawn, 2.00 s left", "main.lua:7", "NOT SAVED"),
        ('on("ping")', "main.lua:10", "made again at each start"),
        ('panel("p")', "main.lua:11", "made again at each start"),
        ('bind_key("j")', "main.lua:12", "made again at each start"),
        ('patch("slime")', "main.lua:13", "made again at each start"),
    }
    assert [row[0] for row in rows if row[1] == "content/enemy_kind.toml:2"] == ['patch("bat")']
    assert "no loaded mod is called 'x'" in host.command("inspect x")


def test_inspect_foretells_what_a_restart_loses(mods, start):
    mods.write(
        "m.lua",
        """
        mod:command("go", function()
          local co = coroutine.create(print)
          mod:every(1, function() end)
          mod.storage.held = mod:every(1, function() end)
          mod:after(1, function() print(co) end)
          mod.game.hero:add_modifier("atk", { flat = 1 })
          mod.storage.bonus = mod.game.hero:add_modifier("atk", { flat = 1 })
          mod:keep(function() print(co) end)
          mod:keep(function() mod:every(1, function() end) end)
        end)""",
    )
    host = start(Tower())
    host.command("go")
    foretold = re.findall(r"m.lua:(\d+) +NOT SAVED", host.command("inspect m"))
    assert foretold == re.findall(r"m.lua:(\d+): .* is lost", host.command("reload m")) == [*"3568"]


def test_watch_names_who_writes_a_field_however_it_is_written(mods, start, log):
    mods.write(
        "a.lua",
        """
        mod:command("hurt", function()
          mod.game.hero.hp = mod.game.hero.hp - 1
          mod.game.hero.hp = mod.game.hero.hp
          mod.game.hero.gold = 5
          mod.game.hero:add_modifier("hp", { flat = 10 })
        end)""",
    )
    mods.write(
        "b.py",
        """
        def awake(mod):
            def heal():
                mod.game.hero.hp = 500
            mod.command("heal", heal)""",
    )
    host = start(game := Tower())
    host.command("watch hero.hp")
    host.command("hurt")
    host.command("heal")
    game.hero.hp = 7
    host.command("unwatch hero.hp")
    host.command("hurt")
    seen = [line.replace(f"{mods.path}/", "") for line in log() if line.startswith("[watch]")]
    assert [line.removeprefix("[watch] hero.hp: ") for line in seen] == [
        "400 -> 399, by a at a.lua:2",
        "399 -> 399, by a at a.lua:3",
        "399 -> 409, by a in the function at a.lua:1",
        "409 -> 500, by b at b.py:3",
        "500 -> 7, by the game",
    ]


class Ship:
    speeds: Exposed[list[int]]
    rect: Exposed[pygame.Rect]

    def __init__(self):
        self.speeds, self.rect = [1], pygame.Rect(0, 0, 1, 1)


class Fleet:
    ships: Exposed[list[Ship]]

    def __init__(self):
        self.ships, self.secret = [Ship(), Ship()], 1

    @expose
    def sail(self) -> None: ...


def test_watch_follows_paths_and_leaves_nothing_behind(mods, start, log):
    mods.write("m.lua", "")
    host = start(Fleet())
    host.command("watch ships.2.speeds")
    host.command("watch ships.1.rect.x")
    host.command("lua m s = mod.game.ships s[1].speeds[1] = 5 s[2].speeds[1] = 2 s[1].rect.x = 3")
    assert [line.partition(", by m")[0] for line in log() if line.startswith("[watch]")] == [
        "[watch] ships.2.speeds: [1] -> [2]",
        "[watch] ships.1.rect.x: 0 -> 3",
    ]
    host.__exit__()
    assert ("__setattr__" in vars(Ship), type(this_thread.running)) == (False, Running)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("secret", "has no field 'secret'"),
        ("ships.3", "has no field '3'"),
        ("ships.1.speed", "Did you mean 'speeds'"),
        ("ships.1.speeds.1", "Watch the field that holds it"),
    ],
)
def test_watch_refuses_what_is_no_exposed_field(path, message, start):
    assert message in start(Fleet()).command(f"watch {path}")


def test_watch_sees_a_change_at_the_end_of_a_long_list(mods, start, log):
    mods.write("m.lua", "")
    (fleet := Fleet()).ships[0].speeds = [1] * 500
    host = start(fleet)
    host.command("watch ships.1.speeds")
    host.command("lua m mod.game.ships[1].speeds[500] = 2")
    assert sum(line.startswith("[watch] ships.1.speeds") for line in log()) == 1


def test_a_mods_own_command_comes_first(mods, start):
    mods.write("m.lua", "mod:command('watch', function() return 'noon' end)")
    host = start(Fleet())
    assert (host.command("watch"), host.command("host:unwatch")) == ("noon", "nothing is watched")
