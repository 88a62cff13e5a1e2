"""Live views of the lists, dicts, sets and arrays in exposed fields."""

from __future__ import annotations

import bisect
import contextlib
import copy
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final, NamedTuple
from weakref import WeakValueDictionary

from modhost.bridge.slots import Slot, ViewRoot
from modhost.bridge.view_limits import check_growth, note_repeat
from modhost.bridge.views import ReadOnly, View
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose, has_members
from modhost.core.ownership.owner import current_owner
from modhost.core.ownership.running import this_thread
from modhost.core.values.containers import (
    as_cells,
    is_container,
    keys_after,
    merged,
    replace_inside,
    view_kind,
)
from modhost.core.values.converters import as_key, converter_for, key_order, to_text
from modhost.core.values.data import SCALARS, Record, deep_copy, size_of
from modhost.core.values.signatures import Parameter
from modhost.core.values.validation import accepts_anything, tuple_item_types


class FieldPath(NamedTuple):
    """Where in a field a value is."""

    root: ViewRoot
    depth: int
    annotation: Any
    checked: tuple[Any, Parameter] | None = None
    """The outermost container around it that has to be checked whole after a change, if any."""

    def inside(self, container: Any, annotation: Any, *, is_complete: bool) -> FieldPath:
        """Return the place of an item of the container that is here."""
        checked = self.checked
        if checked is None and not is_complete:
            checked = container, self.root.slot.checks(self.annotation, type(container)).whole
        return FieldPath(self.root, self.depth + 1, annotation, checked)

    def rules(self) -> tuple[int, int, Any]:
        """Return what is equal for two places between which a row can move unchecked."""
        return id(self.checked[0] if self.checked else self.root.value), self.depth, self.annotation


def read_field(slot: Slot, target: object) -> Any:
    """Return the field's value, with a container as a view or a read-only copy."""
    return as_read(slot, target, slot.get(target))


def as_read(slot: Slot, target: object, value: Any) -> Any:
    """Return what `read_field` makes of a value that has been read."""
    if type(value) in SCALARS or type(value) is str or not is_container(value):
        return value
    # Only a second call shows whether a property returns its own container or a new one.
    is_copy = slot.declared.is_computed and slot.get(target) is not value
    if is_copy and not slot.declared.writable:
        return ReadOnly(value, getattr(value, "_fields", ()), not isinstance(value, tuple))
    root = ViewRoot(target, slot, value, is_copy=is_copy)
    return _wrap(value, FieldPath(root, 1, slot.parameter(value).annotation))


def _wrap(value: Any, place: FieldPath) -> Any:
    """Return a container as a view or a read-only copy, and anything else as it is."""
    if not is_container(value):
        return value
    if place.depth > (limits := current_owner().limits).value_depth:
        raise limits.exceeded("value_depth", f"{place.root.title} nests too deeply")
    if kind := view_kind(value):
        return _VIEWS[kind](value, place)
    if not isinstance(value, tuple):
        return ReadOnly(value)
    types = tuple_item_types(place.annotation, value)
    items = [
        _wrap(item, place.inside(value, types[n] if types else Any, is_complete=bool(types)))
        for n, item in enumerate(value)
    ]
    return ReadOnly(tuple(items), getattr(value, "_fields", ()))


