"""How the kernel sees functions and objects of another language, without knowing the language."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Final, TypeAlias

if TYPE_CHECKING:
    from modhost.core.owner import Owner

BY_REFERENCE: Final = "by reference"

ByReference: TypeAlias = Annotated[Any, BY_REFERENCE]
"""Annotates a parameter that takes an object for its methods.

A Lua table then arrives as a `ForeignObject` that keeps its identity, instead of as a copy.
"""


class ForeignFunction(ABC):
    """A function that takes its arguments by position."""

    owner: Owner
    where: str
    parameters: tuple[str, ...]

    @abstractmethod
    def entry(self, *, waits: bool, returns: bool, given: int | None = None) -> Callable[..., Any]:
        """The bare way in, which raises the function's errors.

        With `waits`, a call that has to wait returns an awaitable for the rest of it. Without
        `returns`, its result is dropped unread. `given` is the count of arguments, if fixed.
        """

    @abstractmethod
    def __call__(self, *args: Any) -> Any:
        """Runs it as its mod. An error is that mod's fault, and gives None."""


class ForeignObject(ABC):
    """An object that stays where it is. There is one of these for each."""

    @abstractmethod
    def methods(self) -> dict[str, ForeignFunction]:
        """Its functions by name, inherited ones too, with `self` bound where they take it."""
