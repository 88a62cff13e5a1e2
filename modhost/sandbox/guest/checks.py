"""The flags that a mod's compiled checks test. The host cannot set one, so it is polled."""

import functools
import itertools
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Final

from modhost.core.errors import StoppedError
from modhost.python.checks import IS_DUE, IS_STOPPED
from modhost.sandbox.guest.link import mod_frames, request


def _long_running(*_: object) -> None:
    """Marks, as its `f_trace`, a frame that was running early in a long call."""


def _countdowns() -> Iterator[Iterator[bool]]:
    try:
        while True:
            passes, is_young = request("poll")
            for frame in mod_frames() if is_young else ():
                frame.f_trace = _long_running
            yield itertools.repeat(False, passes)
    except BaseException as error:
        _IsDue.restart()
        if isinstance(error, StoppedError):
            frames = list(mod_frames())
            old = (each for each in frames if each.f_trace is _long_running)
            error.where = _place(next(old, frames[0])) if frames else None
        raise


def _place(frame: FrameType) -> str:
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


class _IsDue:
    """Always false. Testing it counts down in C, and now and then polls the host."""

    @classmethod
    def restart(cls) -> None:
        answers = itertools.chain.from_iterable(_countdowns())
        cls.__bool__ = staticmethod(functools.partial(next, answers))  # type: ignore[attr-defined]


class _IsStopped:
    """Always false. Testing it in a handler raises a stop again."""

    def __bool__(self) -> bool:
        if isinstance(error := sys.exception(), StoppedError):
            raise error
        return False


_IsDue.restart()
FLAGS: Final = {IS_DUE: _IsDue(), IS_STOPPED: _IsStopped()}
