"""The limits on what a world may hold."""

import json
from dataclasses import dataclass
from typing import Any

from modhost import LimitSet, ModError, printable
from modhost.world.checks import Fields, as_dict, as_int, as_json


@dataclass(frozen=True, kw_only=True, slots=True)
class WorldLimits(LimitSet):
    """The game's limits on its world. The defaults are well above normal use."""

    map_cells: int = 2048 * 2048
    """Width times height of one map or layer."""
    total_cells: int = 32 * 1024 * 1024
    """The cells of all layers together, at four bytes each."""
    maps: int = 2_000
    layers: int = 256
    """Layers of one map."""
    tiles: int = 50_000
    """Dynamic tiles."""
    enemies: int = 50_000
    objects: int = 50_000
    """Tiled objects of all maps together."""
    map_properties: int = 4_000_000
    """Bytes of the properties of one map, its layers and its objects, as JSON."""
    map_points: int = 500_000
    """Points of the polygons and polylines of one Tiled map."""
    names: int = 65_000
    """Blocks, items, enemy kinds, specials and kinds of item carried, each counted separately."""
    name_length: int = 200
    definition_length: int = 4_000
    """Characters of the data in one definition, as JSON."""
    patches: int = 100
    """One mod's patches of one definition."""
    combat_scripts: int = 200
    """One mod's combat scripts."""
    tips: int = 1_000
    """One mod's tips in one tick. The rest are dropped."""
    tip_length: int = 2_000
    """Characters of one tip. The rest are cut."""
    actions: int = 20_000
    """Moves, doors, fights, deletions and floor changes that one mod begins in one tick."""
    queued_moves: int = 1_000
    """One mover's moves that wait, or that follow each other while no game time passes."""
    queued_steps: int = 100_000
    """The steps of those moves."""
    marks: int = 50_000
    """Stalls, effects and zones of one map."""
    zones: int = 256
    """Zones of one map."""
    sources: int = 256
    """Obstacle sources of one map."""
    source_answers: int = 300_000
    """Cells that one path asks about, times the sources that reach its search."""
    searched_cells: int = 32 * 1024 * 1024
    """Cells that one mod's paths search in one tick."""
    plans: int = 1_000
    """Paths that one `go_to` tries before it gives up."""

    def checked_name(self, name: str, what: str) -> str:
        if not isinstance(name, str):
            raise ModError(f"{what} must be a string, not {type(name).__name__}.")
        self.check("name_length", len(name), f"{what} is too long")
        if printable(name) != name or "\n" in name:
            raise ModError(f"{what} {name!r} has a control character. Use plain text.")
        return name

    def checked_properties(self, properties: Any) -> Fields:
        """Return a copy of a map's properties, which shares nothing with any mod."""
        text = as_json(as_dict(properties, "a map's properties"), "a map")
        self.check("map_properties", len(text), "the map has too many properties")
        return dict(json.loads(text))

    def checked_size(self, width: int, height: int) -> tuple[int, int]:
        width, height = as_int(width, "a width", least=1), as_int(height, "a height", least=1)
        self.check("map_cells", width * height, f"a map of {width} x {height} is too large")
        return width, height
