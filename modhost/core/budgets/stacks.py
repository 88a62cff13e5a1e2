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
    monitoring, tracer = getattr(sys, "monitoring", None), sys.gettrace()
    tool = monitoring.get_tool(monitoring.DEBUGGER_ID) if monitoring else None
    if not tool and tracer is not None:
        tool = type(getattr(tracer, "__self__", tracer)).__module__
    if tool and "pydevd" in tool and (debugpy := sys.modules.get("debugpy")):
        return bool(debugpy.is_client_connected())  # It goes on tracing when the editor has left.
    return bool(tool and "coverage" not in tool)
