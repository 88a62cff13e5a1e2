"""Ctrl-C for `SyncHost`. Raised inside the event loop, it loses wake-ups and hangs the exit."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine
from typing import Any, Final, TypeVar

T = TypeVar("T")

_CANCEL_AFTER_SECONDS: Final = 0.1
_RAISE_AFTER_SECONDS: Final = 0.3


def run_to_end(loop: asyncio.AbstractEventLoop, main: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Run `loop` until `main()` is done, and only then raise any Ctrl-C.

    Work that keeps waiting is cancelled, and code that never yields is interrupted where it is.
    A game's own signal handler is left alone.
    """
    task: asyncio.Task[T] | None = None
    ended: threading.Event | None = None

    def cancel() -> None:
        if task is not None:
            task.cancel()

    def hold_back(*_: object) -> None:
        nonlocal ended
        if ended is not None:
            raise KeyboardInterrupt
        ended = threading.Event()
        threading.Thread(target=_interrupt_until, args=[ended], daemon=True).start()
        loop.call_soon_threadsafe(loop.call_later, _CANCEL_AFTER_SECONDS, cancel)

    is_main = threading.current_thread() is threading.main_thread()
    if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, hold_back)
    task = loop.create_task(main())
    try:
        return loop.run_until_complete(task)
    finally:
        cancel()
        task = None  # Freeing it runs a weakref callback, which would swallow a Ctrl-C.
        if signal.getsignal(signal.SIGINT) is hold_back:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if ended is not None:
            ended.set()
            raise KeyboardInterrupt from None


def _interrupt_until(ended: threading.Event) -> None:
    """Repeat Ctrl-C, since Python drops one that is raised inside a finalizer."""
    while not ended.wait(_RAISE_AFTER_SECONDS):
        signal.raise_signal(signal.SIGINT)
