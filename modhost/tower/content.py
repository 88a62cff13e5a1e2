"""What the floors are made of. The tiles of `floors/tower.tsx` refer to these names."""

from modhost.world import Hero, World


def define(world: World) -> None:
    _define_blocks(world)
    _define_items(world)
    _define_enemies(world)


def title(name: str) -> str:
    """A full name as the player reads it: `lava:fire_key` is "fire key"."""
    return name.rpartition(":")[2].replace("_", " ")


def boost(hero: Hero, attribute: str, amount: int) -> None:
    if attribute == "hp":
        hero.heal(amount)
    else:
        setattr(hero, attribute, getattr(hero, attribute) + amount)


def _define_blocks(world: World) -> None:
    block = world.blocks.define
    block("floor", glyph=".", colour="grey")
    block("wall", solid=True, glyph="##", colour="grey")
    block("shopkeeper", solid=True, talks=True, note="open", glyph="$$", colour="green")
    block("stairs_up", leads="above", glyph=">", colour="cyan")
    block("stairs_down", leads="below", glyph="<", colour="cyan")
    block("yellow_door", solid=True, key="yellow_key", glyph="YY", colour="yellow")
    block("blue_door", solid=True, key="blue_key", glyph="BB", colour="blue")


def _define_items(world: World) -> None:
    def bonus(name: str, attribute: str, amount: int, glyph: str, colour: str) -> None:
        note = f"+{amount} {attribute}"

        def use(hero: Hero) -> None:
            world.tip(f"You take the {name}: {note}.")
            boost(hero, attribute, amount)

        world.items.define(name, on_pickup=use, note=note, glyph=glyph, colour=colour)

    world.items.define("yellow_key", glyph="y-", colour="yellow")
    world.items.define("blue_key", glyph="b-", colour="blue")
    world.items.define("crown", note="take it to win", glyph="WW", colour="yellow")
    bonus("potion", "hp", 60, "!", "red")
    bonus("ruby", "atk", 3, "*", "red")
    bonus("sapphire", "defence", 3, "+", "blue")
    bonus("sword", "atk", 10, "/", "cyan")
    bonus("shield", "defence", 10, "[)", "cyan")


def _define_enemies(world: World) -> None:
    enemy = world.enemy_kinds.define
    enemy("slime", hp=30, atk=16, defence=1, gold=1, glyph="s", colour="green")
    enemy("bat", hp=35, atk=28, defence=3, gold=3, glyph="v", colour="magenta")
    enemy("skeleton", hp=50, atk=42, defence=6, gold=6, glyph="Z", colour="white")
    enemy("knight", hp=120, atk=60, defence=14, gold=30, glyph="K", colour="red")