class FieldView(View):
    """A view of a container at some depth in a field."""

    weight = 0
    """The bytes that it alone keeps alive, when they were last measured."""

    def __init__(self, container: Any, place: FieldPath) -> None:
        self.root: Final = place.root
        self._container = container
        self._place = place
        self._checks = checks = place.root.slot.checks(place.annotation, type(container))
        self._inner = place.inside(
            container, checks.item.annotation, is_complete=checks.is_complete
        )

    def __weight__(self) -> int:
        return self.weight

    @property
    def identity(self) -> int:
        return id(self._container)

    def kept_alive(self) -> list[Any]:
        return [self.root.value, self._container, self._inner.checked]

    def as_value(self) -> Any:
        limits, container = current_owner().limits, self._items_or_last()
        size = getattr(container, "nbytes", 0) or size_of(container, limits.value_bytes)
        limits.check("value_bytes", size, f"{self.root.title} is too large to copy")
        return self._plain(container, 1)

    @expose
    def is_stale(self) -> bool:
        return self.root.is_replaced()

    def items(self) -> Any:
        """Return its items as `get` would, in a list or a dict, even if the object is gone."""
        if isinstance(contents := self._items_or_last(), dict):
            return {key: self._read(item) for key, item in contents.items()}
        return list(map(self._read, contents))

    def _items_or_last(self) -> Any:
        """Return the contents as the guest sees them, even if the object is gone."""
        return self._container

    def _plain(self, value: Any, depth: int) -> Any:
        """Return what the host would get from an ordinary table with the same contents."""
        if type(value) in SCALARS or type(value) is str:
            return value
        converter = None if has_members(type(value)) else converter_for(type(value))
        if converter is None or converter.kind == "object":
            return deep_copy(value)
        plain = converter.to_plain(value)
        if converter.kind not in ("list", "mapping"):
            if isinstance(plain, View):  # Another mod's table.
                return value
            return to_text(plain) if type(plain) is bytes else self._plain(plain, depth)
        if depth > (limits := current_owner().limits).value_depth:
            raise limits.exceeded("value_depth", f"{self.root.title} nests too deeply")
        if converter.kind == "list":
            return [self._plain(item, depth + 1) for item in plain]
        return {
            as_key(self._plain(key, depth + 1)): self._plain(item, depth + 1)
            for key, item in plain.items()
        }

    def _read(self, item: Any) -> Any:
        return item if type(item) in SCALARS or type(item) is str else _wrap(item, self._inner)

    def _accept(self, value: Any) -> Any:
        """Return a guest's value as an item. A row that only moves within the field is kept."""
        item = self._checks.item
        if type(value) in item.exact:
            return item.check(value, self.root.title)
        if isinstance(value, FieldView) and value._place.rules() == self._inner.rules():
            note_repeat(self.root.value)
            return value._container
        value, limits = _as_value(value), current_owner().limits
        size = size_of(value, limits.value_bytes)
        limits.check("value_bytes", size, f"{self.root.title} would be too large")
        value = deep_copy(value, _without_events)
        depth = self._place.depth + _depth_of(value)
        limits.check("value_depth", depth, f"{self.root.title} would nest too deeply")
        return item.check(value, self.root.title)

    def _change(self, change: Callable[[], object], old: Any = None, new: Any = None) -> None:
        """Make a change that replaces `old` with `new`: all of it, or none."""
        root, container, checked = self.root, self._container, self._inner.checked
        root.check_writable()
        limit = current_owner().limits.value_bytes
        if (growth := size_of(new, limit) - size_of(old, limit)) > 0:
            check_growth(root.value, self._place.depth, container, growth, root.title)
            root.on_grow(growth)
        if checked is None and not root.needs_commit:
            change()
            return
        before = copy.copy(container)
        change()
        try:
            if checked is not None:
                merged(checked[0], checked[1].check(checked[0], root.title))
            root.commit()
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
        self.splice(index, 1, [value])

    @expose
    def splice(self, first: int, count: int, values: Any = ()) -> None:
        """Replace `count` items from `first` on."""
        length, item, values = self.length(), self._checks.item, list(values)
        start, stop = first - 1, first - 1 + count
        # As in a table, nils at the end shorten the list, unless it is meant to hold nils.
        if stop >= length and not item.is_optional:
            while values and values[-1] is None:
                values.pop()
            if not values and 0 < start < length:
                items = self._items()
                while start and items[start - 1] is None:
                    start -= 1
        self.replace(start, stop, values)

    def replace(self, start: int, stop: int, values: list[Any]) -> None:
        """Replace a slice, whose indexes start at 0."""
        length, item = self.length(), self._checks.item
        holds_nil = item.is_optional or type(None) in item.exact
        if start < 0 or (start > length and values) or (not holds_nil and _has_nil(values)):
            problem = f"{self.root.title} is a list of {length}, and cannot have a gap."
            raise ModError(f"{problem} Use table.insert or table.remove.")
        where, new = slice(start, stop), list(map(self._accept, values))
        old = self._items()[where] if start < length else []
        self._change(lambda: self._replace(where, new), old, new)

    @expose
    def reorder(self, order: Any) -> None:
        """Arrange the items by their present indexes."""
        items = self._items()
        if len(order) != len(items):
            raise ModError(f"{self.root.title} changed while it was being sorted.")
        self._change(lambda: self._replace(slice(0, None), [items[index - 1] for index in order]))

    def _items(self) -> Any:
        self.root.target()
        return self._items_or_last()

    def _replace(self, where: slice, new: list[Any]) -> None:
        self._container[where] = new


