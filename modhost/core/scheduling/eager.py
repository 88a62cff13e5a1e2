"""Beginning a mod's `async def` in its caller's task, so that one which never waits needs none.

A cancel scope must be left in the task that entered it. So a mod's source is compiled with an
`await need_task()` before anything that could wait, and the call moves to its own task there.
"""

import dis
import inspect
import sys
import types
from collections.abc import Coroutine, Generator
from contextvars import Context
from dataclasses import dataclass
from typing import Any, Final

from modhost.core.ownership.owner import Owner
from modhost.core.ownership.running import task_owner

NEED_TASK: Final = "__modhost_need_task__"
"""The name by which a mod's compiled code calls `need_task`."""


@dataclass(slots=True)
class BegunCall:
    """A call that has stopped at `need_task`, with its context variables."""

    coroutine: Coroutine[Any, Any, Any]
    context: Context

    def __await__(self) -> Generator[Any, Any, Any]:
        return self.coroutine.__await__()


def can_begin_eagerly(function: object) -> bool:
    """Return whether a function is an `async def` that waits only after `need_task`, or never."""
    code = getattr(function, "__code__", None)
    if not (isinstance(code, types.CodeType) and code.co_flags & inspect.CO_COROUTINE):
        return False
    return NEED_TASK in code.co_names or dis.opmap["YIELD_VALUE"] not in code.co_code[::2]


def begin(coroutine: Coroutine[Any, Any, Any], owner: Owner) -> bool:
    """Run a call until it ends or needs a task, and return whether it does."""
    task_owner.set(owner)
    for _ in coroutine.__await__():
        return True
    return False


@types.coroutine
def need_task() -> Generator[None, None, None]:
    """Suspend the calling coroutine, if it is `begin` that runs it."""
    runner = sys._getframe(1).f_back
    if runner is not None and runner.f_code is begin.__code__:
        yield
