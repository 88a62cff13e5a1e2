"""Turning arrow keys and clicks into walking commands."""

from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Final

from modhost import Host, ModError, Task
from modhost.tower import walking
from modhost.tower.window.screen import Screen
from modhost.world import World

_TICKS_BEFORE_REPEAT: Final = 11
_STEPS_AHEAD: Final = 3


class WalkController:
    """The hero's input. A held key repeats until the hero meets a wall, door, fight or stairs."""

    def __init__(self, host: Host[World], screen: Screen, show: Callable[[str], None]) -> None:
        self.waiting: Final[deque[Callable[[], Awaitable[None]]]] = deque()
        """The commands to run, one after the other."""
        self._task: Task[None] | None = None
        self._host, self._hud, self._hints, self._show = host, screen.hud, screen.hints, show
        self._held: list[str] = []
        self._held_for = 0
        self._is_travelling = self._is_stopping = False

    def press(self, direction: str) -> None:
        if self._is_travelling:
            self.stop()
        self.release(direction)
        self._held.append(direction)
        self._held_for = 0
        if len(self.waiting) < _STEPS_AHEAD:
            self.waiting.append(partial(self._step, direction))

    def release(self, direction: str) -> None:
        if direction in self._held:
            self._held.remove(direction)

    def release_all(self) -> None:
        self._held.clear()

    def stop(self) -> None:
        """Drop the waiting commands, and cancel the running one."""
        self.release_all()
        self.waiting.clear()
        self._is_stopping = True

    def click(self, cell: tuple[int, int]) -> None:
        self.stop()
        self.waiting.append(partial(self._travel, *cell))

    async def advance(self) -> None:
        """Start or cancel commands. Each settles before the next tick, as it does in a replay."""
        self._held_for += 1
        is_repeating = self._held and self._held_for > _TICKS_BEFORE_REPEAT
        if is_repeating and not (self.waiting or self._is_running):
            self.waiting.append(partial(self._step, self._held[-1]))
        if self._is_stopping and self._task is not None:
            self._task.cancel()
            await self._host.clock.run_pending()
        self._is_stopping = False
        while self.waiting and not self._is_running:
            self._task = self._host.start(self.waiting.popleft())
            await self._host.clock.run_pending()

    @property
    def _is_running(self) -> bool:
        return self._task is not None and not self._task.done

    async def _step(self, direction: str) -> None:
        hud, hero = self._hud, self._host.game.hero
        is_bound = hud.has_listener("key") or direction in self._host.ui.bindings
        before = hero.place
        self._show(await self._host.command(f"press {direction}" if is_bound else direction))
        if hero.place == before or hero.map is not before[0]:
            self.release(direction)

    async def _travel(self, x: int, y: int) -> None:
        try:
            path = walking.plan(self._host.game, x, y)
        except ModError:  # The command reaches the same limit, and reports it.
            path = None
        self._hints.path = [*dict.fromkeys([*path.cells, (x, y)])] if path else []
        self._is_travelling = True
        try:
            verb = "click" if self._hud.has_listener("click") else "goto"
            reply = await self._host.command(f"{verb} {x} {y}")
        finally:
            self._hints.path, self._is_travelling = [], False
        if reply and path is None:
            self._hints.show_no_way((x, y))
        else:
            self._show(reply)
