"""Beginning and ending a game while the host goes on."""

from collections.abc import Callable
from typing import Final

from modhost.core.ownership.owner import GAME, acting_as
from modhost.host.lifecycle.reconciler import Reconciler
from modhost.host.persistence.saved_calls import NO_CALLS
from modhost.host.state import HostState


class Games:
    """Takes a host from its title screen into a game, and back."""

    def __init__(self, host: HostState, reconciler: Reconciler) -> None:
        self._host, self._reconciler = host, reconciler
        self.has_title: Final = not host.in_game
        self._first_seed: Final = host.mods.seed

    async def new(self, setup: Callable[[], object] | None, seed: int | None) -> None:
        host = self._host
        host.in_game = False
        host.scripts.stop_all()
        await self._reconciler.stop_all()
        try:
            host.snapshots.reset(self._first_seed if seed is None else seed)
            with acting_as(GAME):
                host.on_reset.fire()
            # Where nothing builds a world, mods start as they did when the host was entered.
            host.in_game = not (self.has_title or setup or host.on_setup)
        finally:
            self._reconciler.forget_failures(all_of_them=True)
            await self._reconciler.reconcile()
        if not host.in_game:
            with acting_as(GAME):
                host.on_setup.fire()
                if setup is not None:
                    setup()
            host.in_game = True
            await self._reconciler.begin_game()

    async def end(self) -> None:
        host = self._host
        if host.in_game:
            host.in_game = False
            host.scripts.stop_all()
            for record in reversed(list(host.mods.values())):
                if record.instance is not None:
                    await record.instance.end_game()
            for record in host.mods.known.values():
                record.mod_state.calls = NO_CALLS  # Those of the mods that are not running.
