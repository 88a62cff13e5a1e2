"""Exposed fields, what is checked when one changes, and the link from a view back to its field."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Final, NamedTuple
from weakref import WeakKeyDictionary, ref

from modhost.core.errors import ModError
from modhost.core.exposure.expose import HELD_TYPE, Field, class_cache, noun_of, without_mark
from modhost.core.ownership.calls import is_gone
from modhost.core.values.containers import are_equal, as_cells, merged, view_kind
from modhost.core.values.data import deep_copy
from modhost.core.values.signatures import Parameter
from modhost.core.values.validation import item_types
from modhost.hooks.hookable import Hookable


class ItemChecks(NamedTuple):
    """What one container, and its keys and items, are checked against."""

    key: Parameter
    item: Parameter
    whole: Parameter
    is_complete: bool
    """False if the annotation also says something of the whole, such as a maximum length."""


@dataclass(eq=False)
class Slot:
    """One exposed field of a class, or of an event."""

    name: str
    declared: Field
    get: Callable[[Any], Any]
    validate: Callable[[Any], object] | None = None
    """Raises if an object is no longer valid after a change in place."""
    _checks: WeakKeyDictionary[type, dict[Any, Any]] = field(default_factory=WeakKeyDictionary)
    _parameters: dict[Any, Parameter] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, declared: Field) -> Slot:
        return cls(name, declared, operator.attrgetter(name))

    def write(self, target: object, value: Any, subject: str) -> None:
        """Assign a checked value. A container that is assigned back stays the same object."""
        if self._annotation is not HELD_TYPE and type(value) in self.parameter(None).exact:
            setattr(target, self.name, self.parameter(None).check(value, subject))
            return
        held = self.get(target) if hasattr(target, self.name) else None
        kind = view_kind(held)
        if kind == "array" and isinstance(value, list):
            value = as_cells(value, held, f"{subject}: '{self.name}'")
        value = self.parameter(held).check(value, subject)
        if self._annotation is HELD_TYPE and type(held) is float:
            value = float(value)  # An integer would make the field refuse the next fraction.
        if kind and isinstance(held, type(value)) and are_equal(held, value):
            value = held if kind == "array" else merged(held, value)
        setattr(target, self.name, value)

    @property
    def plain_types(self) -> frozenset[type]:
        """The numbers and booleans that may be assigned as they are."""
        if self._annotation is HELD_TYPE:
            return frozenset()
        return self.parameter(None).exact & {int, float, bool}

    def parameter(self, held: object) -> Parameter:
        """Return what a new value is checked against, given the present one."""
        is_held = self._annotation is HELD_TYPE
        # Kept with the held class, which may be a mod's and must be freed with it.
        cache, key = class_cache(type(held)) if is_held else self._parameters, (Slot, self.name)
        if key not in cache:
            cache[key] = Parameter(self.name, type(held) if is_held else self._annotation)
        found: Parameter = cache[key]
        return found

    def checks(self, annotation: Any, cls: type) -> ItemChecks:
        """Return the checks for a container of class `cls` somewhere in the field."""
        cache = class_cache(cls) if annotation is cls else self._checks.setdefault(cls, {})
        if (key := (self.name, id(annotation))) not in cache:
            keys, items, is_complete = item_types(annotation, cls)
            whole = Parameter(self.name, annotation)  # It keeps the annotation's id in use.
            cache[key] = ItemChecks(
                Parameter("key", keys), Parameter("item", items), whole, is_complete
            )
        found: ItemChecks = cache[key]
        return found

    @cached_property
    def _annotation(self) -> Any:
        return without_mark(self.declared.annotation())


class ViewRoot:
    """The field that a view and the views inside it were read from."""

    def __init__(self, target: object, slot: Slot, value: Any, *, is_copy: bool) -> None:
        self.slot: Final = slot
        self.value: Final = value
        self.is_copy: Final = is_copy
        """Whether a property made the value, which is therefore assigned after each change."""
        self.identity: Final = id(target)
        self.on_grow: Callable[[int], object] = lambda size: None
        self._cls = type(target)
        self._last_read = deep_copy(value) if is_copy else value
        # A hook's closure may hold the view, which must not keep the hooked object alive.
        self._find: Callable[[], Any] = (
            ref(target) if isinstance(target, Hookable) else lambda: target
        )

    @cached_property
    def title(self) -> str:
        return f"'{self.slot.name}' of this {noun_of(self._cls)}"

    @property
    def needs_commit(self) -> bool:
        return self.is_copy or self.slot.validate is not None

    def target(self) -> Any:
        """Return the object that has the field, or raise if it is gone."""
        target = self._find()
        if is_gone(target):
            raise ModError(f"{self.title} cannot be used any more: the object is disposed.")
        return target

    def weighed(self) -> Any:
        """Return the object that has the field, if what it holds counts as a mod's memory."""
        return target if hasattr(type(target := self._find()), "__weight__") else None

    def current(self) -> Any:
        """Return what the field holds now, or None if the field or its object is gone."""
        try:
            return self.slot.get(self.target())
        except (ModError, AttributeError, KeyError):
            return None

    def is_replaced(self) -> bool:
        current = self.current()
        return not (current is self.value or (self.is_copy and are_equal(current, self._last_read)))

    def check_writable(self) -> None:
        self.target()
        if not self.slot.declared.writable:
            raise ModError(f"{self.title} is read-only. Change a copy of it instead.")
        if self.is_replaced():
            raise ModError(f"{self.title} has been replaced since it was read. Read it again.")

    def commit(self) -> None:
        """Check the object after a change, and assign the value if it is a property's copy."""
        if self.slot.validate is not None:
            self.slot.validate(self.target())
        if self.is_copy:
            setattr(self.target(), self.slot.name, deep_copy(self.value))
            self._last_read = deep_copy(self.current())  # The setter may have changed it.
