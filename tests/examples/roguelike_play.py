"""Plays the adapted roguelike with no window, in its own folder. Prints what it saw as JSON."""

import copy
import json
import random
import sys
from pathlib import Path

import entity_factories
import moddable
import setup_game
import tcod

from modhost import SyncHost

Key = tcod.event.KeySym


def press(handler, key):
    return handler.handle_events(
        tcod.event.KeyDown(scancode=0, sym=key, mod=tcod.event.Modifier(0))
    )


def clear_room(engine):
    player = engine.player
    engine.game_map.entities = {player}
    return player


def first_process(host, seen):
    handler = press(setup_game.MainMenu(), Key.N)
    engine = handler.engine
    seen["names"] = sorted({each.name for each in engine.game_map.entities})
    vial = next(each for each in engine.game_map.items if each.name == "Vial of Venom")
    player = clear_room(engine)
    start = player.x, player.y
    press(handler, Key.KP_1)
    seen["diagonal"] = (player.x, player.y) != start
    vial.parent = player.inventory
    player.inventory.items.insert(0, vial)
    handler = press(press(handler, Key.I), Key.A)
    tough = copy.deepcopy(entity_factories.orc)
    tough.fighter.max_hp = tough.fighter.hp = 100
    orc = tough.spawn(engine.game_map, player.x + 1, player.y)
    tough.spawn(engine.game_map, player.x - 1, player.y).name = "Other"
    press(handler, Key.RIGHT)
    seen["hp"] = [orc.fighter.hp, player.fighter.hp]
    engine.save_as("savegame.sav")


def second_process(host, seen):
    handler = press(setup_game.MainMenu(), Key.C)
    actors = {each.name: each.fighter for each in handler.engine.game_map.actors}
    actors["Player"].max_hp = actors["Player"].hp = 500
    press(handler, Key.PERIOD)
    seen["poisoned"] = [actors["Orc"].hp, actors["Other"].hp]
    brutal = Path("mods/brutal.lua")
    brutal.write_text(brutal.read_text().replace("* 2", "* 10"))
    press(handler, Key.PERIOD)
    seen["edited"] = actors["Orc"].hp
    press(setup_game.MainMenu(), Key.N)
    seen["second game"] = [host.mods["venom"].storage, host.clock.now]


random.seed(1)
with SyncHost(moddable.Roguelike(), "mods", in_game=False) as host:
    moddable.connect(host)
    seen = {}
    globals()[sys.argv[1]](host, seen)
    print(json.dumps(seen | {"faults": list(map(str, host.faults))}))
