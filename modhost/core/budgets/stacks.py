"""Looking at what a thread is doing: whether it is being debugged, and which mod it is in."""

import gc
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Final

_DEBUGGERS: Final = ("bdb", "pdb", "pydevd", "_pydevd", "debugpy")


def frames_from(frame: FrameType | None) -> Iterator[FrameType]:
    """Yield a frame and its callers, innermost first."""
    while frame is not None:
        yield frame
        frame = frame.f_back


def frames_of(thread_id: int) -> list[FrameType]:
    """Return another thread's frames, innermost first."""
    # Python 3.11 can deadlock if the collector runs inside `_current_frames`.
    if should_pause := sys.version_info < (3, 12) and gc.isenabled():
        gc.disable()
    try:
        innermost = sys._current_frames().get(thread_id)
    finally:
        if should_pause:
            gc.enable()
    return list(frames_from(innermost))


def is_in_debugger(frames: list[FrameType]) -> bool:
    """Return whether a debugger has interrupted the code, as at a breakpoint."""
    return any(str(each.f_globals.get("__name__")).startswith(_DEBUGGERS) for each in frames)


def is_debugger_attached() -> bool:
    """Return whether a debugger is tracing this thread. Measuring coverage does not count."""
    if (monitoring := getattr(sys, "monitoring", None)) and monitoring.get_tool(
        monitoring.DEBUGGER_ID
    ):
        return True
    tracer = sys.gettrace()
    return (
        tracer is not None
        and "coverage" not in type(getattr(tracer, "__self__", tracer)).__module__
    )
