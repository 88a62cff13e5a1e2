"""Turning a graph of Python values into nodes."""

import enum
import math
import numbers
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Mapping
from types import MemberDescriptorType
from typing import Any, ClassVar, Final

from modhost.core.limits import INTEGER_BITS
from modhost.core.state.dump import TAG, Dump, Node
from modhost.core.state.referents import Referents, is_from_mod, lost
from modhost.core.values.converters import converter_for, key_order, to_text
from modhost.core.values.data import Record

FACTORIES: Final = {
    each.__name__: each
    for each in (int, float, bool, str, bytes, list, dict, set, frozenset, tuple, deque, Counter)
}
"""What a `defaultdict` may make."""
ITEMS: Final = "$items"
"""The field for the contents of an instance whose class extends a container or an enum."""
CONTAINERS: Final = (dict, list, set, frozenset, tuple, deque)
MAX_DEPTH: Final = 66
"""How deeply the nodes inside one root or shared node may nest."""

_SHARED_TEXT: Final = 64
_ATOMS: Final = frozenset({type(None), bool, int, float, str})
_SAFE_INTEGER: Final = 1 << 64


class Unregistered(dict[Any, Any]):
    """The fields of an instance, until `mod.storable` gives its class."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    class_name = ""


class Dumper:
    """Makes one dump. What is referred to twice, or lies very deep, becomes a shared node."""

    spill_depth: ClassVar[int] = 24
    """The depth from which a container that can change is a shared node."""

    def __init__(self, referents: Referents, classes: Mapping[str, type] | None = None) -> None:
        self.referents: Final = referents
        self.unregistered: Final[set[str]] = set()
        """The mods' classes whose instances were dumped as plain data."""
        self._names = {cls: name for name, cls in (classes or {}).items()}
        self._shared: list[Node] = []
        self._places: dict[Any, tuple[Any, Any, Any]] = {}
        """Each value seen, and where its node is. Keeping the value keeps its id unique."""
        self._references: dict[Any, Node] = {}
        self._deferred: deque[tuple[int, Any]] = deque()
        self._roots: dict[str, Node] = {}

    def add(self, name: str, value: Any) -> None:
        if name == "storage":
            self._references[id(value)] = {TAG: "storage"}
            self.fill(self._roots, name, value, 0)
        else:
            self.put(self._roots, name, value, 0)
        while self._deferred:
            number, value = self._deferred.popleft()
            self.fill(self._shared, number, value, 0)

    def roots(self) -> dict[str, Node]:
        return self._roots | {"shared": self._shared}

    def has_seen(self, value: Any) -> bool:
        return id(value) in self._places or id(value) in self._references

    def put(self, holder: Any, key: Any, value: Any, depth: int) -> None:
        """Set `holder[key]` to the node for `value`."""
        cls = type(value)
        if cls in _ATOMS and (cls is not str or len(value) < _SHARED_TEXT):
            is_plain = cls is not float and (cls is not int or abs(value) < _SAFE_INTEGER)
            holder[key] = value if is_plain else _number(value)
            return
        identity = value if cls is str else id(value)
        if identity not in self._references and identity in self._places:
            _, first, first_key = self._places[identity]
            self._share(identity, first[first_key])
            first[first_key] = self._references[identity]
        if identity in self._references:
            holder[key] = self._references[identity]
        elif cls not in (dict, list, str) and (node := self.leaf(value)) is not NotImplemented:
            holder[key] = node
        elif cls is tuple and len(value) < _SHARED_TEXT and _ATOMS.issuperset(map(type, value)):
            self.fill(holder, key, value, depth)  # Python may or may not share equal ones.
        elif depth >= MAX_DEPTH:
            holder[key] = lost("a tuple that nests too deeply")
        else:
            self._places[identity] = value, holder, key
            if depth < self.spill_depth or isinstance(value, str | tuple | frozenset | enum.Enum):
                self.fill(holder, key, value, depth)
            else:
                self.put_shared(holder, key, value)

    def put_shared(self, holder: Any, key: Any, value: Any) -> None:
        self._deferred.append((len(self._shared), value))
        holder[key] = self._share(id(value), None)

    def leaf(self, value: Any) -> Node:
        """Return the node for a value that has no members to dump, or else `NotImplemented`."""
        cls = type(value)
        if cls in self._names:
            return NotImplemented
        if isinstance(value, enum.Enum):
            if is_from_mod(cls):
                self.unregistered.add(f"the class {cls.__name__}")
            return self._atom(value.value)
        if isinstance(value, bytes | bytearray):
            kind = "bytes" if isinstance(value, bytes) else "bytearray"
            return {TAG: kind, "text": str(to_text(bytes(value)))}
        is_scalar = cls.__module__ == "numpy" and getattr(value, "shape", None) == ()
        if is_scalar or isinstance(value, str | float | numbers.Integral):
            converter = converter_for(cls)
            return self._atom(converter.to_plain(value) if converter else value)
        if isinstance(value, (*CONTAINERS, Record)) or is_from_mod(cls):
            return NotImplemented
        return self.referents.describe(value)

    def expand(self, node: dict[str, Any], value: Any, depth: int) -> None:
        """Fill `node` for any value but a string, a list or a dict with string keys."""
        is_data = isinstance(value, Unregistered)
        name = value.class_name if is_data else self._names.get(type(value))
        if name is not None:
            node.update({TAG: "instance", "class": name, "fields": None})
            self.fill(node, "fields", dict(value) if is_data else fields(value), depth)
        elif isinstance(value, dict):
            node[TAG] = "counter" if isinstance(value, Counter) else "mapping"
            factory = getattr(value, "default_factory", None)
            if isinstance(value, defaultdict) and factory in FACTORIES.values():
                node.update({TAG: "defaultdict", "factory": factory.__name__})  # type: ignore[union-attr]
            elif factory is not None:
                self.unregistered.add("a defaultdict of anything but a built-in type")
            node["items"] = [self.items(pair, depth) for pair in list(value.items())]
        else:
            node[TAG] = container_base(value.__class__).__name__
            if isinstance(value, deque):
                node["maxlen"] = value.maxlen
            is_set = isinstance(value, set | frozenset)
            node["items"] = self.items(sorted(value, key=self._order) if is_set else value, depth)

    def items(self, values: Iterable[Any], depth: int) -> list[Node]:
        nodes = list(values)
        for index, item in enumerate(nodes):
            self.put(nodes, index, item, depth + 1)
        return nodes

    def is_plain(self, value: Any) -> bool:
        """Return whether a value is dumped without its class."""
        return type(value) not in self._names and not isinstance(value, Unregistered)

    def fill(self, holder: Any, key: Any, value: Any, depth: int) -> None:
        """Put a value's node in place before its members, which may refer back to it."""
        if type(value) not in (dict, list, str) and self.is_plain(value):
            if is_from_mod(type(value)):
                self.unregistered.add(f"the class {type(value).__name__}")
            elif isinstance(value, OrderedDict):
                self.unregistered.add("an OrderedDict")
            if isinstance(value, list) or not isinstance(value, CONTAINERS):
                value = list(value) if isinstance(value, list) else fields(value)
        if type(value) is str:
            holder[key] = value
        elif type(value) is list or (type(value) is dict and _has_text_keys(value)):
            node: Any = value.copy()
            holder[key] = node
            for inner, item in list(enumerate(node) if type(node) is list else node.items()):
                self.put(node, inner, item, depth + 1)
        else:
            holder[key] = node = {}
            self.expand(node, value, depth)

    def _share(self, identity: Any, node: Node) -> Node:
        self._references[identity] = {TAG: "ref", "to": len(self._shared)}
        self._shared.append(node)
        return self._references[identity]

    def _atom(self, value: Any) -> Node:
        if type(value) not in _ATOMS:
            return lost("an enum whose class is not storable")
        return _number(value) if type(value) in (int, float) else value

    def _order(self, member: Any) -> tuple[Any, str]:
        if type(member) in _ATOMS:
            return key_order(member), ""
        key = self.referents.game_objects.key_of(member)
        return key_order(member), repr(fields(member) if is_from_mod(type(member)) else key)


