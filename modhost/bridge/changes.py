"""What an export has changed in its copies of plain data, and bringing that back."""

import operator
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Final, TypeAlias

from modhost.core.errors import ModError
from modhost.core.exposure.foreign import REMOVED, OwnedFunction, TableChange
from modhost.core.values.converters import as_key, key_order, to_list

_TEXT_KEY: Final = (
    "the call has given a list or a set a key that is no index, such as a name. Pass it a dict."
)


Deliver: TypeAlias = Callable[[Any, list[TableChange]], Any]
"""Takes a call's result and its changes to the caller's data, and returns what the caller gets."""


class ModFunction(OwnedFunction):
    """A function as other mods hold it. Its arguments and results cross as an export's do."""

    @abstractmethod
    def call(self, args: tuple[Any, ...], keywords: dict[str, Any], deliver: Deliver) -> Any:
        """Return what `deliver` returns, or a future of that. Return None if it has not run."""

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.call(args, keywords, to_python)


def to_python(result: Any, changes: list[TableChange]) -> Any:
    apply(changes)
    return result


def entries(container: Any) -> dict[Any, Any]:
    """Return a container's items by key, as a guest sees them: a set is a sorted list."""
    if isinstance(container, dict):
        return dict(container)
    is_set = isinstance(container, set)
    return dict(enumerate(sorted(container, key=key_order) if is_set else container, 1))


def changes_in(container: Any, before: Any) -> list[TableChange]:
    """Return how a container differs from a shallow copy that was made of it."""
    if len(container) == len(before) and all(map(operator.is_, container, before)):
        if not isinstance(before, dict):
            return []
        if all(map(operator.is_, container.values(), before.values())):
            return []
    now, old = entries(container), entries(before)
    changed = {key: item for key, item in now.items() if old.get(key, REMOVED) is not item}
    return [TableChange(container, changed | {key: REMOVED for key in old if key not in now})]


def apply(changes: Iterable[TableChange]) -> None:
    """Make changes to the dicts, lists and sets that they name."""
    for container, items in changes:
        table = container if isinstance(container, dict) else entries(container)
        for key, item in items.items():
            if item is REMOVED:
                table.pop(key, None)
            else:
                table[key] = item
        if table is container:
            continue
        if not isinstance(values := to_list(list, table), list):
            raise ModError(_TEXT_KEY)
        if isinstance(container, list):
            container[:] = values
        else:
            members = {as_key(each) for each in values if each is not None}
            container.clear()
            container.update(members)
