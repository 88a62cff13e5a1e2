"""Live views of the lists, dicts, sets and arrays in exposed fields. views.lua is the other end."""

from __future__ import annotations

import copy
import itertools
import operator
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Final, NamedTuple

from modhost.core.errors import ModError
from modhost.core.expose import HELD_TYPE, Field, class_cache, expose, has_members, noun_of
from modhost.core.owner import Owner, current_owner
from modhost.core.values.converters import converter_for, key_order
from modhost.core.values.data import SCALARS, Record, deep_copy, size_of
from modhost.core.values.plain import update_in_place
from modhost.core.values.signatures import Parameter
from modhost.core.values.validation import item_types, tuple_item_types
from modhost.hooks.hookable import Hookable

_MEASURE_EVERY: Final = 1 / 16
"""The share of `Limits.value_bytes` that a mod may add before a field is measured again."""
_unmeasured: Final[weakref.WeakKeyDictionary[Owner, int]] = weakref.WeakKeyDictionary()


class ReadOnly(NamedTuple):
    """A copy of a container that Lua cannot write to, at any depth."""

    value: Any
    names: tuple[str, ...] = ()
    """Those of a named tuple."""
    is_computed: bool = False
    """Whether a property made it for this one read, so that sorting it loses nothing."""


class ItemChecks(NamedTuple):
    """What the keys and items of one container are checked against."""

    key: Parameter
    item: Parameter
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
    _checks: dict[tuple[int, type], tuple[Any, ItemChecks]] = field(default_factory=dict)
    _parameters: dict[Any, Parameter] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, declared: Field) -> Slot:
        return cls(name, declared, operator.attrgetter(name))

    def parameter(self, held: object) -> Parameter:
        """Return what a new value is checked against, given the present one."""
        is_held = self._annotation is HELD_TYPE
        # Kept with the held class, which may be a mod's and must be freed with it.
        cache, key = class_cache(type(held)) if is_held else self._parameters, (Slot, self.name)
        if key not in cache:
            cache[key] = Parameter(self.name, type(held) if is_held else self._annotation)
        found: Parameter = cache[key]
        return found

    def write(self, target: object, value: Any, subject: str) -> None:
        """Assign a checked value. A container that is assigned back stays the same object."""
        if self._annotation is not HELD_TYPE and type(value) in self.parameter(None).exact:
            setattr(target, self.name, value)
            return
        held = self.get(target) if hasattr(target, self.name) else None
        converter = converter_for(type(held)) if _is_container(held) else None
        if converter and converter.view == "array" and isinstance(value, list):
            value = as_cells(value, held, f"{subject}: '{self.name}'")
        value = self.parameter(held).check(value, subject)
        if self._annotation is HELD_TYPE and type(held) is float:
            value = float(value)  # An integer would make the field refuse the next fraction.
        if converter and converter.view and isinstance(held, type(value)) and _equal(held, value):
            value = update_in_place(held, value) if type(value) in (list, dict) else held
        setattr(target, self.name, value)

    @cached_property
    def _annotation(self) -> Any:
        return self.declared.annotation()

    def checks(self, annotation: Any, cls: type) -> ItemChecks:
        if (key := (id(annotation), cls)) not in self._checks:
            keys, items, is_complete = item_types(annotation, cls)
            checks = ItemChecks(Parameter("key", keys), Parameter("item", items), is_complete)
            self._checks[key] = annotation, checks
        return self._checks[key][1]

    def read(self, target: object) -> Any:
        """Return the field's value, with a container as a view or a read-only copy."""
        value = self.get(target)
        if type(value) in SCALARS or type(value) is str or not _is_container(value):
            return value
        # Only a second call shows whether a property returns its own container or a new one.
        is_copy = self.declared.is_computed and self.get(target) is not value
        if is_copy and not self.declared.writable:
            return ReadOnly(value, getattr(value, "_fields", ()), not isinstance(value, tuple))
        root = ViewRoot(target, self, value, is_copy=is_copy)
        return _wrap(value, self.parameter(value).annotation, root, depth=1, is_checked=True)


