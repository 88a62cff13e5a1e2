"""A graph of values as immutable data."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Final, Self, TypeAlias

from modhost.core.text import shorten

Node: TypeAlias = Any
"""JSON data. An object with the key "$" stands for something that JSON lacks."""

TAG: Final = "$"
_PATH_LENGTH: Final = 200


def to_json(data: Node) -> bytes:
    return json.dumps(data, separators=(",", ":"), allow_nan=False).encode()


@dataclass(frozen=True, eq=False)
class Reference:
    """A game object: its key or, if it has none, the object. With neither it is gone."""

    key: Any = None
    target: Any = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and (other.key, id(other.target)) == (
            self.key,
            id(self.target),
        )


@dataclass(frozen=True)
class Dump:
    """Named values, the nodes that they share, and the game objects that they refer to."""

    packed: bytes
    references: tuple[Reference, ...] = ()

    @classmethod
    def of(cls, roots: Mapping[str, Node], references: tuple[Reference, ...] = ()) -> Self:
        used = {name: node for name, node in roots.items() if node or name == "value"}
        return cls.from_text(to_json(used), references)

    @classmethod
    def from_text(cls, text: bytes, references: tuple[Reference, ...] = ()) -> Self:
        return cls(zlib.compress(text, 1), references)

    @classmethod
    def from_data(cls, data: Mapping[str, Node]) -> Self:
        """Return the dump that `to_data` wrote. Only loading it shows whether it is valid."""
        roots = dict(data)
        if not isinstance(keys := roots.pop("objects", []), list):
            raise ValueError("its objects must be a list")
        return cls.of(roots, tuple(map(Reference, keys)))

    @property
    def text(self) -> bytes:
        return zlib.decompress(self.packed)

    def roots(self) -> dict[str, Node]:
        """Return the values by name, with the shared nodes under "shared"."""
        roots: dict[str, Node] = json.loads(self.text)
        return roots

    def to_data(self) -> dict[str, Node]:
        keys = [each.key for each in self.references]
        return self.roots() | ({"objects": keys} if keys else {})


EMPTY: Final = Dump.of({})


def tagged_nodes(
    root: Node, shared: list[Node], name: str = "", *, first: int = 0
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the path and the node of everything with a tag. References are followed once."""
    pending, seen = [(name, root)], set()
    while pending:
        path, node = pending.pop()
        if not isinstance(node, list | dict):
            continue
        if isinstance(node, dict) and TAG in node:
            yield path, node
            if node[TAG] == "ref":
                if node["to"] not in seen:
                    seen.add(node["to"])
                    pending.append((path, shared[node["to"]]))
                continue
        inner = [each for each in _members(node, first) if isinstance(each[1], list | dict)]
        pending += ((_extended(path, key), item) for key, item in reversed(inner))


def _members(node: Any, first: int) -> Iterator[tuple[Any, Node]]:
    """Yield a node's children, each with its key, or with None if it adds nothing to the path."""
    if isinstance(node, list):
        yield from enumerate(node, first)
    elif TAG not in node:
        yield from node.items()
    elif node[TAG] in ("mapping", "counter", "defaultdict"):
        for key, item in node["items"]:
            yield None, key
            yield ... if isinstance(key, list | dict) else key, item
    else:
        yield from ((None, item) for item in node.values())


def _extended(path: str, key: Any) -> str:
    if key is None or len(path) >= _PATH_LENGTH:
        return path
    return f"{path}[{'...' if key is ... else shorten(repr(key), _PATH_LENGTH)}]"
