"""A container that stays in a sandboxed mod, as Python in another mod uses it.

A change or a lookup runs on the container itself. Anything else runs on a shallow copy.
The sandbox runs this module too.
"""

import operator
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from typing import Any, Final

from modhost.core.errors import ModError

CHANGING_METHODS: Final = frozenset(
    """
    __setitem__ __delitem__ __iadd__ __iand__ __imul__ __ior__ __isub__ __ixor__ add append
    appendleft clear difference_update discard extend extendleft insert intersection_update
    move_to_end pop popitem popleft remove reverse rotate setdefault sort subtract
    symmetric_difference_update update
    """.split()  # noqa: SIM905
)
LOOKUPS: Final = frozenset({"__getitem__", "__contains__", "__len__", "get"})
REMOTE_METHODS: Final = CHANGING_METHODS | LOOKUPS
ERRORS: Final = (KeyError, IndexError, ValueError, TypeError, AttributeError)
"""Those of a method that are its caller's mistake."""
KINDS: Final = {each.__name__: each for each in (Counter, OrderedDict, dict, list, set, deque)}
"""A subclass comes before its base."""
_LAZY: Final = (Iterator, KeysView, ValuesView, ItemsView, range)


class RemoteContainer:
    """The base of the host's and the sandbox's stand-ins."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    def __run__(self, operation: str, *args: Any) -> Any:
        """Have the container's mod do one of the operations of guest/shared.py."""
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in REMOTE_METHODS:
            return _remote(name).__get__(self)
        return getattr(_shallow_copy(self), name)


def _answer(container: RemoteContainer, operation: str, *args: Any) -> Any:
    if (answer := container.__run__(operation, *args)) is None:
        raise ModError("this container belongs to a mod that has been stopped.")
    return answer


def _shallow_copy(container: Any) -> Any:
    if not isinstance(container, RemoteContainer):
        return container
    kind, items, *maxlen = _answer(container, "items")
    return KINDS[kind](dict(items) if issubclass(KINDS[kind], dict) else items, *maxlen)


def _remote(name: str) -> Callable[..., Any]:
    def method(self: RemoteContainer, /, *args: Any, **keywords: Any) -> Any:
        bounds = None
        if args and isinstance(part := args[0], slice):
            if name == "__getitem__":
                return _shallow_copy(self)[part]
            bounds, args = (part.start, part.stop, part.step), args[1:]
        args = tuple(list(each) if isinstance(each, _LAZY) else each for each in args)
        error, result = _answer(self, "call", name, bounds, args, tuple(keywords.items()))
        if error is not None:
            raise ERRORS[error](*result)
        return self if name.startswith("__i") else result

    return method


def _local(function: Callable[..., Any], *, is_reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        return function(*map(_shallow_copy, reversed(operands) if is_reflected else operands))

    return method


for _name in (each for each in REMOTE_METHODS if each.startswith("__")):
    setattr(RemoteContainer, _name, _remote(_name))
for _function in (iter, reversed, repr):
    setattr(RemoteContainer, f"__{_function.__name__}__", _local(_function))
for _name in ("eq", "lt", "le", "gt", "ge", "add", "sub", "mul", "and", "or", "xor"):
    setattr(RemoteContainer, f"__{_name}__", _local(getattr(operator, f"__{_name}__")))
for _name in ("add", "sub", "mul", "and", "or", "xor"):
    _reflected = _local(getattr(operator, f"__{_name}__"), is_reflected=True)
    setattr(RemoteContainer, f"__r{_name}__", _reflected)
