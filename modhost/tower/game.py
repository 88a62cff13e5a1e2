"""The tower as a host sees it: its floors and its commands."""

from collections.abc import Awaitable
from functools import partial
from pathlib import Path
from typing import Any, Final

from modhost import Future, GameContext, ModError
from modhost.tower import content, rules, shop, story, text_view, walking
from modhost.tower.dialogue import Dialogue
from modhost.tower.patrol import Patrol
from modhost.world import GameMap, ItemPickedUp, World

_FLOORS: Final = Path(__file__).with_name("floors")
_STARTING_HP: Final = 400
_STEP_SECONDS: Final = 0.1
_LONGEST_WALK: Final = 99


class Tower(World):
    """Its state is the world's and its services', so it adds nothing to `serialize`."""

    def __init__(self) -> None:
        super().__init__()
        content.define(self)
        rules.bind(self)
        self._patrol: Patrol | None = None
        self.maps.each(partial(walking.steer_clear_of_stairs, self))
        for file in sorted(_FLOORS.glob("*.tmx")):
            self._furnish(self.load_map(file))
        self.hero.hp = _STARTING_HP
        self.hero.mover.step_time = _STEP_SECONDS

    def attach(self, context: GameContext) -> None:
        super().attach(context)
        context.events.on(ItemPickedUp, partial(rules.tell_pickup, self))
        shop.open_shop(self, context)
        story.tell(self, context)
        context.commands.add("look", self._look, "draw the floor")
        for direction in ("up", "down", "left", "right"):
            context.commands.add(direction, partial(self._walk, direction), f"walk {direction}")
        context.commands.add("goto", self._goto, "walk to a cell, or up to what is on it")
        self._context = context
        self._patrol = Patrol(self, context.clock)
        self._dialogue = Dialogue(context)

    def deserialize(self, data: Any) -> None:
        super().deserialize(data)
        if self._patrol is not None:
            self._patrol.keep_time()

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
        numbers = [word.strip("(,)") for word in (x, y)]
        if not all(word.isdecimal() and len(word) < 10 for word in numbers):
            raise ModError("usage: goto X Y, such as: goto 6 7")
        self._set_out()
        await self._until_spoken_to(walking.go(self, int(numbers[0]), int(numbers[1])))

    def _set_out(self) -> None:
        if not self.hero.alive:
            raise ModError("you have fallen, and can walk no further.")
        self._dialogue.walk_away()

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
