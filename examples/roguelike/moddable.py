"""Makes the Python roguelike tutorial's game moddable. Run it from the game's folder."""

import copy
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import entity_factories
import main
import procgen
import setup_game
from components import consumable
from components.fighter import Fighter
from engine import Engine
from entity import Actor, Entity, Item
from message_log import MessageLog

from modhost import Exposed, GameContext, Registry, SyncHost, expose_type


@dataclass(frozen=True, kw_only=True)
class Thing:
    title: str
    char: str
    color: tuple[int, int, int] = (255, 255, 255)
    floor: int = 1
    chance: int = 20


@dataclass(frozen=True, kw_only=True)
class Monster(Thing):
    hp: int
    power: int
    defense: int = 0
    xp: int = 35


@dataclass(frozen=True, kw_only=True)
class Potion(Thing):
    on_use: Callable[[Actor], None]


monsters, items = Registry("monster", Monster), Registry("item", Potion)
expose_type(Entity, fields=["x", "y", "name", "char"], hooks=["move"])
expose_type(Actor, readonly={"fighter": Fighter, "is_alive": bool})
expose_type(Fighter, readonly=["hp", "parent"], methods=["heal", "take_damage"])
expose_type(Fighter, hooks=["take_damage"])
expose_type(MessageLog, methods=["add_message"])
expose_type(Engine, readonly={"player": Actor, "message_log": MessageLog})
expose_type(Engine, hooks=["handle_enemy_turns"])


class ModEffect(consumable.Consumable):
    """Holds only its item's name, so a save needs no mod and an edit applies at once."""

    def __init__(self, name: str) -> None:
        self.name = name

    def activate(self, action: Any) -> None:
        if potion := items.get(self.name):
            potion.on_use(action.entity)
            self.consume()


class Roguelike:
    """The game, which mods see as `mod.game`."""

    engine: Exposed[Engine | None] = None
    host_options = {"in_game": False}  # noqa: RUF012

    def attach(self, context: GameContext) -> None:
        context.add_registry(monsters)
        context.add_registry(items)
        context.intercept(procgen.get_entities_at_random, with_mods)
        context.on_setup.add(lambda: setattr(self, "engine", setup_game.new_game()))


def with_mods(table: Any, count: int, floor: int) -> Any:
    """Add the mods' monsters or items to one of the dungeon's tables of chances."""
    registry: Registry[Any] = monsters if table is procgen.enemy_chances else items
    things = {name: registry.require(name) for name in registry.names()}
    added = [(build(name, it), it.chance) for name, it in things.items() if it.floor <= floor]
    return procgen.get_entities_at_random({-1: added, **table}, count, floor)


def build(name: str, thing: Monster | Potion) -> Entity:
    if isinstance(thing, Potion):
        made = Item(consumable=ModEffect(name))
    else:
        made = copy.deepcopy(entity_factories.orc)
        made.fighter = Fighter(thing.hp, thing.defense, thing.power)
        made.fighter.parent, made.level.xp_given = made, thing.xp
    made.name, made.char, made.color = thing.title, thing.char, thing.color
    return made


def connect(host: SyncHost[Roguelike]) -> None:
    """Tell the host when a game begins, is saved or is loaded, and when a turn has passed."""

    def begin() -> Engine | None:
        host.new_game()
        return host.game.engine

    def save(engine: Engine, file: str) -> None:
        engine.mods = host.snapshot()
        engine.save_as(file)

    def load(file: str) -> Engine:
        engine = host.game.engine = setup_game.load_game(file)
        if saved := vars(engine).pop("mods", None):
            host.restore(saved)
        else:  # It was saved before the game had mods.
            host.new_game(setup=lambda: setattr(host.game, "engine", engine))
        return engine

    def end_turn(engine: Engine) -> None:
        if host.in_game:
            host.rescan()
            host.tick(1)
        engine.update_fov()

    host.context.intercept(setup_game.new_game, begin)
    host.context.intercept(setup_game.load_game, load)
    host.context.intercept(Engine.save_as, save)
    host.context.intercept(Engine.update_fov, end_turn)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with SyncHost(Roguelike(), Path(__file__).with_name("mods"), in_game=False) as host:
        connect(host)
        main.main()