class ViewRoot:
    """The field that a view and the views inside it were read from."""

    def __init__(self, target: object, slot: Slot, value: Any, *, is_copy: bool) -> None:
        self.slot: Final = slot
        self.value: Final = value
        self.title: Final = f"'{slot.name}' of this {noun_of(type(target))}"
        self.on_grow: Callable[[int], object] = lambda size: None
        self._is_copy = is_copy
        # A hook's closure may hold the view, which must not keep the hooked object alive.
        self._find: Callable[[], Any] = (
            weakref.ref(target) if isinstance(target, Hookable) else lambda: target
        )

    @property
    def target(self) -> Any:
        target = self._find()
        if target is None or (hasattr(type(target), "disposed") and target.disposed):
            raise ModError(f"{self.title} cannot be used any more: the object is disposed.")
        return target

    @property
    def needs_commit(self) -> bool:
        return self._is_copy or self.slot.validate is not None

    def check_writable(self) -> None:
        if not self.slot.declared.writable:
            raise ModError(f"{self.title} is read-only. Change a copy of it instead.")
        current = self.slot.get(self.target)
        if current is not self.value and not (self._is_copy and _equal(current, self.value)):
            raise ModError(f"{self.title} has been replaced since it was read. Read it again.")

    def grow(self, size: int) -> None:
        """Refuse an addition that makes the field too large, measuring only now and then."""
        owner = current_owner()
        limit, added = owner.limits.value_bytes, _unmeasured.get(owner, 0) + size
        if added > limit * _MEASURE_EVERY:
            total = size_of(self.value, limit) + size
            owner.limits.check("value_bytes", total, f"{self.title} would be too large")
            added = 0
        _unmeasured[owner] = added
        self.on_grow(size)

    def commit(self, *, is_checked: bool) -> None:
        """Check the whole field after a change, and assign it if it is a property's copy."""
        if self.slot.validate is not None:
            self.slot.validate(self.target)
        elif not is_checked:
            update_in_place(
                self.value, self.slot.parameter(self.value).check(self.value, self.title)
            )
        if self._is_copy:
            setattr(self.target, self.slot.name, deep_copy(self.value))


class View:
    """A container that Lua reads and changes in place. Its indexes start at 1."""

    __noun__ = "table"

    kind: ClassVar[str] = "list"
    """How views.lua treats it: as a "list", a "table" with any keys, or another mod's "shared"."""

    @property
    def identity(self) -> int:
        """The same for all views of one container."""
        raise NotImplementedError

    @expose
    def get(self, key: Any) -> Any:
        raise NotImplementedError

    @expose
    def set(self, key: Any, value: Any) -> None:
        raise NotImplementedError

    @expose
    def length(self) -> int:
        raise NotImplementedError

    @expose
    def keys(self) -> list[Any]:
        return list(range(1, self.length() + 1))

    @expose
    def copy(self) -> Any:
        """Return what the view stands for where it is passed on or stored."""
        raise NotImplementedError


class FieldView(View):
    """A view of a container at some depth in a field."""

    def __init__(
        self, container: Any, annotation: Any, root: ViewRoot, depth: int, is_checked: bool
    ) -> None:
        self.root: Final = root
        self._container = container
        self._annotation = annotation
        self._depth = depth
        self._checks = root.slot.checks(annotation, type(container))
        self._is_checked = is_checked and self._checks.is_complete
        """Whether checking each written item is enough to keep the field valid."""

    @property
    def identity(self) -> int:
        return id(self._container)

    def copy(self) -> Any:
        limits = current_owner().limits
        size = size_of(self._container, limits.value_bytes)
        limits.check("value_bytes", size, f"{self.root.title} is too large to copy")
        return deep_copy(self._container)

    @property
    def _place(self) -> tuple[int, int, Any]:
        return id(self.root.value), self._depth, self._annotation

    def _read(self, item: Any) -> Any:
        if type(item) in SCALARS or type(item) is str:
            return item
        annotation = self._checks.item.annotation
        return _wrap(item, annotation, self.root, self._depth + 1, self._is_checked)

    def _accept(self, value: Any) -> Any:
        """Return a value from Lua as an item. One that only moves within the field is kept."""
        item = self._checks.item
        place = (id(self.root.value), self._depth + 1, item.annotation)
        if isinstance(value, FieldView) and value._place == place:
            return value._container
        if type(value) in item.exact:
            return value
        value = deep_copy(value.copy() if isinstance(value, View) else value, _without_events)
        current_owner().limits.check(
            "value_depth",
            self._depth + _depth_of(value),
            f"{self.root.title} would nest too deeply",
        )
        return item.check(value, self.root.title)

    def _change(self, change: Callable[[], object], old: Any = None, new: Any = None) -> None:
        """Make a change that replaces `old` with `new`: all of it, or none."""
        root, container = self.root, self._container
        root.check_writable()
        limit = current_owner().limits.value_bytes
        if (growth := size_of(new, limit) - size_of(old, limit)) > 0:
            root.grow(growth)
        if self._is_checked and not root.needs_commit:
            change()
            return
        before = copy.copy(container)
        change()
        try:
            root.commit(is_checked=self._is_checked)
        except BaseException:
            self._put_back(before)
            raise

    def _put_back(self, before: Any) -> None:
        self._container[:] = before


