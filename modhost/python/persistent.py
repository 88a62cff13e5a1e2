"""Where the containers in `mod.persistent` are, so that a save can name one and not copy it."""

from collections import deque
from collections.abc import Iterable
from typing import Any, Final

from modhost.core.state.referents import is_from_mod
from modhost.core.state.values import ModValues

MUTABLE: Final = (dict, list, set, deque)


class PersistentPaths:
    """The containers that a mod's `mod.persistent` has now, itself included."""

    def __init__(self, values: ModValues) -> None:
        self.root: Final = values.persistent
        self.containers: Final[dict[int, Any]] = {}
        """The mutable ones, by id."""
        self._parents: dict[int, tuple[Any, Any]] = {}
        pending: list[Any] = [self.root] if self.root is not values.storage else []
        seen = {id(self.root), id(values.storage)}
        for holder in pending:
            if isinstance(holder, MUTABLE):
                self.containers[id(holder)] = holder
            for key, item in _members(holder):
                if isinstance(item, (*MUTABLE, tuple)) and id(item) not in seen:
                    seen.add(id(item))
                    self._parents[id(item)] = holder, key
                    pending.append(item)

    def path_of(self, container: Any) -> list[Any]:
        """Return the keys that lead from the root to one of `containers`."""
        keys = []
        while container is not self.root:
            container, key = self._parents[id(container)]
            keys.append(key)
        return keys[::-1]

    def at(self, path: list[Any]) -> Any:
        """Return the container that these keys lead to, or None."""
        found: Any = self.root
        for key in path:
            if isinstance(found, dict):
                found = dict.get(found, key)
            else:
                found = next((item for index, item in _members(found) if index == key), None)
        return found if id(found) in self.containers else None


def _members(holder: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(holder, dict):
        return dict.items(holder)
    is_sequence = isinstance(holder, list | tuple | deque) and not is_from_mod(type(holder))
    return enumerate(holder) if is_sequence else ()
