"""Registrations that are part of the state: they outlast a restart, and return on undo."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Concatenate, Final, ParamSpec, TypeVar

from modhost.core.owner import Owner, Registration, acting_as, current_owner

P = ParamSpec("P")
T = TypeVar("T")

MARK: Final = "__modhost_restorable__"


class Restorable(Registration):
    """A registration whose handle can be stored."""

    __slots__ = ("id", "is_stored", "made_for", "replacement", "where")
    is_saved = True

    def __init__(self, owner: Owner, where: str) -> None:
        super().__init__(owner)
        self.id: int | None = None
        """Internal: its number in saves, or None if it is never saved."""
        self.where = where
        """Internal: the mod's line that it came from."""
        self.made_for = owner.starter.id if owner.starter and not owner.is_starting else ""
        """Internal: the other mod whose start-up made it, by calling an export."""
        self.is_stored = False
        """Internal: whether its handle has been seen in storage."""
        self.replacement: Restorable | None = None
        """Internal: what start-up made in its place."""

    def cancel(self) -> None:
        """Remove this registration. Calling it again does nothing."""
        super().cancel()
        if self.replacement is not None:
            self.replacement.cancel()

    def take_over(self, older: Registration) -> bool:
        if not (isinstance(older, type(self)) and older.where == self.where and older.id):
            return False
        self.id, self.is_from_start, older.id = older.id, older.is_from_start, None
        older.cancel()
        older.replacement = self
        if self.owner.on_restorable is not None:
            self.owner.on_restorable(self)
        return True


class RestorableCall(Restorable):
    """A call of a `restorable` method, and the registration that it made."""

    __slots__ = ("_made", "args", "keywords", "method", "target")
    __noun__ = "registration"

    def __init__(
        self, owner: Owner, where: str, target: Any, method: str, args: Any, keywords: Any
    ) -> None:
        super().__init__(owner, where)
        self.target: Final = target
        self.method: Final = method
        self.args: Final = list(args)
        self.keywords: Final = dict(keywords)
        self._made: Registration | None = None
        self.hold(pin=True)

    def make(self) -> None:
        try:
            with acting_as(self.owner):
                method = getattr(getattr(type(self.target), self.method), MARK)
                self._made = method(self.target, *self.args, **self.keywords)
            self.owner.disown(self._made)
        except BaseException:
            self.cancel()
            raise

    def release(self) -> None:
        made, self._made = self._made, None
        if made is not None:
            made.cancel()

    def reordered(self) -> None:
        if self._made is not None:
            self._made.reordered()

    def revival(self) -> Callable[[], None] | None:
        def revive() -> None:
            self.reactivate(pin=True)
            self.make()

        return None if self._made is None or self.id is None else revive


def restorable(
    method: Callable[Concatenate[T, P], Registration],
) -> Callable[Concatenate[T, P], Registration]:
    """Mark a game object's method that returns a `Registration`, such as a modifier.

    A mod can then store the result. The host repeats the call after a restart, and after an undo
    to when it was still active. Its arguments are checked again, since a save may be edited.
    """

    @functools.wraps(method)
    def call(self: T, /, *args: P.args, **keywords: P.kwargs) -> Registration:
        owner = current_owner()
        if owner.on_restorable is None:
            return method(self, *args, **keywords)
        made = RestorableCall(owner, owner.calling_line(), self, method.__name__, args, keywords)
        made.make()
        owner.on_restorable(made)
        return made

    setattr(call, MARK, method)
    return call
