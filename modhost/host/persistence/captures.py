"""The saved functions in a dump, as a graph of what they have captured.

Every question here takes time in proportion to the nodes, however many functions share them.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Final, TypeAlias

from modhost.core.state.definitions import SourceFunction
from modhost.core.state.dump import TAG, Node

Vertex: TypeAlias = str | int
"""A saved call's id as text, or the index of a shared node."""
Follow: TypeAlias = Callable[[str, int], SourceFunction | None]

_COMPARED_DEPTH: Final = 6


class Captures:
    """The functions in the roots of one dump."""

    def __init__(self, roots: dict[str, Node]) -> None:
        self.roots: Final = roots
        self.is_relinked = False
        self._functions: Final = roots.get("functions") or {}
        self._shared: Final = roots.get("shared", [])
        self._tagged: Final[dict[Vertex, list[Node]]] = {}
        self._digests: Final[dict[tuple[int, int], int]] = {}

    def nodes(self, ids: Iterable[int]) -> Iterator[Node]:
        """Yield each node with a tag that the functions of these calls reach."""
        for vertex in self._reach(map(str, ids)):
            yield from self._tagged[vertex]

    def relink(self, follow: Follow, names: Mapping[str, str]) -> None:
        """Make the nodes refer to today's source, or mark them as lost.

        `names` says of each name that the run has if it is a "variable", a "home" or a "value".
        """
        values = defaultdict[str, list[str]](list)
        for joined in (name for name, kind in names.items() if kind == "value"):
            for name in joined.split("|"):
                values[name].append(joined)
        for node in self.nodes(self._functions):
            before = dict(node)
            if node[TAG] == "function":
                self._relink_function(node, follow, names)
            elif node[TAG] == "global":
                _relink_value(node, values)
            self.is_relinked |= node != before
        self._tagged.clear()
        for node in self.nodes(self._functions):
            if node[TAG] == "variable" and node["name"] not in names:
                node["lost"] = f"it uses {node['name']}, which is no longer there."
        for index in self._spoil(_problem)[1]:
            self._shared[index] = {TAG: "variable", "name": self._shared[index]["home"]}
            self.is_relinked, self._tagged[index] = True, []

    def problems(self, problem_of: Callable[[Node], str] = lambda node: "") -> dict[int, str]:
        """Return why each function that cannot be loaded cannot, by its call's id."""
        spoiled, _ = self._spoil(lambda node: _problem(node) or problem_of(node))
        return {int(vertex): text for vertex, text in spoiled.items() if isinstance(vertex, str)}

    def digest(self, id: int, describe: Callable[[Node], Hashable]) -> int | None:
        """Return a hash of a function's code and captures, whatever those are called.

        `describe` returns what stands for a node that is a function, an object or a handle.
        """

        def digest(node: Node, depth: int) -> int:
            if not isinstance(node, dict | list) or not depth:
                return hash(repr(node)) if depth else 0
            if isinstance(node, list):
                return hash(tuple(digest(each, depth - 1) for each in node))
            if (tag := node.get(TAG)) == "ref":
                if (key := (node["to"], depth)) not in self._digests:
                    self._digests[key] = 0
                    self._digests[key] = digest(self._shared[node["to"]], depth)
                return self._digests[key]
            if tag == "cell":
                return digest(node["value"], depth)
            if tag in ("function", "object", "handle"):
                found: Any = describe(node)
                if not isinstance(found, SourceFunction):
                    return hash(found)
                captures = node["captures"]
                names = *found.captures, *sorted(captures.keys() - found.captures)
                return hash((found.shape, digest([captures.get(n) for n in names], depth)))
            return hash(frozenset((key, digest(each, depth - 1)) for key, each in node.items()))

        root = self._functions.get(str(id))
        return None if root is None else digest(root, _COMPARED_DEPTH)

    def _reach(self, starts: Iterable[Vertex]) -> list[Vertex]:
        found = list(seen := dict.fromkeys(starts))
        for vertex in found:
            if vertex not in self._tagged:
                self._tagged[vertex] = list(_tagged(self._node_at(vertex)))
            for node in self._tagged[vertex]:
                if node[TAG] == "ref" and node["to"] not in seen:
                    seen[node["to"]] = None
                    found.append(node["to"])
        return found

    def _node_at(self, vertex: Vertex) -> Node:
        if isinstance(vertex, int):
            return self._shared[vertex]
        return self._functions.get(vertex) if vertex.isdigit() else self.roots.get(vertex)

    @cached_property
    def _stored(self) -> set[Vertex]:
        """What storage has too. That is loaded without whatever it could not keep."""
        return set(self._reach(["storage", "data"]))

    def _spoil(self, problem_of: Callable[[Node], str]) -> tuple[dict[Vertex, str], set[int]]:
        """Return the vertices that reach a problem, and the variables of `awake` that do.

        One of those that play has not assigned begins anew instead, and spoils nothing.
        """
        holders, pending = defaultdict[Vertex, list[Vertex]](list), list[tuple[Vertex, str]]()
        for vertex in self._reach(self._functions):
            for node in self._tagged[vertex]:
                if node[TAG] == "ref":
                    holders[node["to"]].append(vertex)
                elif (problem := problem_of(node)) and vertex not in self._stored:
                    pending.append((vertex, problem))
        spoiled, homes = dict[Vertex, str](), set[int]()
        for vertex, problem in pending:
            match vertex, self._node_at(vertex):
                case int(index), {"$": "cell", "home": str()} as cell if not cell.get("changed"):
                    homes.add(index)
                case _ if vertex not in spoiled:
                    spoiled[vertex] = problem
                    pending += ((holder, problem) for holder in holders[vertex])
        return spoiled, homes

    def _relink_function(self, node: Node, follow: Follow, names: Mapping[str, str]) -> None:
        if (definition := follow(node["file"], node["index"])) is None:
            node["lost"] = "its function is gone, or has changed too much to be recognised."
            return
        saved, file = node["captures"], definition.file
        node["file"], node["index"] = file, definition.index
        captures = {n: saved[n] for n in saved if n in definition.captures or n[:2] == "__"}
        spare = [self._resolved(saved[name]) for name in saved if name not in captures]
        spare = [each for each in spare if type(each) is dict and each.get(TAG) == "cell"]
        missing = [name for name in definition.captures if name not in captures]
        kinds = {n: names.get(f"{file}:{n}") for n in missing if n in definition.from_startup}
        for kind in (None, "home"):
            wanted = [name for name in missing if kinds.get(name) == kind]
            cells = [each for each in spare if ("home" in each) == bool(kind)]
            if len(wanted) == len(cells) == 1:
                captures[wanted[0]] = next(
                    e for e in saved.values() if self._resolved(e) is cells[0]
                )
                cells[0] |= {"home": f"{file}:{wanted[0]}"} if kind else {}
        for name in (each for each in missing if each not in captures):
            captures[name] = {TAG: "variable", "name": f"{file}:{name}"}
            if kinds.get(name) not in ("variable", "home"):
                node["lost"] = f"its function now needs the local '{name}', which was not saved."
        node["captures"] = captures

    def _resolved(self, node: Node) -> Node:
        return self._shared[node["to"]] if type(node) is dict and node.get(TAG) == "ref" else node


def _relink_value(node: Node, values: Mapping[str, list[str]]) -> None:
    """Find a top-level value by all of its names, since one of them may now hold another."""
    names = set(node["name"].removesuffix("|").split("|"))

    def likeness(joined: str) -> tuple[int, int, str]:
        others = set(joined.removesuffix("|").split("|"))
        return len(others & names), -len(others - names), joined

    if candidates := [joined for name in names for joined in values.get(name, ())]:
        node["name"] = max(candidates, key=likeness)
    else:
        node["lost"] = f"it captured {min(names)}, which the mod no longer defines."


def _problem(node: Node) -> str:
    if node[TAG] == "lost" and "what" in node:
        cure = "Capture data instead, or make the call inside mod.keep."
        return f"it needs {node['what']}, which cannot be kept. {cure}"
    return str(node.get("lost", ""))


def _tagged(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        if type(node := pending.pop()) is list:
            pending += node
        elif type(node) is dict:
            if TAG in node:
                yield node
            pending += node.values()
