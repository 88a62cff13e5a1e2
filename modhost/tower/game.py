"""The tower as a host sees it: its floors and its commands."""

from __future__ import annotations

from collections.abc import Awaitable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal

from modhost import Exposed, Future, GameContext, ModError
from modhost.tower import content, rules, shop, story, text_view, walking
from modhost.tower import custom_map as visiting
from modhost.tower.hud import ARROWS, REFRESH_SECONDS, CellClicked, Hud, KeyPressed, checked_key
from modhost.tower.interval_timer import Metronome
from modhost.tower.patrol import Patrol
from modhost.tower.window import open_window
from modhost.world import EntityDead, GameMap, ItemPickedUp, World

if TYPE_CHECKING:
    from modhost.tower.window.window import Window

_FLOORS: Final = Path(__file__).with_name("floors")
_STARTING_HP: Final = 400
_STEP_SECONDS: Final = 0.1
_LONGEST_WALK: Final = 99


class Tower(World):
    """Its state is the world's and its services', so it adds nothing to `serialize`."""

    hud: Final[Exposed[Hud]]
    """The side panel and the key bindings."""

    def __init__(self) -> None:
        super().__init__()
        self.hud = Hud()
        self.visited: str | None = None
        """The id of the map that `start_on` loaded."""
        content.define(self)
        rules.bind(self)
        self._metronomes: list[Metronome] = []
        self.maps.each(partial(walking.steer_clear_of_stairs, self))
        for file in sorted(_FLOORS.glob("*.tmx")):
            self._furnish(self.load_map(file))
        self.hero.hp = _STARTING_HP
        self.hero.mover.step_time = _STEP_SECONDS

    def attach(self, context: GameContext) -> None:
        super().attach(context)
        context.events.on(ItemPickedUp, partial(rules.tell_pickup, self))
        context.events.on(EntityDead, partial(rules.tell_death, self))
        shop.open_shop(self, context)
        story.tell(self, context)
        context.commands.add("look", self._look, "draw the floor")
        for direction in ARROWS:
            context.commands.add(direction, partial(self._walk, direction), f"walk {direction}")
        context.commands.add("goto", self._goto, "walk to a cell, or up to what is on it")
        context.commands.add("press", self._press, "press a key, as in the window")
        context.commands.add("click", self._click, "click on a cell, as in the window")
        self._context = context
        self.hud.events = context.client_events
        self._metronomes = [
            Patrol(self, context.clock).metronome,
            Metronome(context.clock, REFRESH_SECONDS, self.hud.refresh),
        ]

    def deserialize(self, data: Any) -> None:
        super().deserialize(data)
        for metronome in self._metronomes:
            metronome.keep_time()

    @property
    def outcome(self) -> Literal["won", "lost"] | None:
        if not self.hero.alive:
            return "lost"
        return "won" if self.hero.inventory.count("crown") else None

    def open_window(self) -> Window:
        return open_window(self)

    def start_on(self, file: Path) -> None:
        """Begins the game on any orthogonal Tiled map."""
        self.visited = visiting.visit(self, file).id

    def view(self) -> list[tuple[str, str]]:
        """The hero's floor, as pieces of (colour, text)."""
        return list(text_view.draw(self))

    def _furnish(self, floor: GameMap) -> None:
        floor.set_background(floor.properties["background"])
        for place in floor.objects:
            if place.name == "start":
                self.hero.set_floor(floor, place.x, place.y)
            elif place.class_ == "stall":
                floor.obstacles.add_stall(place.x, place.y)
            elif place.class_ == "zone":
                floor.obstacles.add_zone(place.x, place.y, place.width, place.height)

    def _look(self) -> str:
        return "".join(text for _, text in self.view())

    async def _walk(self, direction: str, steps: str = "1") -> None:
        if steps not in map(str, range(1, _LONGEST_WALK + 1)):
            raise ModError(
                f"usage: {direction} [STEPS], from 1 to {_LONGEST_WALK}, such as: {direction} 3"
            )
        self._set_out()
        await self._until_spoken_to(self.hero.mover.move([direction] * int(steps)))

    async def _goto(self, x: str, y: str) -> None:
        cell = _cell("goto", x, y)
        self._set_out()
        await self._until_spoken_to(walking.go(self, *cell))

    async def _press(self, key: str) -> object:
        key = checked_key(key)
        if self.hud.allows(KeyPressed(key=key)):
            if binding := self.hud.bindings.get(key):
                return await binding.run()
            if key in ARROWS:
                await self._walk(key)
        return None

    async def _click(self, x: str, y: str) -> None:
        column, row = _cell("click", x, y)
        if self.hud.allows(CellClicked(x=column, y=row)):
            await self._goto(x, y)

    def _set_out(self) -> None:
        if not self.hero.alive:
            raise ModError("you have fallen, and can walk no further.")
        self._context.scripts.leave_conversation()

    async def _until_spoken_to(self, walk: Awaitable[object]) -> None:
        """A line needs the player, even if the trigger that showed it is waiting for the script."""
        over: Future[None] = Future(self.clock)
        listener = self._context.scripts.on_line.add(lambda _: over.finish(None))
        move = self._context.clock.start(walk)
        move.then(lambda: over.finish(None))
        try:
            await over
            if move.done:
                move.result()
        finally:
            listener.cancel()
            move.cancel()


def _cell(command: str, x: str, y: str) -> tuple[int, int]:
    numbers = [word.strip("(,)") for word in (x, y)]
    if not all(word.isdecimal() and len(word) < 10 for word in numbers):
        raise ModError(f"usage: {command} X Y, such as: {command} 6 7")
    return int(numbers[0]), int(numbers[1])