class _SortedSet:
    """A set's members in order. Its views share one, since `game.tags[i]` makes a view each time.

    A set does not tell of changes, and comparing takes as long as it is large. So that is done
    once for each dispatch, and whenever there is a sign of a change.
    """

    def __init__(self, container: set[Any]) -> None:
        self._container = container
        self._members: list[Any] = []
        self._known: set[Any] = set()
        self._compared_in: int | None = None

    def members(self, *, may_differ: bool = False) -> list[Any]:
        container, dispatch = self._container, this_thread.running.dispatches
        may_differ |= dispatch != self._compared_in or len(container) != len(self._known)
        if may_differ and container != self._known:
            self._members = list(filter(container.__contains__, self._members))
            if added := container - self._known:
                self._members = sorted([*self._members, *added], key=key_order)
            self._known = set(container)
        self._compared_in = dispatch
        return self._members


_sorted_sets: Final[WeakValueDictionary[int, _SortedSet]] = WeakValueDictionary()


class SetView(ListView):
    """A view of a set, as a list that starts out sorted. Adding to it needs no sorting."""

    def __init__(self, container: Any, place: FieldPath) -> None:
        super().__init__(container, place)
        self._sorted = _sorted_sets.setdefault(id(container), _SortedSet(container))
        self._listed: list[Any] | None = None
        """Its own order, once it has been changed by index."""
        self._counts: Counter[Any] = Counter()
        """How often each member is listed, which may be twice, as in the middle of a swap."""
        self._added: dict[Any, None] = {}
        """The members that were added before it was listed."""

    def set(self, key: Any, value: Any) -> None:
        if not isinstance(key, str):
            super().set(key, value)
        elif value is not None and type(value) is not bool:
            raise ModError(f"{self.root.title} is a set, so '{key}' can only be true or nil.")
        elif value and not self.get(key):
            self.splice(self.length() + 1, 0, [key])
        elif not value and self._listed is None and self.get(key):
            self.put(key, removes=True)
        elif not value:
            while self.get(key):
                self.splice(self._items().index(self._accept(key)) + 1, 1)

    def get(self, key: Any) -> Any:
        if isinstance(key, str):  # A guest's own sets are tables of true.
            return self.has(key) or None
        # The game may have exchanged members. A walk begins at one end, and can afford to look.
        items, index = self._items(), _index(key)
        is_inside = 1 < index < len(items)
        if index in (1, len(items)) or (is_inside and items[index - 1] not in self._container):
            self._notice_changes()
        return super().get(key)

    def length(self) -> int:
        self.root.target()
        return len(self._container if self._listed is None else self._items())

    def as_value(self) -> Any:
        self._notice_changes()
        return super().as_value()

    def items(self) -> Any:
        self._notice_changes()
        return super().items()

    def put(self, member: Any, *, removes: bool) -> None:
        """Add or remove a member, as a language with sets of its own does."""
        member = self._accept(member)
        change = self._container.discard if removes else self._container.add
        self._change(lambda: change(member), None, None if removes else member)

    def has(self, member: Any) -> bool:
        self.root.target()
        with contextlib.suppress(ModError):
            return self._accept(member) in self._container
        return False

    def _notice_changes(self) -> None:
        if self._listed is None or self._counts.keys() != self._container:
            self._listed = None
            self._sorted.members(may_differ=True)

    def _items_or_last(self) -> Any:
        if len(self._counts) != len(self._container):
            self._listed = None
        is_sorted = self._listed is None and not self._added
        return self._sorted.members() if is_sorted else self._own_list()

    def _own_list(self) -> list[Any]:
        if self._listed is None:
            members, added = self._sorted.members(may_differ=True), self._added
            self._listed = [each for each in members if each not in added]
            self._listed += (each for each in added if each in self._container)
            self._counts, self._added = Counter(self._listed), {}
        return self._listed

    def _accept(self, value: Any) -> Any:
        return _hashable(super()._accept(value), self.root.title)

    def _replace(self, where: slice, new: list[Any]) -> None:
        if self._listed is None and where.start >= len(self._container):
            self._added.update((each, None) for each in new if each not in self._container)
        else:
            self._items()
            listed = self._own_list()
            old, listed[where] = listed[where], new
            self._counts.update(new)
            for member in old:
                self._counts[member] -= 1
                if not self._counts[member]:
                    del self._counts[member]
                    self._container.discard(member)
        self._container.update(new)

    def _put_back(self, before: Any) -> None:
        merged(self._container, before)
        self._listed = None


