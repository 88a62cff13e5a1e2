"""The tower as a host sees it: its floors and its commands."""

from functools import partial
from pathlib import Path
from typing import Final

from modhost import Future, GameContext, ModError
from modhost.tower import content, rules, shop, text_view
from modhost.tower.dialogue import Dialogue
from modhost.world import ItemPickedUp, World

_FLOORS: Final = Path(__file__).with_name("floors")
_STARTING_HP: Final = 400
_STEP_SECONDS: Final = 0.1
_LONGEST_WALK: Final = 99


class Tower(World):
    """Its state is the world's and its services', so it needs no `serialize` of its own."""

    def __init__(self) -> None:
        super().__init__()
        content.define(self)
        rules.bind(self)
        for file in sorted(_FLOORS.glob("*.tmx")):
            floor = self.load_map(file)
            floor.set_background("floor")
            for place in floor.objects:
                if place.name == "start":
                    self.hero.set_floor(floor, place.x, place.y)
        self.hero.hp = _STARTING_HP
        self.hero.mover.step_time = _STEP_SECONDS

    def attach(self, context: GameContext) -> None:
        super().attach(context)
        context.events.on(ItemPickedUp, partial(rules.tell_pickup, self))
        shop.open_shop(self, context)
        context.commands.add("look", self._look, "draw the floor")
        for direction in ("up", "down", "left", "right"):
            context.commands.add(direction, partial(self._walk, direction), f"walk {direction}")
        self._context = context
        self._dialogue = Dialogue(context)

    def view(self) -> list[tuple[str, str]]:
        """The hero's floor, as pieces of (colour, text)."""
        return list(text_view.draw(self))

    def _look(self) -> str:
        return "".join(text for _, text in self.view())

    async def _walk(self, direction: str, steps: str = "1") -> None:
        if steps not in map(str, range(1, _LONGEST_WALK + 1)):
            raise ModError(
                f"usage: {direction} [STEPS], from 1 to {_LONGEST_WALK}, such as: {direction} 3"
            )
        if not self.hero.alive:
            raise ModError("you have fallen, and can walk no further.")
        self._dialogue.walk_away()
        await self._move_until_spoken_to([direction] * int(steps))

    async def _move_until_spoken_to(self, steps: list[str]) -> None:
        """A line needs the player, even if the trigger that showed it is waiting for the script."""
        over: Future[None] = Future(self.clock)
        listener = self._context.scripts.on_line.add(lambda _: over.finish(None))
        move = self._context.clock.start(self.hero.mover.move(steps))
        move.then(lambda: over.finish(None))
        try:
            await over
            if move.done:
                move.result()
        finally:
            listener.cancel()
            move.cancel()
