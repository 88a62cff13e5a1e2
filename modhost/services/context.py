"""What a handler is given: word that it was cancelled, and the player's requests to skip it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from modhost.core.callbacks import Callback, CallbackList, forgiving
from modhost.core.expose import Exposed, expose
from modhost.core.owner import Registration
from modhost.core.text import printable, shorten

_LONGEST_MESSAGE: Final = 500


def _listen(listeners: CallbackList, fn: Callable[..., object]) -> Callback:
    callback = Callback(fn, listeners.name, returns=False, adapt=forgiving)
    callback.hold()
    listeners.insert(callback)
    return callback


class AbortSignal:
    __noun__ = "abort signal"

    def __init__(self) -> None:
        self._aborted = False
        self._listeners = CallbackList("on_abort")

    @property
    @expose
    def aborted(self) -> bool:
        """Whether the game has gone on without this run. It must then change nothing more."""
        return self._aborted

    @expose
    def on_abort(self, fn: Callable[[], object]) -> Registration:
        """Calls `fn` when the run is cancelled, or now if it was."""
        callback = _listen(self._listeners, fn)
        if self._aborted:
            self.abort()
        return callback

    def abort(self) -> None:
        self._aborted = True
        listeners, self._listeners = self._listeners, CallbackList("on_abort")
        listeners.fire()
        listeners.clear()


@expose
@dataclass(frozen=True)
class SkipRequest:
    forced: bool
    """Whether the skip key is held, or the script is fast-forwarding."""


class Skip:
    """A skip is only a request. The handler may finish at once, ignore it, or refuse."""

    def __init__(
        self, is_fast_forwarding: Callable[[], bool], on_refusal: Callable[[], None]
    ) -> None:
        self._is_fast_forwarding = is_fast_forwarding
        self._on_refusal = on_refusal
        self._request: SkipRequest | None = None
        self._listeners = CallbackList("on_request")
        self._refusals: dict[_Refusal, None] = {}

    @property
    @expose
    def fast_forwarding(self) -> bool:
        """Whether the script is fast-forwarding, so that a handler can go straight to its end."""
        return self._is_fast_forwarding()

    @expose
    def on_request(self, fn: Callable[..., object]) -> Registration:
        """Calls `fn(request)` for the first request, and once more for the first forced one."""
        callback = _listen(self._listeners, fn)
        if self._request is not None:
            callback(self._request)
        return callback

    @expose
    def refuse(self, message: str = "") -> Callable[[], None]:
        """Stops a fast-forward here, until the function that this returns is called."""
        refusal = _Refusal(self._refusals, printable(shorten(message, _LONGEST_MESSAGE)))
        self._on_refusal()
        return lambda: refusal.cancel()

    @property
    def refusal(self) -> _Refusal | None:
        """The newest that stands."""
        return next(reversed(self._refusals), None)

    def request(self, *, forced: bool) -> None:
        if self._request is None or (forced and not self._request.forced):
            self._request = SkipRequest(forced)
            self._listeners.fire(self._request)


class _Refusal(Registration):
    def __init__(self, standing: dict[_Refusal, None], message: str) -> None:
        super().__init__()
        self.message: Final = message
        self._standing = standing
        self.hold()
        standing[self] = None

    def release(self) -> None:
        del self._standing[self]


class ActionContext:
    """`ctx`, for one run of one action."""

    __noun__ = "ctx"

    signal: Final[Exposed[AbortSignal]]
    skip: Final[Exposed[Skip]]

    def __init__(self, skip: Skip, finish: Callable[[], None]) -> None:
        self.signal = AbortSignal()
        self.skip = skip
        self._finish = finish

    @expose
    def finish(self) -> None:
        """Ends the action now, as done: the script goes on, and the handler's wait is cancelled."""
        self._finish()
