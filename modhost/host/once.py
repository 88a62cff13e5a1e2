"""`mod.once`: what a mod does one time in each game."""

from collections.abc import Callable
from typing import Final

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.ownership.calls import Scope
from modhost.core.ownership.owner import Owner
from modhost.host.context import GameContext
from modhost.host.persistence.mod_state import ModState

KEY_LENGTH: Final = FixedLimit(
    1_000, "characters in an export's name or a mod.once key", "Shorten it."
)


class Once:
    """One mod's calls of `mod.once`. `before` is called before any of their functions."""

    def __init__(
        self, host: GameContext, owner: Owner, state: ModState, before: Callable[[], None]
    ) -> None:
        self._host, self._owner, self._state, self._before = host, owner, state, before
        self._put_off: dict[str, Callback] = {}

    def call(self, key: str, fn: Callable[[], object]) -> bool:
        callback = Callback(fn, "mod.once", returns=False, owner=self._owner)
        if not isinstance(key, str):
            raise ModError("mod.once needs a string as its key.")
        KEY_LENGTH.check(len(key), "the key for mod.once is too long")
        if key in self._state.once_keys:
            return False
        count = len(self._state.once_keys) + len(self._put_off) + 1
        self._owner.limits.check("registrations", count, "too many keys for mod.once")
        if self._host.in_game:
            self._run(key, callback)
        else:
            self._put_off.setdefault(key, callback)
        return self._host.in_game

    def run_put_off(self) -> None:
        put_off, self._put_off = self._put_off, {}
        for key, callback in put_off.items():
            if key not in self._state.once_keys:
                self._run(key, callback)

    def clear(self) -> None:
        self._put_off.clear()

    def _run(self, key: str, callback: Callback) -> None:
        self._before()
        (done := self._state.once_keys)[key] = None
        scope = self._owner.calls.scope
        # It is play, but a start that fails takes back what libraries have registered for it.
        play = Scope("play", scope.owner, scope if self._owner.starter else None)
        try:
            with self._owner.calls.inside(play):
                callback.invoke()
        except BaseException:
            done.pop(key, None)
            raise
