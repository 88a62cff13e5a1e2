"""Stalls, effects and zones. A mod's are removed with it; the game's are saved with their map."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Final
from weakref import WeakKeyDictionary

from modhost import Owner, Registration, expose
from modhost.world.checks import checked_extra
from modhost.world.maps.geometry import ByCell, Rect
from modhost.world.maps.tile_map import TileMap


class MapMarks:
    """All marks of one map."""

    def __init__(self, map: TileMap[Any], on_remove: Callable[["Mark"], None]) -> None:
        self.map: Final = map
        self.all: Final[dict[Mark, int]] = {}
        """Each mark, with its number among its owner's."""
        self.placed: Final[ByCell[CellMark]] = ByCell()
        self.soft_areas: Final[dict[Mark, Rect]] = {}
        self.on_remove: Final = on_remove
        self._counts: Final = WeakKeyDictionary[Owner, list[int]]()

    def add(self, mark: "Mark", number: int | None) -> None:
        """Number a mark. Those from play count downwards, apart from those of the next start."""
        group = self._counts.setdefault(mark.owner, [0, -1])
        if number is None:
            number = group[mark.owner.is_mod and not mark.owner.starter]
        self.all[mark] = number
        group[:] = max(group[0], number + 1), min(group[1], number - 1)

    def identify(self, mark: "Mark") -> tuple[str, int]:
        """Return the owner's id and the number with which `find` finds a mark."""
        numbered = self._numbered(mark.__noun__, mark.holder)
        return mark.holder, next(number for number, each in numbered.items() if each is mark)

    def find(self, noun: str, owner: str, number: int) -> "Mark | None":
        return self._numbered(noun, owner).get(number)

    def _numbered(self, noun: str, owner: str) -> "dict[int, Mark]":
        """Number an owner's marks. The game's go by position, which is how they are restored."""
        marks = [each for each in self.all if each.__noun__ == noun and each.holder == owner]
        return {self.all[m] if m.owner.is_mod else index: m for index, m in enumerate(marks)}

    def shift(self, dx: int, dy: int) -> None:
        """Move every mark, and remove those that are then off the map."""
        for mark in list(self.all):
            if not self.map.contains(mark.x + dx, mark.y + dy):
                mark.remove()
            elif dx or dy:
                mark.change(x=mark.x + dx, y=mark.y + dy)


def _setting(name: str, kind: type, doc: str, check: Callable[[Any], Any] | None = None) -> Any:
    """Return an exposed property for one of a mark's settings. Without `check` it is read-only."""

    def get(mark: "Mark") -> Any:
        return mark.settings[name]

    def set(mark: "Mark", value: Any) -> None:
        mark.change(**{name: check and check(value)})

    get.__annotations__["return"] = kind
    return expose(property(get, set if check else None, doc=doc))


class Mark(Registration, ABC):
    """A dynamic obstacle that has no body: a stall, an effect or a zone."""

    __noun__: ClassVar[str]

    x: int = _setting("x", int, "The column, from 0 at the left.")
    y: int = _setting("y", int, "The row, from 0 at the top.")

    def __init__(
        self, marks: MapMarks, added_by: str = "", number: int | None = None, **settings: Any
    ) -> None:
        super().__init__()
        self.marks: Final = marks
        self.added_by: Final = added_by
        """The mod whose start-up made it. The game then owns it, so that it outlives a reload."""
        self.in_play = True
        self.settings: Final = settings
        """Its whole saved state."""
        self.ended_with_mod = False
        """Whether its mod's unload has removed it, so that a stored reference brings it back."""
        marks.map.check_present()
        self.hold()
        marks.add(self, getattr(self, "number", number))  # One that undo brings back has its own.
        self.number: Final = marks.all[self]
        self._enter()

    @expose
    def set_pos(self, x: int, y: int) -> None:
        """Put it on another cell."""
        x, y = self.marks.map.checked_cell(x, y)
        self.change(x=x, y=y)

    @expose
    def remove(self) -> None:
        """Remove it from the map. Calling this again does nothing."""
        self.cancel()
        self.ended_with_mod = False

    def change(self, **settings: Any) -> None:
        if self.active:
            in_play = self.in_play
            self.set_in_play(False)
            self.settings.update(settings)
            self.set_in_play(in_play)
            self.amend(**self.settings)

    @property
    def exists(self) -> bool:
        return self.active

    @property
    def holder(self) -> str:
        """The name of the group of marks in which it is numbered."""
        return f"{self.added_by}:startup" if self.added_by else self.owner.id

    def set_in_play(self, in_play: bool) -> None:
        if in_play != self.in_play:
            self.in_play = in_play
            (self._enter if in_play else self._leave)()

    def withdraw(self) -> None:
        self.remove()

    def release(self) -> None:
        self.set_in_play(False)
        self.ended_with_mod = self.owner.is_stopping
        del self.marks.all[self]
        self.marks.on_remove(self)

    @abstractmethod
    def _enter(self) -> None: ...

    @abstractmethod
    def _leave(self) -> None: ...


class CellMark(Mark):
    """A mark on a single cell."""

    def _enter(self) -> None:
        self.marks.placed.add((self.x, self.y), self)

    def _leave(self) -> None:
        self.marks.placed.discard((self.x, self.y), self)


class Stall(CellMark):
    """A stall. An open one blocks its cell, but three or more turn the cell soft."""

    __noun__ = "stall"

    open: bool = _setting(
        "open", bool, "Whether it is open. A closed one is not an obstacle.", bool
    )


class Effect(CellMark):
    """Something on a cell that blocks it or adds to its cost, such as a fire wall or a puddle."""

    __noun__ = "effect"

    blocking: bool = _setting("blocking", bool, "Whether it blocks its cell.", bool)
    cost: float = _setting("cost", float, "The steps that it adds to its cell.", checked_extra)


class Zone(Mark):
    """A rectangle whose top left cell is (x, y)."""

    __noun__ = "zone"

    soft: bool = _setting("soft", bool, "Whether every dynamic obstacle in it is soft.", bool)
    width: int = _setting("width", int, "The width in cells.")
    height: int = _setting("height", int, "The height in cells.")

    @expose
    def resize(self, width: int, height: int) -> None:
        """Change its size. It may extend past the map's edge."""
        height, width = Rect.checked(self.x, self.y, width, height).shape
        self.change(width=width, height=height)

    def _enter(self) -> None:
        if self.soft:
            self.marks.soft_areas[self] = Rect.checked(self.x, self.y, self.width, self.height)
        self.marks.placed.mark_all_changed()

    def _leave(self) -> None:
        self.marks.soft_areas.pop(self, None)
        self.marks.placed.mark_all_changed()
