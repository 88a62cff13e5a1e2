"""The scripts that triggers start."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from modhost import GAME, ModError, Script, acting_as, current_owner
from modhost.world.entities.hero import Hero


class DeferredScripts:
    """Starts scripts once the hero's action is over. Nothing waits for them.

    Undo can return to a script's first line, so no step or fight may be half done by then.
    """

    def __init__(self, hero: Hero) -> None:
        self._hero, self._world = hero, hero.world
        self._actions = 0
        self._due: dict[Script, int] = {}
        """Each script to start, with the value of `world.restores` when it was triggered."""

    def starter(self, script: Script | str) -> Callable[[], None]:
        """Return a function to bind. It finds the script by name, so it survives a reload."""
        owner = current_owner()
        where = owner.faults.calling_line()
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
    def during_action(self) -> Iterator[None]:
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
                self._hero.mover.stop()
                with acting_as(GAME):
                    script.play()
