"""Turns arrow keys and clicks into the commands that walk."""

from collections.abc import Callable
from functools import partial
from typing import Final

from modhost import Host, ModError
from modhost.tower import walking
from modhost.tower.game import Tower
from modhost.tower.window.command_queue import Errands
from modhost.tower.window.floor_overlay import Advice

_TICKS_BEFORE_REPEAT: Final = 11
_STEPS_AHEAD: Final = 3


class Steering:
    """A held key walks on until it meets a wall, a door, a fight or stairs."""

    def __init__(self, host: Host[Tower], advice: Advice, tell: Callable[[str], None]) -> None:
        self.errands: Final = Errands(host)
        self._host, self._advice, self._tell = host, advice, tell
        self._held: list[str] = []
        self._held_for = 0
        self._is_travelling = False

    def press(self, direction: str) -> None:
        if self._is_travelling:
            self.stop()
        self.release(direction)
        self._held.append(direction)
        self._held_for = 0
        if len(self.errands.waiting) < _STEPS_AHEAD:
            self.errands.add(partial(self._step, direction))

    def release(self, direction: str) -> None:
        if direction in self._held:
            self._held.remove(direction)

    def release_all(self) -> None:
        self._held.clear()

    def stop(self) -> None:
        self.release_all()
        self.errands.stop()

    def click(self, cell: tuple[int, int]) -> None:
        self.stop()
        self.errands.add(partial(self._travel, *cell))

    async def advance(self) -> None:
        self._held_for += 1
        if self._held and self._held_for > _TICKS_BEFORE_REPEAT and not self.errands.busy:
            self.errands.add(partial(self._step, self._held[-1]))
        await self.errands.advance()

    async def _step(self, direction: str) -> None:
        hud, hero = self._host.game.hud, self._host.game.hero
        is_heard, before = hud.is_heard("key") or direction in hud.bindings, hero.place
        self._tell(await self._host.command(f"press {direction}" if is_heard else direction))
        if hero.place == before or hero.map is not before[0]:
            self.release(direction)

    async def _travel(self, x: int, y: int) -> None:
        tower = self._host.game
        try:
            path = walking.plan(tower, x, y)
        except ModError:  # The command meets the same limit, and tells of it.
            path = None
        self._advice.path = [*dict.fromkeys([*path.cells, (x, y)])] if path else []
        self._is_travelling = True
        try:
            verb = "click" if tower.hud.is_heard("click") else "goto"
            reply = await self._host.command(f"{verb} {x} {y}")
        finally:
            self._advice.path, self._is_travelling = [], False
        if reply and path is None:
            self._advice.show_no_way((x, y))
        else:
            self._tell(reply)
