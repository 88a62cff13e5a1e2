"""A callback list that mods in either language can add to."""

from collections.abc import Callable
from typing import Any

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.exposure.expose import expose
from modhost.core.ownership.owner import Registration


class Subscribers(CallbackList):
    """The functions to call when something changes. Add one with `on_change(fn)` or `.add(fn)`."""

    __noun__ = "list of subscribers"

    @expose
    def __call__(
        self, holder_or_fn: Any, fn: Callable[[str], object] | None = None
    ) -> Registration:
        """Add a function, until its mod unloads or the result is cancelled."""
        return self.add(fn or holder_or_fn)  # Lua's colon passes the holder first.
