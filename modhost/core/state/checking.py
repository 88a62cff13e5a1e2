"""Checking a dump from a file, and finding what a dump could not keep."""

from collections.abc import Iterator
from typing import Any, Final

from modhost.core.state.dump import TAG, Dump, Node, tagged_nodes
from modhost.core.state.loader import Loader
from modhost.core.state.referents import GameObjects, Referents

_CODE: Final[dict[str, dict[str, type]]] = {
    "function": {"file": str, "index": int, "captures": dict},
    "cell": {"value": object},
    "method": {"function": object, "self": object},
    "partial": {"function": object, "args": list, "keywords": dict},
    "variable": {"name": str},
    "global": {"name": str},
    "persistent": {"path": list},
}
"""The nodes that only a timer's function has, and their fields."""
_PROBLEMS_SHOWN: Final = 20


class _Checker(Loader):
    """Loads any mod's dump without the mod, and so without its functions."""

    allows_code = False

    def empty(self, node: Node, old: Any) -> Any:
        is_code = self.allows_code and type(node) is dict and node.get(TAG) in _CODE
        return _Code() if is_code else super().empty(node, old)

    def fill(self, target: Any, node: Node, depth: int) -> None:
        if type(target) is not _Code:
            return super().fill(target, node, depth)
        for name, cls in _CODE[node[TAG]].items():
            if not isinstance(node[name], cls) or (cls is dict and TAG in node[name]):
                raise ValueError(f"a {node[TAG]}'s {name} is malformed")
            self.build(node[name], None, depth)
        return None


class _Code:
    """Stands in for a function, or a part of one."""


def check_mod_values(dump: Dump) -> None:
    """Raise `ValueError` unless a mod of either language can load this."""
    checker = _Checker(dump, Referents(GameObjects()))
    checker.load_storage({})
    data, functions = checker.roots.get("data", []), checker.roots.get("functions", {})
    if type(data) is not list or not all(type(each) is list and len(each) == 2 for each in data):
        raise ValueError("its data must be a list of pairs")
    if not all(isinstance(table, dict | list) for _, table in checker.load(data)):
        raise ValueError("an object's data must be a table")
    if type(functions) is not dict or TAG in functions:
        raise ValueError("its functions must be a mapping")
    if not all(id.isascii() and id.isdigit() and len(id) < 17 for id in functions):
        raise ValueError("its functions must be listed by their calls' ids")
    checker.allows_code = True
    checker.load(functions)


def losses(
    dump: Dump, roots: dict[str, str], *, in_file: bool, only_keys: bool = False, first: int = 0
) -> list[str]:
    """Describe what the dump lacks. `roots` has the name for a message of each root to look in.

    A file also lacks the game objects that have no key. A list's indexes begin at `first`.
    """
    keyless = {n for n, each in enumerate(dump.references) if in_file and each.target is not None}
    if not keyless and (only_keys or b'"$":"lost","what"' not in dump.text):
        return []
    found = list(_losses(dump.roots(), roots, keyless, first, only_keys))
    more = len(found) - _PROBLEMS_SHOWN
    return [*found[:_PROBLEMS_SHOWN], f"{more} more values are left out."] if more > 0 else found


def _losses(
    nodes: dict[str, Node], roots: dict[str, str], keyless: set[int], first: int, only_keys: bool
) -> Iterator[str]:
    for root, name in roots.items():
        top = nodes.get(root)
        if root == "data" and top:
            top = {TAG: "mapping", "items": top}
        for path, node in tagged_nodes(top, nodes.get("shared", []), name, first=first):
            if node[TAG] == "lost" and "what" in node and not only_keys:
                yield (
                    f"{path} holds {node['what']}, which cannot be stored and is left out. "
                    "Store data, game objects, or instances of a class given to mod.storable."
                )
            elif node[TAG] == "object" and node["number"] in keyless:
                yield (
                    f"{path} holds a game object for which the game's key_of has no key, "
                    "so it is left out. Store its name or id instead."
                )