def container_base(cls: type) -> Any:
    """Return the built-in container that a class is or extends, or None."""
    return next((each for each in CONTAINERS if issubclass(cls, each)), None)


def fields(value: Any) -> dict[str, Any]:
    """Return an instance's attributes and slots, and any contents that it has as a container."""
    if isinstance(value, enum.Enum):
        return {ITEMS: value.value}
    base = container_base(value.__class__)  # A sandbox's view gives the class that it stands for.
    found = dict(getattr(value, "__dict__", {})) | ({ITEMS: base(value)} if base else {})
    if not isinstance(value, Record):
        for cls in type(value).__mro__[:-1]:
            for name, slot in vars(cls).items():
                if isinstance(slot, MemberDescriptorType) and hasattr(value, name):
                    found[name] = slot.__get__(value)
    return found


def dump_value(value: Any, referents: Referents, classes: Mapping[str, type] | None = None) -> Dump:
    """Return a dump whose one root is called "value"."""
    dumper = Dumper(referents, classes)
    dumper.add("value", value)
    return Dump.of(dumper.roots(), referents.references())


def _has_text_keys(mapping: dict[Any, Any]) -> bool:
    return TAG not in mapping and all(type(key) is str for key in mapping)


def _number(value: float) -> Node:
    if isinstance(value, int):
        is_too_long = value.bit_length() > INTEGER_BITS.value
        return lost(f"an integer of over {INTEGER_BITS.value:,} bits") if is_too_long else value
    return value if math.isfinite(value) else {TAG: str(value)}
