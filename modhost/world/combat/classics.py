"""The nine specials of the classic Magic Tower, defined as a mod would define them."""

from math import floor
from typing import Any, TypeAlias

from modhost.world.combat.fight import Blows
from modhost.world.combat.specials import Specials

Settings: TypeAlias = dict[str, Any]


def define(specials: Specials) -> None:
    specials.define("mimic", _mimic, order=100)
    specials.define("solid", _solid, order=200)
    specials.define("vampire", _vampire, order=300, settings={"ratio": 0.2, "heals": False})
    specials.define("magic", _magic, order=400)
    specials.define("multi_hit", _multi_hit, order=500, settings={"hits": 2})
    specials.define("first_strike", _first_strike, order=600)
    specials.define("armour_break", _armour_break, order=700)
    specials.define("purify", _purify, order=800)
    specials.define("counter", _counter, order=900)


def _mimic(blows: Blows, _: Settings) -> None:
    blows.enemy_figures.atk = blows.hero_figures.atk
    blows.enemy_figures.defence = blows.hero_figures.defence


def _solid(blows: Blows, _: Settings) -> None:
    blows.enemy_figures.defence = max(blows.enemy_figures.defence, blows.hero_figures.atk - 1)


def _vampire(blows: Blows, settings: Settings) -> None:
    drained = floor(blows.hero_figures.hp * settings["ratio"])
    blows.opening += drained
    if settings["heals"]:
        blows.enemy_figures.hp += drained


def _magic(blows: Blows, _: Settings) -> None:
    blows.blow = max(0, blows.enemy_figures.atk)


def _multi_hit(blows: Blows, settings: Settings) -> None:
    blows.blow *= settings["hits"]


def _first_strike(blows: Blows, _: Settings) -> None:
    blows.opening += blows.blow


def _armour_break(blows: Blows, _: Settings) -> None:
    blows.opening += 9 * blows.hero_figures.defence // 10


def _purify(blows: Blows, _: Settings) -> None:
    blows.opening += 3 * blows.hero_figures.shield


def _counter(blows: Blows, _: Settings) -> None:
    blows.counter += blows.hero_figures.atk // 10
