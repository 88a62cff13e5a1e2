"""Makes the Python roguelike tutorial's game moddable. Run it from the game's folder."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import main
import procgen
import setup_game
from components import ai, consumable, equipment, fighter, inventory, level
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
expose_type(Actor, readonly={"fighter": fighter.Fighter, "is_alive": bool})
expose_type(
    fighter.Fighter,
    readonly=["hp", "parent"],
    methods=["heal", "take_damage"],
    hooks=["take_damage"],
)
expose_type(MessageLog, methods=["add_message"])
expose_type(
    Engine, readonly={"player": Actor, "message_log": MessageLog}, hooks=["handle_enemy_turns"]
)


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
        context.on_setup.add(lambda: setattr(self, "engine", new_game()))


def with_mods(table: Any, count: int, floor: int) -> Any:
    """Add the mods' monsters or items to one of the dungeon's tables of chances."""
    registry: Registry[Any] = monsters if table is procgen.enemy_chances else items
    added = [
        (build(name, thing), thing.chance)
        for name in registry.names()
        if (thing := registry.require(name)).floor <= floor
    ]
    return choose({-1: added, **table}, count, floor)


def build(name: str, thing: Monster | Potion) -> Entity:
    looks = {"name": thing.title, "char": thing.char, "color": thing.color}
    if isinstance(thing, Potion):
        return Item(**looks, consumable=ModEffect(name))
    parts = {
        "equipment": equipment.Equipment(),
        "inventory": inventory.Inventory(0),
        "level": level.Level(xp_given=thing.xp),
    }
    return Actor(
        **looks,
        **parts,
        ai_cls=ai.HostileEnemy,
        fighter=fighter.Fighter(thing.hp, thing.defense, thing.power),
    )


def connect(host: SyncHost[Roguelike]) -> None:
    """Tell the host when a game begins, is saved or is loaded, and when a turn has passed."""
    save, load, update = Engine.save_as, setup_game.load_game, Engine.update_fov

    def begin() -> Engine | None:
        host.new_game()
        return host.game.engine

    def save_with_mods(engine: Engine, file: str) -> None:
        engine.mods = host.snapshot()
        save(engine, file)

    def load_with_mods(file: str) -> Engine:
        engine = host.game.engine = load(file)
        if saved := vars(engine).pop("mods", None):
            host.restore(saved)
        else:  # It was saved before the game had mods.
            host.new_game(setup=lambda: setattr(host.game, "engine", engine))
        return engine

    def end_turn(engine: Engine) -> None:
        if host.in_game:
            host.rescan()
            host.tick(1)
        update(engine)

    setup_game.new_game, setup_game.load_game = begin, load_with_mods
    Engine.save_as, Engine.update_fov = save_with_mods, end_turn


new_game, choose = setup_game.new_game, procgen.get_entities_at_random
procgen.get_entities_at_random = with_mods

if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with SyncHost(Roguelike(), Path(__file__).with_name("mods"), in_game=False) as host:
        connect(host)
        main.main()
