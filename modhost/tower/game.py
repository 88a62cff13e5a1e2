"""The `Tower` class: its floors and its commands."""

from __future__ import annotations

from collections.abc import Awaitable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Final

from modhost import CallbackList, Exposed, Future, GameContext, ModError, checked_key, did_you_mean
from modhost.tower import content, custom_map, patrol, rules, shop, story, text_view, walking
from modhost.tower.hud import ARROWS, CellClicked, Hud, KeyPressed
from modhost.tower.window import require_pygame
from modhost.tower.words import Words
from modhost.world import EntityDead, GameMap, ItemPickedUp, World

if TYPE_CHECKING:
    from modhost.tower.window.window import Window

_FLOORS: Final = Path(__file__).with_name("floors")
_STARTING_HP: Final = 400
_STEP_SECONDS: Final = 0.1
_MAX_STEPS: Final = 99


class Tower(World):
    """The sample game. All of its state is in the world and its services."""

    api_version = "1.0"

    hud: Final[Exposed[Hud]]
    """The side panel and the key bindings."""

    def __init__(self) -> None:
        super().__init__()
        self.hud = Hud()
        self._quick_save_name = "quicksave"
        self.words: Final = Words(self)
        self.on_sound: Final = CallbackList("on_sound")
        content.define(self, self.words)
        self._rules = rules.Rules(self, self.words, self.on_sound)
        self.maps.each(partial(walking.avoid_stairs, self))
        for file in sorted(_FLOORS.glob("*.tmx")):
            self._set_up_floor(self.load_map(file))
        self.hero.hp = _STARTING_HP
        self.hero.mover.step_time = _STEP_SECONDS

    def attach(self, context: GameContext) -> None:
        super().attach(context)
        context.events.on(ItemPickedUp, self._rules.announce_pickup)
        context.events.on(EntityDead, self._rules.announce_death)
        self.words.use(context.translations)
        shop.define(self, context, self.words)
        story.define(self, context, self.words)
        context.commands.add("look", self._look, "draw the floor")
        for direction in ARROWS:
            context.commands.add(direction, partial(self._walk, direction), f"walk {direction}")
        context.commands.add("goto", self._goto, "walk to a cell, or up to what is on it")
        context.commands.add("press", self._press, "press a key, as in the window")
        context.commands.add("click", self._click, "click on a cell, as in the window")
        context.commands.add(
            "use", self._use, "use an item that you carry", rest=True, fallback=True
        )
        self._context, clock = context, context.clock
        self.hud.events, self.hud.ui = context.client_events, context.ui
        context.every(patrol.STEP_SECONDS, partial(patrol.step, self, clock))
        context.ui.on_refresh(self.hud.refresh)
        context.on_reset.add(partial(self.deserialize, self.serialize()))
        context.commands.add(
            "new", self._new, "start a new game", fallback=True
        ).is_gameplay = False

    def named_parts(self) -> dict[str, object]:
        return {**super().named_parts(), "hud": self.hud}

    def open_window(self) -> Window:
        require_pygame()
        from modhost.tower.window.window import Window

        return Window(self, self.hud, self.words, self.on_sound, self._quick_save_name)

    def start_on(self, file: Path) -> None:
        """Start the game on any orthogonal Tiled map."""
        self._quick_save_name = f"quicksave-{custom_map.enter(self, file).id}"

    def asset_paths(self) -> list[str]:
        """Return the pictures and sounds that a mod can override."""
        folder = Path(__file__).parent
        files = (*folder.rglob("*.png"), *folder.rglob("*.wav"))
        return sorted(file.relative_to(folder).as_posix() for file in files)

    def view(self) -> list[tuple[str, str]]:
        """Return the hero's floor as pieces of (colour, text)."""
        return list(text_view.draw(self, self.words))

    def _set_up_floor(self, floor: GameMap) -> None:
        floor.set_background(floor.properties["background"])
        for place in floor.objects:
            if place.name == "start":
                self.hero.set_floor(floor, place.x, place.y)
            elif place.class_ == "stall":
                floor.obstacles.add_stall(place.x, place.y)
            elif place.class_ == "zone":
                floor.obstacles.add_zone(place.x, place.y, place.width, place.height)

    async def _new(self) -> str:
        await self._context.new_game()
        return self.words("new-game")

    def _look(self) -> str:
        return "".join(text for _, text in self.view())

    async def _walk(self, direction: str, steps: str = "1") -> None:
        if steps not in map(str, range(1, _MAX_STEPS + 1)):
            raise ModError(
                f"usage: {direction} [STEPS], from 1 to {_MAX_STEPS}, such as: {direction} 3"
            )
        self._prepare_to_walk()
        await self._walk_until_dialogue(self.hero.mover.move([direction] * int(steps)))

    async def _goto(self, x: str, y: str) -> None:
        cell = _cell("goto", x, y)
        self._prepare_to_walk()
        await self._walk_until_dialogue(walking.go(self, self.words, *cell))

    async def _press(self, key: str) -> object:
        key = checked_key(key)
        if self.hud.allows(KeyPressed(key=key)):
            if key in self._context.ui.bindings:
                return await self._context.ui.press(key)
            if key in ARROWS:
                await self._walk(key)
        return None

    async def _use(self, item: str) -> str | None:
        words, carried = self.words, self.hero.inventory.to_dict()
        spellings = (lambda name: name.rpartition(":")[2], words.item, str)
        names = {spell(name).casefold(): name for spell in spellings for name in carried}
        if (name := names.get(item.casefold())) is None:
            return words("use-not-carried", item=item[:100]) + did_you_mean(item, names)
        self._prepare_to_walk()
        found = self.items.find(name)
        is_used = found and found.on_use and await self.hero.inventory.use(found)
        return None if is_used else words("use-refused", item=words.item(name))

    async def _click(self, x: str, y: str) -> None:
        column, row = _cell("click", x, y)
        if self.hud.allows(CellClicked(x=column, y=row)):
            await self._goto(x, y)

    def _prepare_to_walk(self) -> None:
        if not self.hero.alive:
            raise ModError(self.words("fallen"))
        self._context.scripts.leave_conversation()

    async def _walk_until_dialogue(self, walk: Awaitable[object]) -> None:
        """Wait until the walk ends or a script shows a line, which its trigger may wait for."""
        finished: Future[None] = Future(self.clock)
        listener = self._context.scripts.on_line.add(lambda _: finished.finish(None))
        move = self._context.clock.start(walk)
        move.then(lambda: finished.finish(None))
        try:
            await finished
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