class ListView(FieldView):
    """A view of a list."""

    def get(self, key: Any) -> Any:
        items, index = self._items(), _index(key)
        return self._read(items[index - 1]) if 1 <= index <= len(items) else None

    def length(self) -> int:
        return len(self._items())

    def set(self, key: Any, value: Any) -> None:
        index, length = _index(key), self.length()
        if value is None and not 1 <= index <= length:
            return
        if not 1 <= index <= length + 1:
            problem = f"{self.root.title} is a list of {length}, so it has no place {key!r}."
            raise ModError(f"{problem} Use table.insert to add an item.")
        # As in a table, nil removes the last item, unless the list is meant to hold nils.
        item = self._checks.item
        if value is None and index == length and not item.is_optional:
            self.splice(index, 1)
        elif value is None and type(None) not in item.exact:
            raise ModError(f"{self.root.title} cannot have a gap. Use table.remove.")
        else:
            self.splice(index, 1, [value])

    @expose
    def splice(self, first: int, count: int, values: Any = ()) -> None:
        """Replace `count` items from `first` on."""
        items, new = self._items(), list(map(self._accept, values))
        if not 1 <= first <= len(items) + 1:
            raise ModError(f"{self.root.title} is a list of {len(items)}, and cannot have a gap.")
        where = slice(first - 1, first - 1 + count)
        self._change(lambda: self._replace(where, new), items[where], new)

    @expose
    def reorder(self, order: Any) -> None:
        """Arrange the items by their present indexes."""
        items = self._items()
        if len(order) != len(items):
            raise ModError(f"{self.root.title} changed while it was being sorted.")
        self._change(lambda: self._replace(slice(None), [items[index - 1] for index in order]))

    def _items(self) -> Any:
        self.root.target  # noqa: B018 - It raises if the object is gone.
        return self._container

    def _replace(self, where: slice, new: list[Any]) -> None:
        self._container[where] = new


class SetView(ListView):
    """A view of a set, as a list that starts out sorted."""

    _listed: list[Any] | None = None
    _size = 0

    def length(self) -> int:
        if self._listed is not None and set(self._listed) != self._container:
            self._listed = None
        return super().length()

    def _items(self) -> Any:
        container = super()._items()
        if self._listed is None or self._size != len(container):
            self._listed, self._size = sorted(container, key=key_order), len(container)
        return self._listed

    def _accept(self, value: Any) -> Any:
        return _hashable(super()._accept(value), self.root.title)

    def _replace(self, where: slice, new: list[Any]) -> None:
        listed = self._items()
        old, listed[where] = listed[where], new
        # An item may be listed twice for a moment, as in a swap.
        self._container.difference_update(set(old).difference(listed) if old else ())
        self._container.update(new)
        self._size = len(self._container)

    def _put_back(self, before: Any) -> None:
        self._container.clear()
        self._container.update(before)
        self._listed = None


class ArrayView(ListView):
    """A view of a numpy array. A row is a view of the same memory."""

    @property
    def identity(self) -> int:
        array = self._container
        return hash((array.__array_interface__["data"][0], array.shape, array.strides))

    def copy(self) -> Any:
        problem = f"{self.root.title} is too large to copy"
        current_owner().limits.check("value_bytes", self._container.nbytes, problem)
        return self._container.copy()

    def set(self, key: Any, value: Any) -> None:
        self.splice(_index(key), 1, [value])

    def splice(self, first: int, count: int, values: Any = ()) -> None:
        array = self._items()
        if len(values) != count or not 1 <= first <= len(array) - count + 1:
            raise ModError(f"{self.root.title} is an array of {len(array)}, and keeps its size.")
        self._write(slice(first - 1, first - 1 + count), [_copied(each) for each in values])

    def reorder(self, order: Any) -> None:
        self._write(slice(None), self._items()[[index - 1 for index in order]])

    def _write(self, where: slice, values: Any) -> None:
        array = self._container
        if not array.flags.writeable:
            raise ModError(f"{self.root.title} is read-only. Change a copy of it instead.")
        cells = as_cells(values, array[where], self.root.title)
        self._change(lambda: array.__setitem__(where, cells))


