"""Ends a coroutine that will not be cancelled, so that it never runs again."""

import contextlib
import types
from collections.abc import Generator
from typing import Any


def abandon(steps: Generator[Any, Any, Any], work: object) -> None:
    """Closes `steps`, which drive `work`. What swallows even that stays suspended for ever."""
    coroutines = []
    while isinstance(work, types.CoroutineType):
        coroutines.append(work)
        work = work.cr_await
    _close(steps)
    for coroutine in coroutines:
        if coroutine.cr_frame is not None:
            _close(coroutine.cr_await)  # The wait that it went back into.
            _never_collect(coroutine)


@types.coroutine
def suspend_for_good() -> Generator[None, None, None]:
    """Lets `close()` get out of a coroutine that swallows even `GeneratorExit`."""
    yield


def _close(steps: Any) -> None:
    with contextlib.suppress(BaseException):
        steps.close()


def _never_collect(coroutine: object) -> None:
    """Collecting it, even at exit, would resume it with no event loop, where it may spin."""
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(coroutine))
