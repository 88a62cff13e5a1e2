"""The numbers by which one guest holds Python objects."""

import itertools
import weakref
from collections.abc import Callable
from typing import Any, Final

from modhost.bridge.records import RecordType
from modhost.core.errors import ModError
from modhost.core.exposure.expose import noun_of
from modhost.hooks.controller import HookController


class _NumberedRef(weakref.ref[Any]):
    """A weak reference that knows its handle. A closure for each would slow the collector."""

    __slots__ = ("number",)
    number: int


class Handle:
    """A Python object's number, which it keeps for life, so that objects sort alike in every run.

    The guest's proxy keeps the object alive, unless the mod has hooked it: a hook's closure usually
    holds that proxy, and neither collector can see through a cycle that spans both languages.
    """

    __slots__ = ("cls", "held", "hooked", "key", "number", "ref", "weight")

    def __init__(self, number: int, target: object, ref: Callable[[], Any] | None) -> None:
        self.number: Final = number
        self.key: Final = id(target)
        self.cls: Final = type(target)
        self.held: Any = target
        self.ref: Final = ref
        self.hooked = False
        self.weight = 0


class Handles:
    """The Python objects that one mod holds, by number and by identity."""

    def __init__(self) -> None:
        self.by_number: Final[dict[int, Handle]] = {}
        self.by_identity: Final[dict[int, int]] = {}
        self.classes: Final[dict[type, int]] = {}
        """The number of each class that the guest has made a proxy for."""
        self.records: Final[dict[type, tuple[int, RecordType]]] = {}
        """The number and the fields of each record class that has crossed."""
        self.weight = 0
        """Bytes of data in the objects that the guest holds, according to their `__weight__`."""
        self.unweighed = 0
        """Bytes that the mod has sent since what its views keep alive was weighed."""
        self._on_freed: Callable[[Any], None] = lambda ref: self._forget(ref.number)
        self._numbers = itertools.count(1)

    def number_of(self, target: object) -> int:
        if (number := self.by_identity.get(id(target))) is not None:
            self.hold(number)
            return number
        number = self.by_identity[id(target)] = next(self._numbers)
        try:
            ref = _NumberedRef(target, self._on_freed)
            ref.number = number
        except TypeError:
            ref = None
        self.by_number[number] = Handle(number, target, ref)
        self.weigh(number)
        if (
            isinstance(target, HookController)
            and target.active
            and not isinstance(target.target, type)
        ):
            hooked = self.by_number[self.number_of(target.target)]
            hooked.hooked, hooked.held = True, None
        return number

    def hold(self, number: int) -> Any:
        """Keep an object alive for its proxy, and return it, or None if it is gone."""
        if (handle := self.by_number.get(number)) is None:
            return None
        target = handle.held if handle.ref is None else handle.ref()
        if not handle.hooked and handle.held is None:
            handle.held = target
            self.weigh(number)
        return target

    def weigh(self, number: int) -> None:
        # A method's own object is released during the call if the guest has no other use for it.
        handle = self.by_number.get(number)
        if handle is not None and hasattr(handle.cls, "__weight__"):
            weight = 0 if handle.held is None else handle.held.__weight__()
            self.weight += weight - handle.weight
            handle.weight = weight

    def add_weight(self, identity: int, size: int) -> None:
        """Count what was added to an object through a view, without weighing all of it again."""
        handle = self.by_number.get(self.by_identity.get(identity, 0))
        if handle is not None and handle.weight:
            handle.weight += size
            self.weight += size

    def record_number(self, cls: type, record: RecordType) -> int:
        return self.records.setdefault(cls, (len(self.records) + 1, record))[0]

    def record_class(self, number: int) -> type:
        return list(self.records)[number - 1]

    def release(self, number: int) -> None:
        """Stop keeping an object alive, since the guest has collected its proxy."""
        if (handle := self.by_number.get(number)) is not None:
            self.weight, handle.weight = self.weight - handle.weight, 0
            if handle.ref is None:
                self._forget(number)
            handle.held = None

    def find(self, number: int) -> Any:
        """Return the object, even if it is disposed, or None if the game has dropped it."""
        if (handle := self.by_number.get(number)) is None:
            return None
        return handle.held if handle.ref is None else handle.ref()

    def usable(self, number: int) -> Any:
        if (target := self.find(number)) is None:
            raise ModError("this object is disposed: the game has dropped it.")
        if hasattr(type(target), "disposed") and target.disposed:
            raise ModError(
                f"this {noun_of(type(target))} is disposed, and cannot be used any more. "
                "Check its 'disposed' field first."
            )
        return target

    def clear(self) -> None:
        self.records.clear()
        self.by_identity.clear()
        self.by_number.clear()

    def _forget(self, number: int) -> None:
        if (handle := self.by_number.pop(number, None)) is not None:
            self.by_identity.pop(handle.key, None)
