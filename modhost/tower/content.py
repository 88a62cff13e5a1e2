"""The tower's blocks, items and enemies. The tiles of `floors/tower.tsx` refer to these names."""

from pathlib import Path
from typing import Any, Final

from modhost.tower.words import Words
from modhost.world import Hero, World

_SPRITES: Final = Path(__file__).with_name("sprites")
_SPECIAL_NOTES: Final = {
    "mimic": "copies your atk and defence",
    "solid": "takes only 1 from each strike",
    "vampire": "first drains $ratio of the hp that you have",
    "magic": "ignores your defence",
    "multi_hit": "strikes $hits times a turn",
    "first_strike": "strikes before you do",
    "armour_break": "first deals 0.9 of your defence",
    "purify": "first deals 3 times your shield",
    "counter": "returns 0.1 of your atk with each strike",
}


def define(world: World, words: Words) -> None:
    _define_blocks(world)
    _define_items(world, words)
    _define_enemies(world)
    for special, note in _SPECIAL_NOTES.items():
        world.specials.patch(special, note=note)


def boost(hero: Hero, attribute: str, amount: int) -> None:
    if attribute == "hp":
        hero.heal(amount)
    else:
        setattr(hero, attribute, getattr(hero, attribute) + amount)


def _appearance(name: str, glyph: str, colour: str) -> dict[str, Any]:
    return {"sprite": str(_SPRITES / f"{name}.png"), "glyph": glyph, "colour": colour}


def _define_blocks(world: World) -> None:
    def block(name: str, glyph: str, colour: str, **properties: Any) -> None:
        world.blocks.define(name, **_appearance(name, glyph, colour), **properties)

    for ground in ("floor", "cobbles", "moss", "marble", "carpet"):
        block(ground, ".", "grey")
    block("wall", "##", "grey", solid=True)
    block("brazier", "^^", "red", solid=True)
    block("shopkeeper", "$$", "green", solid=True, talks=True, note="open")
    block("stairs_up", ">", "cyan", leads="above")
    block("stairs_down", "<", "cyan", leads="below")
    for colour in ("yellow", "blue", "red"):
        block(f"{colour}_door", colour[0].upper() * 2, colour, solid=True, key=f"{colour}_key")

    # These are on no layer. They are blocks so that views can find them and mods can patch them.
    block("stall", "MM", "magenta")
    for facing in ("up", "down", "left", "right"):
        block(f"hero_{facing}", "@", "white")


def _define_items(world: World, words: Words) -> None:
    def item(name: str, glyph: str, colour: str, **properties: Any) -> None:
        world.items.define(name, **_appearance(name, glyph, colour), **properties)

    def bonus(name: str, glyph: str, colour: str, attribute: str, amount: int) -> None:
        note = f"+{amount} {attribute}"

        def use(hero: Hero) -> None:
            said = words.note("item", name, {"note": note})
            world.tip(words("take-with-note", item=words.item(name), note=said))
            boost(hero, attribute, amount)

        item(name, glyph, colour, on_pickup=use, note=note)

    def gear(name: str, glyph: str, attribute: str, amount: int) -> None:
        item(name, glyph, "cyan", modifiers={attribute: amount}, note=f"+{amount} {attribute}")

    for colour in ("yellow", "blue", "red"):
        item(f"{colour}_key", f"{colour[0]}-", colour)
    item("crown", "WW", "yellow", note="take it to win")
    bonus("potion", "!", "red", "hp", 60)
    bonus("elixir", "!!", "green", "hp", 200)
    bonus("ruby", "*", "red", "atk", 3)
    bonus("sapphire", "+", "blue", "defence", 3)
    gear("sword", "/", "atk", 10)
    gear("runeblade", "//", "atk", 15)
    gear("shield", "[)", "defence", 10)
    gear("ring", "o", "defence", 8)
    gear("amulet", "&", "shield", 20)


def _define_enemies(world: World) -> None:
    def enemy(name: str, glyph: str, colour: str, **fields: Any) -> None:
        world.enemy_kinds.define(name, **_appearance(name, glyph, colour), **fields)

    enemy("slime", "s", "green", hp=30, atk=16, defence=1, gold=1)
    enemy("bat", "v", "magenta", hp=35, atk=28, defence=3, gold=3)
    enemy("skeleton", "Z", "white", hp=50, atk=42, defence=6, gold=6)
    enemy("knight", "K", "red", hp=120, atk=60, defence=14, gold=30)
    enemy("thief", "t", "green", hp=60, atk=50, defence=12, gold=12, specials=["first_strike"])
    enemy("duelist", "d", "red", hp=80, atk=44, defence=16, gold=16, specials=["multi_hit"])
    enemy("vampire", "V", "magenta", hp=110, atk=62, defence=22, gold=20, specials=["vampire"])
    enemy("golem", "g", "white", hp=12, atk=54, defence=0, gold=18, specials=["solid"])
    enemy("turnkey", "J", "yellow", hp=150, atk=66, defence=20, gold=35, drops="red_key")
    enemy("wizard", "w", "blue", hp=130, atk=45, defence=24, gold=24, specials=["magic"])
    enemy("mimic", "m", "cyan", hp=140, atk=0, defence=0, gold=26, specials=["mimic"])
    enemy("priest", "p", "white", hp=160, atk=80, defence=30, gold=26, specials=["purify"])
    enemy("thorn_knight", "k", "green", hp=170, atk=80, defence=34, gold=28, specials=["counter"])
    enemy("guard", "H", "yellow", hp=200, atk=98, defence=44, gold=35, specials=["armour_break"])
    royal = ["first_strike", "multi_hit"]
    enemy("lich", "L", "magenta", hp=520, atk=106, defence=52, gold=0, specials=royal)
