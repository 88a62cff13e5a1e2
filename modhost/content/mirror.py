"""A game's own dict of definitions, which a registry adopts and keeps current."""

from collections.abc import Callable, MutableMapping
from typing import Any, Final

from modhost.core.errors import ModError


class Mirror:
    """The game's dict. `adopt` is given the name and the object of each of the game's entries."""

    def __init__(
        self, entries: MutableMapping[str, Any], cls: type, adopt: Callable[[str, Any], object]
    ) -> None:
        if not isinstance(entries, MutableMapping):
            raise ModError(f"a registry's mirror is a dict, not {type(entries).__name__}.")
        self.entries: Final = entries
        self._cls, self._adopt = cls, adopt
        self._written: Final[dict[str, Any]] = {}

    def read(self) -> list[str]:
        """Adopt what the game has put in since it was last read. Return the names it took out."""
        new = {k: v for k, v in self.entries.items() if self._written.get(k) is not v}
        for name, entry in new.items():
            if not (isinstance(name, str) and isinstance(entry, self._cls)):
                raise ModError(
                    f"a registry's mirror holds a {self._cls.__name__} under each name, but has a "
                    f"{type(entry).__name__} under {name!r:.60}. Convert its entries first."
                )
        for name, entry in new.items():
            self._adopt(name, entry)
        return [name for name in self._written if name not in self.entries]

    def write(self, name: str, definition: Any) -> None:
        """Set an entry or, given None, remove it."""
        if definition is not None:
            self.entries[name] = self._written[name] = definition
        elif self._written.pop(name, None) is not None:
            self.entries.pop(name, None)
