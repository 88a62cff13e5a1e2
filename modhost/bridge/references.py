"""Values in a guest's own heap, as the host holds them: by number."""

from typing import Any, Final, Generic, Self, TypeVar
from weakref import WeakValueDictionary

VM = TypeVar("VM")


class HeapReferences(Generic[VM]):
    """One object for each value in a guest, so that identity holds across the boundary."""

    def __init__(self, vm: VM) -> None:
        self.vm: Final = vm
        self.dropped: Final[list[int]] = []
        self._live: WeakValueDictionary[int, Any] = WeakValueDictionary()

    def take_dropped(self) -> list[int]:
        count = len(self.dropped)
        numbers = [number for number in self.dropped[:count] if number not in self._live]
        del self.dropped[:count]
        return numbers


class HeapReference(Generic[VM]):
    """Keeps a value in a guest alive. It must be the only one with its number, which it frees."""

    def __init__(self, references: HeapReferences[VM], number: int) -> None:
        self.vm: Final = references.vm
        self.number: Final = number
        self._dropped = references.dropped

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __del__(self) -> None:
        self._dropped.append(self.number)
