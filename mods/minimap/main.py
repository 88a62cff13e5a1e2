"""A small map of the cells around the hero, on a canvas."""

import functools

from modhost import Mod, widgets
from modhost.tower import Tower
from modhost.world import GameMap

SIDE = 13


def awake(mod: Mod[Tower]) -> None:
    ui, world, hero, size = mod.ui, mod.game, mod.game.hero, mod.settings.cell_size

    def colour_of(block: int) -> str | None:
        info = world.blocks.info(block)
        if info is None or not (info.solid or info.item or "leads" in info.properties):
            return None
        colour = info.properties.get("colour")
        return colour if colour in ("red", "blue", "yellow", "cyan", "green") else "edge"

    def draw(floor: GameMap) -> widgets.CanvasWidget:
        left = max(0, min(hero.x - SIDE // 2, floor.width - SIDE))
        top = max(0, min(hero.y - SIDE // 2, floor.height - SIDE))

        def cell(x: int, y: int, colour: str, inset: int = 0) -> widgets.RectShape:
            side = size - 2 * inset
            return ui.rect((x - left) * size + inset, (y - top) * size + inset, side, side, colour)

        shapes, colours = [], functools.cache(colour_of)
        for y in range(top, min(top + SIDE, floor.height)):
            for x in range(left, min(left + SIDE, floor.width)):
                for _, block in floor.blocks_at(x, y)[:1]:
                    if colour := colours(block):
                        shapes.append(
                            cell(x, y, colour, 0 if floor.is_blocked(x, y) else size // 3)
                        )
        for enemy in floor.enemies:
            if left <= enemy.x < left + SIDE and top <= enemy.y < top + SIDE:
                colour = "green" if world.combat.preview(enemy).can_win else "red"
                shapes.append(cell(enemy.x, enemy.y, colour, size // 6))
        shapes.append(cell(hero.x, hero.y, "white"))
        side = SIDE * size
        return ui.canvas(
            shapes, width=side, height=side, background="night", tooltip=mod.t("legend")
        )

    @functools.lru_cache(maxsize=1)
    def drawn(place: object, second: int) -> widgets.CanvasWidget | None:
        return draw(hero.map) if hero.map else None

    # Drawn again when the hero moves, and otherwise once a second.
    ui.panel(
        "minimap",
        lambda: drawn((hero.map, hero.x, hero.y), int(mod.time)),
        anchor=mod.settings.corner,
        title=mod.t("title"),
    )