class DictView(FieldView):
    """A view of a dict."""

    kind = "table"

    def get(self, key: Any) -> Any:
        self.root.target  # noqa: B018 - It raises if the object is gone.
        try:
            return self._read(self._container.get(self._key(key)))
        except ModError:  # As in a table, any key can be asked for.
            return None

    def length(self) -> int:
        return next(n for n in itertools.count() if self.get(n + 1) is None)

    def keys(self) -> list[Any]:
        self.root.target  # noqa: B018
        return sorted(self._container, key=key_order)

    def set(self, key: Any, value: Any) -> None:
        container, key = self._container, self._key(key)
        if value is None:
            self._change(lambda: container.pop(key, None))
        else:
            old = {key: container[key]} if key in container else {}
            new = {key: self._accept(value)}
            self._change(lambda: container.__setitem__(key, new[key]), old, new)

    def _key(self, key: Any) -> Any:
        if key is None or key != key:
            raise ModError(f"{self.root.title} cannot have the key {key!r}.")
        key = int(key) if isinstance(key, float) and key.is_integer() else _copied(key)
        return _hashable(self._checks.key.check(key, self.root.title), self.root.title)

    def _put_back(self, before: Any) -> None:
        self._container.clear()
        for key, item in before.items():
            self._container[key] = item


_VIEWS: Final = {"list": ListView, "dict": DictView, "set": SetView, "array": ArrayView}


def as_cells(values: Any, like: Any, title: str) -> Any:
    """Return values as an array of the shape and type of `like`, unless that would change one."""
    import numpy

    try:
        given = numpy.asarray(values)
        is_flag = [each.dtype.kind == "b" for each in (given, like)]
        if given.shape == like.shape and given.dtype.kind in "biuf" and is_flag[0] == is_flag[1]:
            with numpy.errstate(all="ignore"):
                cells = given.astype(like.dtype)
            if like.dtype.kind == "f" or numpy.array_equal(cells, given):
                return cells
    except (ValueError, TypeError, OverflowError):
        pass
    shape = " by ".join(map(str, like.shape[1:])) or "one"
    raise ModError(f"{title} holds {like.dtype} values, {shape} at each index. This does not fit.")


def _wrap(value: Any, annotation: Any, root: ViewRoot, depth: int, is_checked: bool) -> Any:
    if not _is_container(value):
        return value
    limits = current_owner().limits
    limits.check("value_depth", depth, f"{root.title} nests too deeply")
    converter = converter_for(type(value))
    if converter is not None and converter.view is not None:
        return _VIEWS[converter.view](value, annotation, root, depth, is_checked)
    if not isinstance(value, tuple):
        return ReadOnly(value)
    types = tuple_item_types(annotation, value)
    items = [
        _wrap(item, types[n] if types else Any, root, depth + 1, is_checked and bool(types))
        for n, item in enumerate(value)
    ]
    return ReadOnly(items, getattr(value, "_fields", ()))


def _is_container(value: object) -> bool:
    converter = converter_for(type(value))
    if converter is None or has_members(type(value)):
        return False
    return converter.kind in ("list", "mapping") or bool(getattr(value, "ndim", 0))


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, View) else value


def _without_events(value: Any) -> Any:
    """Replace an event with its fields, or a mod could link events without limit."""
    return vars(value) if isinstance(value, Record) else value


def _hashable(value: Any, title: str) -> Any:
    if isinstance(value, list):
        return tuple(_hashable(each, title) for each in value)
    if type(value).__hash__ is None:
        raise ModError(f"{title} cannot have a table with named keys as a key or member.")
    return value


def _index(key: Any) -> int:
    """Return a key as an index, or 0 if it is not one."""
    return int(key) if type(key) is int or (type(key) is float and key.is_integer()) else 0


def _depth_of(value: Any) -> int:
    if not isinstance(value, list | tuple | dict):
        return 0
    return 1 + max(map(_depth_of, value.values() if isinstance(value, dict) else value), default=0)


def _equal(first: Any, second: Any) -> bool:
    if hasattr(first, "shape"):
        return bool(first.shape == second.shape and (first == second).all())
    try:
        return bool(first == second)
    except ValueError:  # There are arrays inside.
        return False
