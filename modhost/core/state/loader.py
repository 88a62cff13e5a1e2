"""Turning nodes, which may come from a stranger, into Python values."""

import enum
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping
from types import MemberDescriptorType
from typing import Any, Final

from modhost.core.state.dump import TAG, Dump, Node
from modhost.core.state.dumper import (
    CONTAINERS,
    FACTORIES,
    ITEMS,
    MAX_DEPTH,
    Unregistered,
    container_base,
)
from modhost.core.state.referents import Referents
from modhost.core.values.converters import to_bytes

LOST: Final = object()
"""Stands for a value that could not be kept, or is gone."""

_MUTABLE: Final = {"mapping": dict, "counter": Counter, "set": set}
_MAX_KEY_SIZE: Final = 100_000  # A tuple that shares its parts can take for ever to hash.
_BUILDING: Final = object()


class Loader:
    """Loads one dump. It constructs only built-in types and `classes`, and imports nothing.

    Given the old value, it reuses its containers, which the mod may hold in variables.
    Invalid data raises `ValueError`.
    """

    def __init__(
        self, dump: Dump, referents: Referents, classes: Mapping[str, type] | None = None
    ) -> None:
        self.roots = dump.roots()
        self.classes: Final = {} if classes is None else classes
        self.pending_classes: Final[set[str]] = set()
        self.removed: Final[list[tuple[dict[Any, Any], Any, Any]]] = []
        """The entries that reused dicts had, and the dump did not."""
        self._referents = referents
        self._shared = _expect(self.roots.get("shared", []), list)
        self._built: dict[int, tuple[Any, int]] = {}
        self._unfilled: dict[int, tuple[Any, Node]] = {}
        self._reused: dict[int, Any] = {}
        self._storage: Any = None
        self._size = 0
        referents.objects[:] = map(referents.game_objects.resolve, dump.references)

    def load_storage(self, into: dict[Any, Any]) -> dict[Any, Any]:
        node = _expect(self.roots.get("storage", {}), dict)
        if node.get(TAG, "mapping") != "mapping":
            raise ValueError("its storage must be a mapping")
        self._storage = self._reused[id(into)] = into
        self._unfilled[-1] = into, node
        self.load(None)
        return into

    def load(self, node: Node, old: Any = None) -> Any:
        try:
            value = self.build(node, old, 0)
            while self._unfilled:
                self.fill(*self._unfilled.popitem()[1], 0)
        except (TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError(f"a value is malformed ({type(error).__name__})") from None
        finally:
            self._unfilled.clear()
        return None if value is LOST else value

    def leave_alone(self, containers: Mapping[int, Any]) -> None:
        """Reuse none of these, which are given by id."""
        self._reused.update(containers)

    def relink(self, roots: dict[str, Node]) -> None:
        """Take the same dump's nodes again, after its functions' have been changed."""
        self.roots, self._shared = roots, roots.get("shared", [])

    def shared_values(self) -> dict[int, Any]:
        return {number: value for number, (value, _) in self._built.items()}

    def set_shared_values(self, values: Mapping[int, Any]) -> None:
        self._built.update((number, (value, 1)) for number, value in values.items())

    def build(self, node: Node, old: Any, depth: int) -> Any:
        self._size += 1
        if type(node) is not dict and type(node) is not list:
            return node
        if depth > MAX_DEPTH:
            raise ValueError("a value nests too deeply")
        if type(node) is dict and node.get(TAG) == "ref":
            return self._follow(node["to"], old)
        if (value := self.empty(node, old)) is None:
            return self.whole(node, depth)
        self.fill(value, node, depth)
        return value

    def empty(self, node: Node, old: Any) -> Any:
        """Return the object that `fill` completes, or None if the value is made in one step."""
        kind = "list" if type(node) is list else node.get(TAG, "mapping")
        new: Any = [] if type(node) is list else None
        if kind in _MUTABLE:
            new = _MUTABLE[kind]()
        elif kind == "defaultdict":
            new = defaultdict(FACTORIES[node["factory"]])
        elif kind == "deque":
            new = deque(maxlen=node["maxlen"])
        elif kind == "instance":
            new = self._instance(_expect(node["class"], str))
        is_alike = all(
            getattr(old, name, None) == getattr(new, name, None)
            for name in ("default_factory", "maxlen", "class_name")
            if type(new) in (defaultdict, deque, Unregistered)
        )
        if new is None or type(old) is not type(new) or id(old) in self._reused or not is_alike:
            return new
        self._reused[id(old)] = old
        return old

    def whole(self, node: Node, depth: int) -> Any:
        match node:
            case {"$": "inf" | "-inf" | "nan" as name}:
                return float(name)
            case {"$": "bytes" | "bytearray" as kind, "text": str(text)}:
                return to_bytes(text) if kind == "bytes" else bytearray(to_bytes(text))
            case {"$": "tuple", "items": list(items)}:
                return tuple(self._items(items, (), depth))
            case {"$": "frozenset", "items": list(items)}:
                return frozenset(self._members(items, depth))
            case {"$": "instance", "class": name, "fields": fields}:
                cls: Any = self.classes[name]
                contents = self.build(fields, None, depth)[ITEMS]
                if issubclass(cls, enum.Enum):
                    return _member(cls, contents)
                return (tuple if issubclass(cls, tuple) else frozenset).__new__(cls, contents)
            case {"$": "storage"}:
                return self._storage
            case {"$": "lost"}:
                return LOST
        return LOST if (found := self._referents.resolve(node)) is None else found

    def fill(self, target: Any, node: Node, depth: int) -> None:
        if type(node) is list:
            target[:] = self._items(node, target, depth)
        elif node.get(TAG) == "instance":
            self._fill_instance(target, node["fields"], depth)
        elif isinstance(target, dict):
            self._fill_dict(target, node, depth)
        elif isinstance(target, set):
            members = self._members(node["items"], depth)
            target.clear()
            target.update(members)
        else:
            items = self._items(node["items"], list(target), depth)
            target.clear()
            target.extend(items)

    def _follow(self, number: Any, old: Any) -> Any:
        if type(number) is not int or not 0 <= number < len(self._shared):
            raise ValueError("a value refers to nothing")
        if number not in self._built:
            node, size = self._shared[number], self._size
            self._built[number] = _BUILDING, 0
            if type(node) in (dict, list) and (value := self.empty(node, old)) is not None:
                self._unfilled[number] = value, node
            else:
                value = self.build(node, None, 0)
            self._built[number] = value, self._size - size
            return value
        value, size = self._built[number]
        if value is _BUILDING:
            raise ValueError("a tuple or a reference contains itself")
        self._size += size
        return value

    def _key(self, node: Node, depth: int) -> Any:
        size = self._size
        key = self.build(node, None, depth + 1)
        if self._size - size > _MAX_KEY_SIZE:
            raise ValueError("a key is too large")
        is_shared = type(node) is dict and node.get(TAG) == "ref"
        if is_shared and (unfilled := self._unfilled.pop(node["to"], None)):
            self.fill(*unfilled, 0)  # Its hash may depend on its fields.
        return key

    def _members(self, nodes: list[Node], depth: int) -> list[Any]:
        members = [self._key(node, depth) for node in _expect(nodes, list)]
        return [each for each in members if each is not LOST]

    def _items(self, nodes: list[Node], old: Any, depth: int) -> list[Any]:
        items = (
            self.build(node, old[index] if index < len(old) else None, depth + 1)
            for index, node in enumerate(_expect(nodes, list))
        )
        return [None if each is LOST else each for each in items]

    def _fill_dict(self, target: dict[Any, Any], node: dict[str, Any], depth: int) -> None:
        old, new = dict(target), {}
        for key, item in _expect(node["items"], list) if TAG in node else node.items():
            if type(key) is not str and (key := self._key(key, depth)) is LOST:
                continue
            value = self.build(item, old.get(key), depth + 1)
            if value is not LOST or "what" not in item:
                new[key] = None if value is LOST else value
        self.removed.extend((target, key, item) for key, item in old.items() if key not in new)
        dict.clear(target)
        dict.update(target, new)

    def _instance(self, name: str) -> Any:
        if (cls := self.classes.get(name)) is None:
            self.pending_classes.add(name)
            unregistered = Unregistered()
            unregistered.class_name = name
            return unregistered
        if issubclass(cls, tuple | frozenset | enum.Enum):
            return None
        base = container_base(cls) or object
        return base.__new__(cls)

    def _fill_instance(self, target: Any, node: Node, depth: int) -> None:
        if _expect(node, dict).get(TAG, "mapping") != "mapping":
            raise ValueError("an instance's fields must be a mapping")
        if isinstance(target, Unregistered):
            self._fill_dict(target, node, depth)
            return
        fields = getattr(target, "__dict__", {})
        self._fill_dict(fields, node, depth)
        if (contents := fields.pop(ITEMS, None)) is not None and isinstance(target, CONTAINERS):
            base = container_base(type(target))
            base.clear(target)
            (base.update if base in (dict, set) else base.extend)(target, contents)
        for name in list(fields):
            slot = getattr(type(target), str(name), None)
            if isinstance(slot, MemberDescriptorType):
                slot.__set__(target, fields.pop(name))


def load_value(dump: Dump, referents: Referents, classes: Mapping[str, type] | None = None) -> Any:
    """Return the value that `dump_value` was given."""
    loader = Loader(dump, referents, classes)
    return loader.load(loader.roots.get("value"))


def _member(cls: type[enum.Enum], value: Any) -> enum.Enum:
    """Return an enum's member without calling the class, whose `_missing_` is the mod's code."""
    if issubclass(cls, enum.Flag):
        combine: Callable[[type, Any], enum.Enum] = vars(enum.Flag)["_missing_"].__func__
        known = cls._value2member_map_
        return known[value] if value in known else combine(cls, value)
    for member in cls.__members__.values():
        if member._value_ == value:
            return member
    raise ValueError(f"{cls.__name__} has no member with the stored value")


def _expect(node: Node, cls: type) -> Any:
    if type(node) is not cls:
        raise ValueError(f"a {cls.__name__} was expected")
    return node