@dataclass
class _Row:
    """What all views of one row of an array share."""

    last: Any = None
    """Its cells when it was assigned over. Its views keep those, so that rows can be swapped."""


_rows: Final[WeakValueDictionary[object, _Row]] = WeakValueDictionary()


class ArrayView(ListView):
    """A view of a numpy array. A row is a view of the same memory."""

    def __init__(self, container: Any, place: FieldPath) -> None:
        super().__init__(container, place)
        self._row = _rows.setdefault(_address(container), _Row())

    @property
    def identity(self) -> int:
        return id(self._row)

    def kept_alive(self) -> list[Any]:
        return [self.root.value, self._container.base, self._row.last]

    def set(self, key: Any, value: Any) -> None:
        self.splice(_index(key), 1, [value])

    def splice(self, first: int, count: int, values: Any = ()) -> None:
        array = self._items()
        if len(values) != count or not 1 <= first <= len(array) - count + 1:
            raise ModError(f"{self.root.title} is an array of {len(array)}, and keeps its size.")
        self._replace_cells(slice(first - 1, first - 1 + count), list(map(_as_value, values)))

    def replace(self, start: int, stop: int, values: list[Any]) -> None:
        self.splice(start + 1, stop - start, values)

    def reorder(self, order: Any) -> None:
        self._replace_cells(slice(None), self._items()[[index - 1 for index in order]])

    def _items_or_last(self) -> Any:
        return self._container if self._row.last is None else self._row.last

    def _replace_cells(self, where: slice, values: Any) -> None:
        array, title = self._container, self.root.title
        if not array.flags.writeable:
            raise ModError(f"{title} is read-only. Change a copy of it instead.")
        if self._row.last is not None:
            raise ModError(f"this row of {title} has been replaced. Read it again.")
        cells = as_cells(values, array[where], title)
        rows = array[where] if array.ndim > 1 else ()
        viewed = {_address(row): row.copy() for row in rows if _address(row) in _rows}
        self._change(lambda: array.__setitem__(where, cells))
        for address, last in viewed.items():
            _rows.pop(address, _Row()).last = last
            self.root.on_grow(last.nbytes)


