"""Names and descriptions shared by the tips, the text view and the window."""

from collections.abc import Iterator
from string import Template

from modhost import printable
from modhost.world import Enemy, GameMap, World


def title(name: str) -> str:
    """Return a full name as the player reads it: `lava:fire_key` is "fire key"."""
    return name.rpartition(":")[2].replace("_", " ")


def floor_title(floor: GameMap) -> str:
    return str(floor.properties.get("title", floor.id))


def drop_of(enemy: Enemy) -> str:
    """Return the name of the item that an enemy drops, or ""."""
    return str((enemy.kind and enemy.kind.properties.get("drops")) or "")


def describe_specials(world: World, enemy: Enemy) -> Iterator[str]:
    for name, settings in (enemy.kind.specials if enemy.kind else {}).items():
        if special := world.specials.get(name):
            note = Template(str(special.properties.get("note", "has a trick of its own")))
            text = note.safe_substitute({**special.settings, **settings})
            yield f"The {title(enemy.name)} {text} ({title(name)})."


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")
