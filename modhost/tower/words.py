"""The tower's words, in the player's language, for its tips, its text view and its window."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template
from typing import Any

from modhost import Translations, printable
from modhost.world import BlockInfo, Enemy, GameMap, World


class Words:
    """Messages from `locale/`, and the names of definitions. Call it with a key and arguments."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.use(Translations())

    def __call__(self, key: str, **args: Any) -> str:
        # Fluent would write 1,000, and the side panel shows plain digits.
        long = {k: str(v) for k, v in args.items() if isinstance(v, int) and abs(v) >= 1000}
        return self._translations.text(key, args | long)

    def use(self, translations: Translations) -> None:
        translations.add_folder(Path(__file__).parent)
        self._translations = translations

    def lazy(self, key: str, **args: Any) -> str:
        return self._translations.lazy(key, args)

    def item(self, name: str) -> str:
        return self._translations.title_of("item", name)

    def enemy(self, enemy: Enemy) -> str:
        return self._translations.title_of("enemy_kind", enemy.name)

    def block(self, block: BlockInfo) -> str:
        """Return the name of a block, or of the item that it is."""
        if block.item:
            return self.item(block.item)
        return self._translations.title_of("block", block.name)

    def note(self, registry: str, name: str, properties: Mapping[str, Any]) -> str:
        """Return a definition's translated note, unless a mod has patched the note itself."""
        stated = str(properties.get("note") or "")
        if ":" in name:
            is_own = not self._has_patched_note(registry, name)
        else:
            is_own = stated == self.lazy(f"{registry}-{name}.note")
        return (self._translations.about(registry, name, "note") if is_own else None) or stated

    def block_note(self, block: BlockInfo) -> str:
        registry = "item" if block.item else "block"
        return self.note(registry, block.item or block.name, block.properties)

    def floor_title(self, floor: GameMap) -> str:
        return self._about_floor(floor, "") or str(floor.tiled_properties.get("title", floor.id))

    def floor_hint(self, floor: GameMap) -> str:
        return self._about_floor(floor, "hint") or str(floor.tiled_properties.get("hint") or "")

    def specials(self, enemy: Enemy) -> Iterator[str]:
        for name, settings in (enemy.kind.specials if enemy.kind else {}).items():
            if special := self._world.specials.get(name):
                note = self.note("special", special.name, special.properties)
                note = note or self("unknown-special")
                yield self(
                    "enemy-special",
                    enemy=self.enemy(enemy),
                    note=Template(note).safe_substitute({**special.settings, **settings}),
                    special=self._translations.title_of("special", special.name),
                )

    def _has_patched_note(self, registry: str, name: str) -> bool:
        patches = getattr(self._world, f"{registry}s").store.patches_of(name)
        return any("note" in (each.result.changes or ()) for each in patches if each.result)

    def _about_floor(self, floor: GameMap, part: str) -> str | None:
        name = f"{floor.mod}:{floor.id.rpartition(':')[2]}" if floor.mod else floor.id
        return self._translations.about("map", name, part)


def drops_of(enemy: Enemy) -> list[str]:
    """Return the names of the items that an enemy drops."""
    drops = (enemy.kind and enemy.kind.properties.get("drops")) or []
    return [*map(str, drops)] if isinstance(drops, list) else [str(drops)]


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
