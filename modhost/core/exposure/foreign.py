"""How the kernel sees functions and objects of another language, without knowing the language."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Annotated, Any, Final, Literal, TypeAlias

if TYPE_CHECKING:
    from modhost.core.ownership.owner import Owner

BY_REFERENCE: Final = "by reference"

ByReference: TypeAlias = Annotated[Any, BY_REFERENCE]
"""Annotates a parameter that takes an object for its methods.

A Lua table then arrives as a `ForeignObject` that keeps its identity, instead of as a copy.
"""


Returns: TypeAlias = bool | Literal["all"]
"""Whether a function's result is read. With "all" it is called as an export."""


class Results(tuple[Any, ...]):
    """Several results of one call. Python gets them as a tuple, and Lua one by one."""

    __slots__ = ()


class ForeignFunction(ABC):
    """A function of another language, which takes its arguments by position."""

    owner: Owner
    where: str
    parameters: tuple[str, ...]

    @abstractmethod
    def entry(
        self, *, waits: bool, returns: Returns, given: int | None = None
    ) -> Callable[..., Any]:
        """Return a callable that runs the function directly and raises its errors.

        With `waits`, a call that has to wait returns an awaitable for the rest of it. Without
        `returns`, its result is discarded. `given` is the number of arguments, if fixed.
        """

    @abstractmethod
    def sharing(self, name: str, annotation: Callable[[], Any]) -> Callable[[Any], Any]:
        """Return what turns a list or a dict into an argument whose edits land in the original."""

    @abstractmethod
    def code(self) -> Hashable:
        """Return what tells its definition, as a Python function's code object does."""

    def is_true(self, result: object) -> bool:
        """Return whether its language counts one of its results as true."""
        return bool(result)

    @abstractmethod
    def changes_only(self) -> ForeignFunction:
        """Return a function that calls this one, and returns True for a result like the last."""

    @abstractmethod
    def __call__(self, *args: Any) -> Any:
        """Run it as its mod. If it raises, record a fault and return None."""


class ForeignObject(ABC):
    """A reference to an object of another language. Each object has only one."""

    @abstractmethod
    def operator(self) -> ForeignFunction:
        """Internal: return a function of an object, an operation's name and its arguments."""

    @abstractmethod
    def methods(self) -> dict[str, ForeignFunction]:
        """Return its own and inherited functions by name, with `self` bound where they take it."""
