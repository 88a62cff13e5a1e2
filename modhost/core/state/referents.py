"""What a dump refers to instead of copying: game objects, `mod`, and handles."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Final

from modhost.core.exposure.expose import Exposed, has_members, noun_of
from modhost.core.exposure.functions import is_function
from modhost.core.faults.fault import MOD_MARK
from modhost.core.ownership.calls import is_gone
from modhost.core.state.dump import TAG, Node, Reference
from modhost.core.text import with_article

_KERNEL: Final = tuple(
    f"modhost.{each}."
    for each in "bridge core events exports hooks host lua scripts services ui".split()  # noqa: SIM905
)
_LIBRARIES: Final = sys.stdlib_module_names | {"numpy"}


def lost(what: str | None = None) -> Node:
    """Return the node for `what`, which cannot be kept or, with None, for an object now gone."""
    return {TAG: "lost"} if what is None else {TAG: "lost", "what": what}


def is_from_mod(cls: type) -> bool:
    return hasattr(sys.modules.get(cls.__module__), MOD_MARK)


def is_from_kernel(cls: type) -> bool:
    return str(cls.__module__).startswith(_KERNEL)


class Removed:
    """Stands in for a captured object that has left the game, and that the game cannot describe."""

    __noun__ = "object"

    disposed: Final[Exposed[bool]] = True
    alive: Final[Exposed[bool]] = False


REMOVED: Final = Removed()


@dataclass(frozen=True)
class GameObjects:
    """The game's `key_of` and `object_for`."""

    key_of: Callable[[Any], Any] = lambda target: None
    object_for: Callable[[Any], Any] = lambda key: None

    def reference(self, target: object) -> Reference:
        key = None if target is None else self.key_of(target)
        return Reference(None, target) if key is None else Reference(key)

    def resolve(self, reference: Reference, *, may_be_removed: bool = False) -> Any:
        target = reference.target if reference.key is None else self.object_for(reference.key)
        if may_be_removed:
            return REMOVED if target is None and reference.key is not None else target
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
    is_for_captures: bool = False
    """Whether an object that has left the game is kept, as it is for a function but not as data."""
    _nodes: dict[int, Node] = field(default_factory=dict)

    def describe(self, value: object) -> Node:
        if (node := self._nodes.get(id(value))) is not None:
            return node
        if name := next((name for name, each in self.named.items() if each is value), None):
            return {TAG: "named", "name": name}
        if node := self.describe_handle(value):
            return node
        if is_gone(value) and not self.is_for_captures:
            return lost()
        if value is None or value is REMOVED:
            return {TAG: "named", "name": "removed"}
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
                return REMOVED if name == "removed" else self.named.get(name)
            case {"$": "handle", "id": int() | None as id}:
                return self.find_handle(id)
        raise ValueError(
            f'an object with the key "{TAG}" is of no known kind, or refers to nothing'
        )
