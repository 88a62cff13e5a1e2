"""Drawing the hero's floor as coloured text, with a legend."""

import unicodedata
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, Final, NamedTuple

from modhost.tower.words import Words, drops_of, one_line
from modhost.world import DynamicTile, Enemy, GameMap, World

_COLUMNS, _ROWS = 19, 15
"""A larger floor is cropped around the hero."""
_LEGEND_LINES: Final = 24
_LINE_WIDTH: Final = 79


class _Symbol(NamedTuple):
    """How a cell is drawn, and its entry in the legend."""

    colour: str
    glyph: str
    """Two columns wide, so that cells look square."""
    meaning: str = ""


_HERO: Final = _Symbol("white", "@ ")
_FLOOR: Final = _Symbol("grey", ". ")
_WALL: Final = _Symbol("grey", "##")


def draw(world: World, words: Words) -> Iterator[tuple[str, str]]:
    hero = world.hero
    if (floor := hero.map) is None:
        return
    columns, rows = _span(hero.x, floor.width, _COLUMNS), _span(hero.y, floor.height, _ROWS)
    grid = [[_cell(world, words, floor, x, y) for x in columns] for y in rows]
    shown = {symbol for row in grid for symbol in row if symbol.meaning}
    legend = sorted(shown, key=lambda symbol: (symbol.meaning, symbol))[:_LEGEND_LINES]

    yield "white", f"{one_line(words.floor_title(floor))} ({hero.x}, {hero.y})\n"
    yield "grey", f"   {' '.join(str(x % 10) for x in columns)}\n"
    for y, row, entry in zip_longest(rows, grid, legend[: len(rows)]):
        yield "grey", f"{y % 100:2} "
        yield from ((symbol.colour, symbol.glyph) for symbol in row)
        if entry:
            yield entry.colour, f"  {entry.glyph} "
            yield "", one_line(entry.meaning)
        yield "", "\n"
    yield from _side_by_side(legend[len(rows) :])
    in_view = [enemy for enemy in floor.enemies if enemy.x in columns and enemy.y in rows]
    for line in sorted({line for enemy in in_view for line in words.specials(enemy)}):
        yield "grey", f"{one_line(line)}\n"
    if hint := words.floor_hint(floor):
        yield "", f"{one_line(hint)}\n"
    yield "red", one_line(f"{words('stat-hp')} {hero.hp}")
    for stat in "atk", "defence", *["shield"] * bool(hero.shield), "gold":
        text = one_line(f"  {words(f'stat-{stat}')} {getattr(hero, stat)}")
        yield "yellow" if stat == "gold" else "", text
    for name, count in hero.inventory.to_dict().items():
        yield "", f"  {one_line(words.item(name))}{f' x{count}' if count > 1 else ''}"


def _side_by_side(legend: list[_Symbol]) -> Iterator[tuple[str, str]]:
    """Yield the legend entries that do not fit beside the map, several to a line."""
    used = 0
    for entry in legend:
        meaning = one_line(entry.meaning)
        if used and used + len(meaning) + 6 > _LINE_WIDTH:
            used = 0
            yield "", "\n"
        yield entry.colour, f"   {entry.glyph} "
        yield "", meaning
        used += len(meaning) + 6
    if used:
        yield "", "\n"


def _span(centre: int, size: int, most: int) -> range:
    first = max(0, min(centre - most // 2, size - most))
    return range(first, min(size, first + most))


def _cell(world: World, words: Words, floor: GameMap, x: int, y: int) -> _Symbol:
    bodies = floor.occupants(x, y)
    if world.hero in bodies:
        return _HERO
    if enemy := floor.enemy_at(x, y):
        return _enemy(world, words, enemy)
    if any(stall.open and (stall.x, stall.y) == (x, y) for stall in floor.obstacles.stalls):
        return _stall(world, words, blocked=floor.obstacles.cost(x, y) is None)
    blocks = [body.block for body in bodies if isinstance(body, DynamicTile)]
    blocks += [block for _, block in floor.blocks_at(x, y)]
    if symbol := next(filter(None, (_block(world, words, block) for block in blocks)), None):
        return symbol
    if blocks or bodies:
        return _Symbol("grey", "? ", words("mod-absent"))
    return (_block(world, words, floor.background) or _FLOOR)._replace(meaning="")


def _enemy(world: World, words: Words, enemy: Enemy) -> _Symbol:
    fight = world.combat.preview(enemy)
    key = "harmless" if fight.damage is None else "cost" if fight.can_win else "too-costly"
    cost = words(f"legend-{key}", damage=fight.damage or 0)
    for drop in drops_of(enemy):
        cost = words("legend-drop", cost=cost, item=words.item(world.items.full_name(drop)))
    return _symbol(words.enemy(enemy), enemy.kind.properties if enemy.kind else {}, cost)


def _stall(world: World, words: Words, *, blocked: bool) -> _Symbol:
    info, note = world.blocks.info("stall"), "" if blocked else words("legend-squeeze")
    symbol = _symbol(words("block-stall"), info.properties if info else {}, note)
    return symbol if blocked else symbol._replace(glyph=symbol.glyph.lower())


def _block(world: World, words: Words, block: int) -> _Symbol | None:
    if (info := world.blocks.info(block)) is None:
        return None
    if info.name == "wall" or info.name.startswith(("solid/", "tile/")):
        return _WALL if info.solid else _FLOOR
    return _symbol(words.block(info), info.properties, words.block_note(info))


def _symbol(name: str, properties: Mapping[str, Any], note: object) -> _Symbol:
    glyph = _two_columns(one_line(str(properties.get("glyph", name[:1]))[:2]))
    return _Symbol(str(properties.get("colour", "")), glyph, f"{name}: {note}" if note else name)


def _two_columns(text: str) -> str:
    wide = [character for character in text if unicodedata.east_asian_width(character) in "WF"]
    return wide[0] if wide else text.ljust(2)
