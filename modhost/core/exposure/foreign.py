"""How the kernel sees functions and objects of another language, without knowing the language."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Annotated, Any, Final, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from modhost.core.ownership.owner import Owner

BY_REFERENCE: Final = "by reference"

ByReference: TypeAlias = Annotated[Any, BY_REFERENCE]
"""Annotates a parameter that takes an object for its methods.

A Lua table then arrives as a `ForeignObject` that keeps its identity, instead of as a copy.
"""


Returns: TypeAlias = bool | Literal["all", "shown"]
"""Whether a function's result is read.

With "all" it is called as an export. With "shown" a table is given as the console would show it.
"""

REMOVED: Final = object()
"""In a `TableChange`, the value of a key that is no longer there."""


class Results(tuple[Any, ...]):
    """Several results of one call. Python gets them as a tuple, and Lua one by one."""

    __slots__ = ()


class TableChange(NamedTuple):
    """The keys that a call has assigned in one dict, list or set. Indexes start at 1."""

    container: Any
    items: dict[Any, Any]


class Changed(NamedTuple):
    """The result of an export that has also changed the plain data that it was given."""

    result: Any
    changes: list[TableChange]


class OwnedFunction(ABC):
    """A function that is no Python function, and runs as the mod that made it."""

    where = ""
    """`file:line` of its definition."""

    @abstractmethod
    def __call__(self, *args: Any) -> Any:
        """Run it as its mod."""


class ForeignFunction(OwnedFunction):
    """A function that lives in a guest: another language, or a sandbox."""

    owner: Owner
    parameters: tuple[str, ...]
    is_positional = True
    """Whether it takes any arguments, by position. If not, `inspect` gives its signature."""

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

    is_data = False
    """Internal: whether Python in other mods is to use it as a list, a dict or the like."""

    @property
    def identity(self) -> int:
        """Internal: a number that no other object has while this one is held."""
        return id(self)

    @abstractmethod
    def operator(self) -> Callable[..., Any]:
        """Internal: return a function of an object, an operation's name and its arguments."""

    @abstractmethod
    def contents(self) -> Any:
        """Internal: return it as plain data, with its functions."""

    def weakly(self) -> Callable[[], ForeignObject | None]:
        """Internal: return a function that finds it, and keeps it alive only if it has to."""
        return lambda: self

    @abstractmethod
    def methods(self) -> dict[str, ForeignFunction]:
        """Return its own and inherited functions by name, with `self` bound where they take it."""


class TableReference(ABC):
    """Another mod's table with methods. Where the game expects data, it is given a copy."""

    __slots__ = ()

    @abstractmethod
    def __copy__(self) -> Any:
        """Return it as plain data, at every depth."""

    @abstractmethod
    def __methods__(self) -> dict[str, Any]:
        """Return its functions as `ForeignObject.methods` does. Each runs as its own mod."""
