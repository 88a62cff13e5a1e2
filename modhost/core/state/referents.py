"""What a dump refers to instead of copying: game objects, `mod`, and handles."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Final

from modhost.core.expose import has_members, noun_of
from modhost.core.faults import MOD_MARK
from modhost.core.functions import is_function
from modhost.core.state.dump import TAG, Node, Reference
from modhost.core.text import with_article

_KERNEL: Final = tuple(
    f"modhost.{each}."
    for each in ("core", "events", "hooks", "host", "lua", "scripts", "services", "ui")
)
_LIBRARIES: Final = sys.stdlib_module_names | {"numpy"}


def lost(what: str | None = None) -> Node:
    """Return the node for `what`, which cannot be kept or, with None, for an object now gone."""
    return {TAG: "lost"} if what is None else {TAG: "lost", "what": what}


def is_from_mod(cls: type) -> bool:
    return hasattr(sys.modules.get(cls.__module__), MOD_MARK)


def is_from_kernel(cls: type) -> bool:
    return str(cls.__module__).startswith(_KERNEL)


def is_gone(target: object) -> bool:
    return target is None or (hasattr(type(target), "disposed") and bool(target.disposed))  # type: ignore[attr-defined]


@dataclass(frozen=True)
class GameObjects:
    """The game's `key_of` and `object_for`."""

    key_of: Callable[[Any], Any] = lambda target: None
    object_for: Callable[[Any], Any] = lambda key: None

    def reference(self, target: object) -> Reference:
        if is_gone(target):
            return Reference()
        key = self.key_of(target)
        return Reference(None, target) if key is None else Reference(key)

    def resolve(self, reference: Reference) -> Any:
        target = reference.target if reference.key is None else self.object_for(reference.key)
        return None if is_gone(target) else target

    def includes(self, value: object) -> bool:
        cls = type(value)
        if self.key_of(value) is not None:
            return True
        if is_from_kernel(cls) or is_from_mod(cls):
            return False
        return has_members(cls) or cls.__module__.partition(".")[0] not in _LIBRARIES


@dataclass
class Referents:
    """Converts between objects and their nodes, for one dump or one load."""

    game_objects: GameObjects
    named: dict[str, Any] = field(default_factory=dict)
    """The objects that each run of the mod has, such as "mod" and "mod.game"."""
    describe_handle: Callable[[Any], Node | None] = lambda value: None
    find_handle: Callable[[int | None], Any] = lambda id: None
    objects: list[Any] = field(default_factory=list)
    """The game objects, by their numbers in the dump."""
    _nodes: dict[int, Node] = field(default_factory=dict)

    def describe(self, value: object) -> Node:
        if (node := self._nodes.get(id(value))) is not None:
            return node
        if name := next((name for name, each in self.named.items() if each is value), None):
            return {TAG: "named", "name": name}
        if node := self.describe_handle(value):
            return node
        if is_gone(value):
            return lost()
        if is_function(value) and self.game_objects.key_of(value) is None:
            return lost("a function")
        if not self.game_objects.includes(value):
            return lost(with_article(noun_of(type(value))))
        return self.add(value)

    def add(self, target: object) -> Node:
        self._nodes[id(target)] = node = {TAG: "object", "number": len(self.objects)}
        self.objects.append(target)
        return node

    def references(self) -> tuple[Reference, ...]:
        return tuple(map(self.game_objects.reference, self.objects))

    def resolve(self, node: Node) -> Any:
        """Return what a node stands for, or None if that is gone. Raise `ValueError` if invalid."""
        match node:
            case {"$": "object", "number": int(number)} if 0 <= number < len(self.objects):
                return self.objects[number]
            case {"$": "named", "name": str(name)}:
                return self.named.get(name)
            case {"$": "handle", "id": int() | None as id}:
                return self.find_handle(id)
        raise ValueError(
            f'an object with the key "{TAG}" is of no known kind, or refers to nothing'
        )
