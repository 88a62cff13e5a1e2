"""Starts the scripts that triggers set off."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from modhost import GAME, ModError, Script, acting_as, current_owner

if TYPE_CHECKING:
    from modhost.world.world import World


class DeferredScripts:
    """A script starts when the hero's action is over, and nothing waits for it.

    Its first line is a place that undo returns to, so no half of a step or a fight may be left
    outside of it.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._actions = 0
        self._due: dict[Script, int] = {}
        """Each with the world's count of restores when it was set off."""

    def starter(self, script: Script | str) -> Callable[[], None]:
        """A function to bind. It goes by name, so it follows the reloads of the script's mod."""
        owner = current_owner()
        where = owner.calling_line()
        name, asker = (script, owner) if isinstance(script, str) else (script.name, GAME)

        def start() -> None:
            if (scripts := self._world.scripts) is None:
                raise ModError(f"the script '{name}' cannot play in a world with no host.")
            try:
                with acting_as(asker):
                    found = scripts.find(name)
            except ModError as error:
                raise ModError(str(error), where=where) from None
            self._due[found] = self._world.restores
            self._start_due()

        return start

    @contextmanager
    def action(self) -> Iterator[None]:
        self._actions += 1
        try:
            yield
        finally:
            self._actions -= 1
        self._start_due()

    def _start_due(self) -> None:
        while self._due and not self._actions:
            script = next(iter(self._due))
            if self._due.pop(script) == self._world.restores and script.active:
                self._world.hero.mover.stop()
                with acting_as(GAME):
                    script.play()
