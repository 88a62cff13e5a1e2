"""What a handler is given: word that it was cancelled, and the player's requests to skip it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from modhost.core.dispatch.callbacks import Callback, CallbackList, optional_argument
from modhost.core.expose import Exposed, expose
from modhost.core.owner import Registration
from modhost.core.text import printable, shorten

_LONGEST_MESSAGE: Final = 500


class _Listeners(CallbackList):
    """Emptied when its action is over: a Lua listener that holds `ctx` is never collected."""

    closed = False

    def listen(self, fn: Callable[..., object]) -> Callback:
        callback = Callback(fn, self.name, returns=False, adapt=optional_argument)
        if not self.closed:
            callback.hold()
            self.insert(callback)
        return callback

    def close(self) -> None:
        self.closed = True
        self.clear()


class AbortSignal:
    __noun__ = "abort signal"

    def __init__(self) -> None:
        self._aborted = False
        self._listeners = _Listeners("on_abort")

    @property
    @expose
    def aborted(self) -> bool:
        """Whether the game has gone on without this run. It must then change nothing more."""
        return self._aborted

    @expose
    def on_abort(self, fn: Callable[[], object]) -> Registration:
        """Calls `fn` when the run is cancelled, or now if it was."""
        callback = self._listeners.listen(fn)
        if self._aborted:
            callback()
        return callback

    def abort(self) -> None:
        self._aborted = True
        self._listeners.fire()

    def close(self) -> None:
        self._listeners.close()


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
        self._listeners = _Listeners("on_request")
        self._told: dict[Callback, SkipRequest] = {}
        self._refusals: dict[_Refusal, None] = {}

    @property
    @expose
    def fast_forwarding(self) -> bool:
        """Whether the script is fast-forwarding, so that a handler can go straight to its end."""
        return self._is_fast_forwarding()

    @expose
    def on_request(self, fn: Callable[..., object]) -> Registration:
        """Calls `fn(request)` for the first request, and once more for the first forced one."""
        callback = self._listeners.listen(fn)
        self._tell(callback)
        return callback

    @expose
    def refuse(self, message: str = "") -> Callable[[], None]:
        """Holds off skips and fast-forwards, until the function that this returns is called."""
        refusal = _Refusal(self._refusals, printable(shorten(message, _LONGEST_MESSAGE)))
        self._on_refusal()
        return lambda: refusal.cancel()

    @property
    def refusal(self) -> _Refusal | None:
        """The newest that stands."""
        return next(reversed(self._refusals), None)

    def request(self, *, forced: bool) -> None:
        if self.refusal is None and not self._listeners.closed:
            if self._request is None or forced:
                self._request = SkipRequest(forced)
            for listener in self._listeners:
                self._tell(listener)

    def close(self) -> None:
        self._request = None
        self._listeners.close()
        self._told.clear()
        for refusal in list(self._refusals):
            refusal.cancel()

    def _tell(self, listener: Callback) -> None:
        request = self._request
        if request is not None and self.refusal is None and self._told.get(listener) != request:
            self._told[listener] = request
            listener(request)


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

    def close(self) -> None:
        self.signal.close()
        self.skip.close()