class DictView(FieldView):
    """A view of a dict."""

    kind = "table"
    _is_settled = False

    def __init__(self, container: Any, place: FieldPath) -> None:
        super().__init__(container, place)
        self._may_be_list = not container and self._checks.key.annotation is Any
        """Whether it may be a `{}` that the mod is about to fill as a list."""

    def get(self, key: Any) -> Any:
        self.root.target()
        try:
            key = self._key(key)
        except ModError:  # As in a table, any key can be asked for.
            return None
        return self._read(self._container.get(key))

    def length(self) -> int:
        indexes = range(1, len(self._container) + 1)
        if self.get(1) is None:
            return 0
        return bisect.bisect(indexes, False, key=lambda index: self.get(index) is None)

    def keys(self, after: Any = None) -> list[Any]:
        self.root.target()
        keys = sorted(self._container, key=key_order)
        return keys if after is None else keys_after(keys, self._key(after))

    def as_value(self) -> Any:
        fields = super().as_value()
        indexes = range(1, len(fields) + 1)
        is_list = self._may_be_list and fields and all(index in fields for index in indexes)
        return [fields[index] for index in indexes] if is_list else fields

    def set(self, key: Any, value: Any) -> bool:
        was_empty = not self._container
        self.put(key, value, removes=value is None)
        is_first_index = was_empty and type(self._key(key)) is int
        return is_first_index and accepts_anything(self._place.annotation)

    def has(self, key: Any) -> bool:
        self.root.target()
        with contextlib.suppress(ModError):
            return self._key(key) in self._container
        return False

    def put(self, key: Any, value: Any, *, removes: bool) -> None:
        """Assign or remove an item. Unlike `set`, this can store None."""
        container, key = self._container, self._key(key)
        if self._is_settled:
            raise ModError(f"this table in {self.root.title} is a list now. Read it again.")
        if removes:
            self._change(lambda: container.pop(key, None))
        else:
            old = {key: container[key]} if key in container else {}
            new = {key: self._accept(value)}
            self._change(lambda: container.__setitem__(key, new[key]), old, new)

    @expose
    def settle(self) -> None:
        """Replace the dict with a list, if it was empty and the mod has filled it as a list."""
        fields, root = self._container, self.root
        indexes = range(1, len(fields) + 1)
        if type(fields) is not dict or fields.keys() != set(indexes) or root.is_replaced():
            return
        items, self._is_settled = [fields[index] for index in indexes], True
        if fields is root.value:
            setattr(root.target(), root.slot.name, items)
        else:
            replace_inside(root.value, fields, items, self._place.depth - 1)
            root.commit()

    def _key(self, key: Any) -> Any:
        if key is None or key != key:
            raise ModError(f"{self.root.title} cannot have the key {key!r}.")
        key = int(key) if isinstance(key, float) and key.is_integer() else _as_value(key)
        return _hashable(self._checks.key.check(key, self.root.title), self.root.title)

    def _put_back(self, before: Any) -> None:
        self._container.clear()
        for key, item in before.items():
            self._container[key] = item


_VIEWS: Final[dict[str, type[FieldView]]] = {
    "list": ListView,
    "dict": DictView,
    "set": SetView,
    "array": ArrayView,
}


def _address(array: Any) -> object:
    return array.__array_interface__["data"][0], array.shape, array.strides, array.dtype


def _as_value(value: Any) -> Any:
    return value.as_value() if isinstance(value, View) else value


def _without_events(value: Any) -> Any:
    """Replace an event with its fields, or a mod could link events without limit."""
    return vars(value) if isinstance(value, Record) else value


def _has_nil(values: list[Any]) -> bool:
    return any(each is None for each in values)


def _hashable(value: Any, title: str) -> Any:
    try:
        hash(key := as_key(value))
    except TypeError:
        problem = f"{title} cannot have a table with named keys as a key or member."
        raise ModError(problem) from None
    return key


def _index(key: Any) -> int:
    """Return a key as an index, or 0 if it is not one."""
    return int(key) if type(key) is int or (type(key) is float and key.is_integer()) else 0


def _depth_of(value: Any) -> int:
    if not isinstance(value, list | tuple | dict):
        return 0
    return 1 + max(map(_depth_of, value.values() if isinstance(value, dict) else value), default=0)
