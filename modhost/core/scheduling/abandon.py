"""Ending a coroutine that ignores cancellation, so that it never runs again."""

import contextlib
import gc
import types
from collections import deque
from collections.abc import Generator
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, Final

_HOLDERS: Final = (
    *(types.CoroutineType, types.GeneratorType, types.AsyncGeneratorType, types.MethodType),
    *(contextlib.ExitStack, contextlib.AsyncExitStack),
    *(contextlib.ContextDecorator, contextlib.AsyncContextDecorator),
)


def abandon(steps: Generator[Any, Any, Any], work: object) -> None:
    """Close `steps`, which drive `work`. If it ignores even that, it stays suspended forever."""
    coroutines = []
    while isinstance(work, types.CoroutineType):
        coroutines.append(work)
        work = work.cr_await
    _close(steps)
    for coroutine in coroutines:
        if coroutine.cr_frame is not None:
            _close(coroutine.cr_await)  # The wait that it went back into.
            _never_collect(coroutine)


def lower_shields(work: object) -> None:
    """Let cancellation reach a coroutine that waits inside shielded cancel scopes.

    trio waits for every task when it exits. A `with` block leaves its scope only on the
    coroutine's stack, which the garbage collector can list.
    """
    pending, seen = [work], set()
    while pending:
        each: Any = pending.pop()
        if isinstance(each, AbstractContextManager) and hasattr(each, "cancel_called"):
            each.shield = False  # type: ignore[attr-defined]
        elif isinstance(each, _HOLDERS) and id(each) not in seen:
            seen.add(id(each))
            pending += gc.get_referents(each)
            if isinstance(each, AbstractContextManager | AbstractAsyncContextManager):
                pending += _contents(each)


def _contents(manager: object) -> list[object]:
    """Return a context manager's attributes, and the exits that an `ExitStack` has queued."""
    values = list(getattr(manager, "__dict__", {}).values())
    queues = (each for each in values if isinstance(each, deque))
    return values + [part for queue in queues for item in queue for part in gc.get_referents(item)]


@types.coroutine
def suspend_forever() -> Generator[None, None, None]:
    """Yield, so that `close()` returns from a coroutine that catches `GeneratorExit`."""
    yield


def _close(steps: Any) -> None:
    with contextlib.suppress(BaseException):
        steps.close()


def _never_collect(coroutine: object) -> None:
    """Leak it. Collecting it, even at exit, would resume it with no event loop, and it may spin."""
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(coroutine))
