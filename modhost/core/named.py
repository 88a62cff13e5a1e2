"""Callbacks by name, for commands, exports and actions."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar, cast

from modhost.core.callbacks import Callback, CallbackList, reverse_load_order

C = TypeVar("C", bound=Callback)


class Named(Generic[C]):
    """A name goes with its last callback, so adding and cancelling leaves nothing to pile up."""

    def __init__(self) -> None:
        self._lists: dict[str, _Namesakes] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._lists)

    def add(self, name: str, callback: C) -> None:
        if name not in self._lists:
            self._lists[name] = _Namesakes(name, self._lists.pop)
        self._lists[name].insert(callback)

    def all(self, name: str) -> list[C]:
        """The game's first, and then the newest of the last-loaded mod."""
        return cast("list[C]", [*self._lists.get(name, ())])

    def first(self, name: str) -> C | None:
        return cast("C | None", next(iter(self._lists.get(name, ())), None))


class _Namesakes(CallbackList):
    __slots__ = ("_emptied",)

    def __init__(self, name: str, emptied: Callable[[str], Any]) -> None:
        super().__init__(name, reverse_load_order)
        self._emptied = emptied

    def _remove(self, callback: Callback) -> None:
        super()._remove(callback)
        if not self:
            self._emptied(self.name)
