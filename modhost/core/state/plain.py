"""Plain data: nodes that form a tree, and name no class, function or game object."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Final, NamedTuple, TypeAlias

from modhost.core.state.dump import TAG, Dump, Node, to_json
from modhost.core.state.dumper import FACTORIES, MAX_DEPTH, Dumper
from modhost.core.state.loader import Loader
from modhost.core.state.referents import GameObjects, Referents, is_from_mod, lost

Entries: TypeAlias = dict[bytes, bytes]
"""The JSON of each value of a table, by the JSON of its key."""

_DEPTH: Final = MAX_DEPTH - 2
_SCALARS: Final = ("inf", "-inf", "nan", "bytes", "bytearray")
_SEQUENCES: Final = ("tuple", "set", "frozenset", "deque")
_MAPPINGS: Final = ("mapping", "counter", "defaultdict")
_CYCLE: Final = "a table that contains itself"


class PlainDumper(Dumper):
    """A `Dumper` to which the mod's storage, and any instance of its classes, is lost."""

    def __init__(self, storage: object) -> None:
        super().__init__(Referents(GameObjects()))
        self._references[id(storage)] = lost("mod.storage itself")

    def leaf(self, value: Any) -> Node:
        if is_from_mod(type(value)):
            return lost(f"an instance of {type(value).__name__}")
        if isinstance(value, defaultdict) and value.default_factory not in FACTORIES.values():
            return lost("a defaultdict of anything but a built-in type")
        return super().leaf(value)


class _Tree(NamedTuple):
    """A node without references, and about how many bytes its JSON takes."""

    node: Node
    size: int


class _NotPlainError(ValueError):
    """Says what a value holds that is not plain data."""


class PlainTable:
    """The table at a dump's root "storage", with each of its keys as a tree of its own."""

    def __init__(self, roots: dict[str, Node]) -> None:
        self.refused: Final[dict[bytes, str]] = {}
        """What is not plain under each key, by the key's JSON."""
        self.size = 0
        """About how many bytes `entries` would take, which sharing can make far too many."""
        self._shared = roots.get("shared", [])
        self._followed: dict[tuple[int, int], _Tree | str] = {}
        self._open: set[int] = set()
        self._pairs: list[tuple[Node, Node]] = []
        for key, value in _pairs(roots.get("storage", {})):
            name = _Tree(..., 0)
            try:
                name = self._tree(key, 1)
                tree = self._tree(value, 1)
            except _NotPlainError as error:
                is_shown = name.node is not ... and name.size < 10_000
                self.refused[to_json(name.node) if is_shown else b"..."] = str(error)
            else:
                self._pairs.append((name.node, tree.node))
                self.size += name.size + tree.size

    def entries(self) -> Entries:
        return {to_json(key): to_json(value) for key, value in self._pairs}

    def _tree(self, node: Node, depth: int) -> _Tree:
        if not isinstance(node, dict | list):
            return _Tree(node, len(str(node)) + 1)
        if depth > _DEPTH:
            raise _NotPlainError(f"tables that nest over {_DEPTH} deep")
        if isinstance(node, list):
            trees = [self._tree(each, depth + 1) for each in node]
            return _Tree([each.node for each in trees], 2 + sum(each.size for each in trees))
        if TAG not in node:
            values, size = self._tree([*node.values()], depth)
            return _Tree(dict(zip(node, values, strict=True)), size + sum(map(len, node)))
        tag = node[TAG]
        if tag == "ref":
            return self._follow(node["to"], depth)
        if tag in _SCALARS:
            return _Tree(node, len(str(node)))
        if tag in _SEQUENCES:
            items, size = self._tree(node["items"], depth)
        elif tag in _MAPPINGS:
            trees = [self._tree(pair, depth) for pair in node["items"]]
            items, size = [each.node for each in trees], sum(each.size for each in trees)
        else:
            raise _NotPlainError(_CYCLE if tag == "storage" else node.get("what", "a game object"))
        return _Tree(node | {"items": items}, size + 2)

    def _follow(self, number: int, depth: int) -> _Tree:
        if number in self._open:
            raise _NotPlainError(_CYCLE)
        if (number, depth) not in self._followed:
            self._open.add(number)
            try:
                self._followed[number, depth] = self._tree(self._shared[number], depth)
            except _NotPlainError as error:
                self._followed[number, depth] = str(error)
            finally:
                self._open.remove(number)
        if isinstance(found := self._followed[number, depth], str):
            raise _NotPlainError(found)
        return found


def entries_from_node(node: Node) -> Entries:
    """Return the entries of a table from a file. Raise `ValueError` unless it is plain data."""
    try:
        table = PlainTable({"storage": node})
        plain_dict(Dump.of({"storage": node}))
    except (TypeError, LookupError, AttributeError, RecursionError):
        raise ValueError("a value is malformed") from None
    if type(node) is not dict or table.refused:
        raise ValueError("it is not a table of plain data")
    return table.entries()


def entries_to_json(entries: Entries) -> bytes:
    """Return the node of a table as JSON, with a line for each key."""
    if all(key.startswith(b'"') for key in entries) and to_json(TAG) not in entries:
        return b"{%s\n}" % b",".join(b"\n%s:%s" % each for each in entries.items())
    items = b",".join(b"\n[%s,%s]" % each for each in entries.items())
    return b'{"$":"mapping","items":[%s\n]}' % items


def dump_entries(entries: Entries) -> Dump:
    """Return a dump that has the table as its root "storage"."""
    return Dump.from_text(b'{"storage":%s}' % entries_to_json(entries))


def plain_dict(dump: Dump) -> dict[Any, Any]:
    """Return the table at a dump's root "storage" as Python data."""
    return Loader(dump, Referents(GameObjects())).load_storage({})


def _pairs(node: dict[str, Any]) -> Iterable[Any]:
    return list(node["items"]) if TAG in node else node.items()
