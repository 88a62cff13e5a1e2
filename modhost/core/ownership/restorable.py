"""Marking the methods that register something, so that the host can call them again.

A `repeatable` method is called again on undo. A `restorable` one is after a restart too.
"""

import functools
from collections.abc import Callable
from typing import Any, Concatenate, Final, ParamSpec, TypeVar, cast

from modhost.core.ownership.calls import Call, open_call
from modhost.core.ownership.owner import Registration, current_owner

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

MARK: Final = "__modhost_restorable__"


class Restorable(Registration):
    """A registration whose handle can be stored."""

    __noun__ = "registration"

    part: Registration | None = None
    """Internal: what a `restorable` method returned."""

    def release(self) -> None:
        part, self.part = self.part, None
        if part is not None:
            part.cancel()


def repeatable(method: F) -> F:
    """Mark a method that registers something for the mod that calls it.

    An undo to when that was still active calls the method again, with the same arguments.
    """

    @functools.wraps(method)
    def record(self: Any, /, *args: Any, **keywords: Any) -> Any:
        if not (owner := current_owner()).is_mod or open_call(owner):
            return method(self, *args, **keywords)
        return Call(owner, method.__name__, method, self, args, keywords).make(self)

    return cast(F, record)


def restorable(
    method: Callable[Concatenate[T, P], Registration],
) -> Callable[Concatenate[T, P], Registration]:
    """Mark a game object's method that returns a `Registration`, such as a modifier.

    It is `repeatable`, and a mod can store the result: the host then repeats the call after a
    restart too. Its arguments are checked again, since a save may be edited.
    """

    @functools.wraps(method)
    def with_handle(self: T, /, *args: Any, **keywords: Any) -> Registration:
        handle = Restorable()
        handle.part = method(self, *args, **keywords)
        handle.hold(pin=True)
        return handle

    @functools.wraps(method)
    def record(self: T, /, *args: P.args, **keywords: P.kwargs) -> Registration:
        if not (owner := current_owner()).is_mod or open_call(owner):
            return method(self, *args, **keywords)
        call = Call(owner, method.__name__, with_handle, self, args, keywords)
        owner.calls.give_id(call)
        return call.make(self)  # type: ignore[no-any-return]

    setattr(record, MARK, with_handle)
    return record
