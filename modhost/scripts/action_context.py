"""`ctx`: how a handler learns that it was cancelled, or that the player wants to skip it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from modhost.core.dispatch.callbacks import Callback, CallbackList, optional_argument
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.ownership.owner import Registration, current_owner
from modhost.core.text import printable, shorten

_LONGEST_MESSAGE: Final = 500


class _ActionListeners(CallbackList):
    """Listeners that end with their action, as Lua never collects one that refers to `ctx`."""

    closed = False

    def listen(self, fn: Callable[..., object]) -> Callback:
        if self.closed:
            return Callback(fn, self.name, returns=False, adapt=optional_argument)
        listener = self.add(fn, adapt=optional_argument)
        listener.mark_transient()
        return listener

    def close(self) -> None:
        self.closed = True
        self.clear()


class AbortSignal:
    """`ctx.signal`, which reports that the action was cancelled."""

    __noun__ = "abort signal"

    def __init__(self) -> None:
        self._aborted = False
        self._listeners = _ActionListeners("on_abort")

    @property
    @expose
    def aborted(self) -> bool:
        """Whether the action was cancelled. Its handler must then change nothing more."""
        return self._aborted

    @expose
    def on_abort(self, fn: Callable[[], object]) -> Registration:
        """Call `fn` when the action is cancelled, or now if it already was."""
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
    """A request to skip an action."""

    forced: bool
    """Whether the skip key is held, or the script is fast-forwarding."""


class SkipControl:
    """`ctx.skip`, which reports requests to skip. A handler may finish, ignore them or refuse."""

    def __init__(
        self, is_fast_forwarding: Callable[[], bool], on_refusal: Callable[[], None]
    ) -> None:
        self._is_fast_forwarding = is_fast_forwarding
        self._on_refusal = on_refusal
        self._request: SkipRequest | None = None
        self._listeners = _ActionListeners("on_request")
        self._delivered: dict[Callback, SkipRequest] = {}
        self.refusals: Final[dict[Registration, str]] = {}
        """The message of each refusal that has not been withdrawn."""

    @property
    @expose
    def fast_forwarding(self) -> bool:
        """Whether the script is fast-forwarding, so that a handler can go straight to its end."""
        return self._is_fast_forwarding()

    @expose
    def on_request(self, fn: Callable[..., object]) -> Registration:
        """Call `fn(request)` for the first request, and once more for the first forced one."""
        callback = self._listeners.listen(fn)
        self._deliver(callback)
        return callback

    @expose
    def refuse(self, message: str = "") -> Callable[[], None]:
        """Block skips and fast-forwards, until the function that this returns is called."""
        refusal: Registration = current_owner().defer(lambda: self.refusals.pop(refusal))
        self.refusals[refusal] = printable(shorten(message, _LONGEST_MESSAGE))
        if self._listeners.closed:
            refusal.cancel()
        self._on_refusal()
        return lambda: refusal.cancel()

    def request(self, *, forced: bool) -> None:
        if not (self.refusals or self._listeners.closed):
            if self._request is None or forced:
                self._request = SkipRequest(forced)
            for listener in self._listeners:
                self._deliver(listener)

    def close(self) -> None:
        self._request = None
        self._listeners.close()
        self._delivered.clear()
        for refusal in list(self.refusals):
            refusal.cancel()

    def _deliver(self, listener: Callback) -> None:
        request = self._request
        if request is not None and not self.refusals and self._delivered.get(listener) != request:
            self._delivered[listener] = request
            listener(request)


class ActionContext:
    """The `ctx` that a handler receives, for one run of one action."""

    __noun__ = "ctx"

    signal: Final[Exposed[AbortSignal]]
    skip: Final[Exposed[SkipControl]]

    def __init__(self, skip: SkipControl, finish: Callable[[], None]) -> None:
        self.signal = AbortSignal()
        """Tells the action that it is cancelled."""
        self.skip = skip
        """Tells the action that the player wants to skip it."""
        self._finish = finish

    @expose
    def finish(self) -> None:
        """End the action now. The script continues, and the handler's wait is cancelled."""
        self._finish()

    def close(self) -> None:
        self.signal.close()
        self.skip.close()
