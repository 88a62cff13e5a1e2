"""The registries of one host: the game's, and those that mods have made."""

from collections.abc import Iterator, Mapping
from typing import Any, Final
from weakref import WeakValueDictionary

from modhost.content.fields import is_definition_class
from modhost.content.mod_registry import ModRegistry
from modhost.content.numbering import Numbering
from modhost.content.registry import Registry
from modhost.core.errors import ModError
from modhost.core.ownership.names import NameTable, own_name
from modhost.core.ownership.owner import current_owner
from modhost.core.text import checked_name, it_has


class Catalog:
    """Registries by name."""

    def __init__(self) -> None:
        self.table: Final = NameTable[Registry[Any]]("registry")
        self._of_mods: Final[WeakValueDictionary[str, ModRegistry]] = WeakValueDictionary()
        """Also those of stopped mods, for as long as other mods have anything in them."""

    def __iter__(self) -> Iterator[Registry[Any]]:
        return iter(self.table)

    def add(self, registry: Registry[Any]) -> None:
        """Let mods find a registry, until the running mod unloads."""
        name = self._free_name(registry.name)
        current_owner().defer(lambda: self.table.remove(name))
        self.table.add(name, registry)

    def create(self, name: str, defaults: Any) -> Registry[Any]:
        full_name = self._free_name(name)
        if ":" in name.removeprefix(f"{current_owner().id}:"):
            raise ModError("a registry's name cannot have a ':'. The host adds the mod's id.")
        is_table = isinstance(defaults, Mapping) and all(isinstance(key, str) for key in defaults)
        if not (is_table or is_definition_class(defaults)):
            raise ModError("mod.new_registry needs a table with the default of each field.")
        registry = self._of_mods.setdefault(full_name, ModRegistry(full_name))
        registry.declare(defaults)
        self.add(registry)
        return registry

    def numberings(self) -> dict[str, Numbering]:
        """Return the numbering of each registry that has one, by the registry's name."""
        return {name: r.numbering for name, r in self.table.by_name.items() if r.numbering}

    def require(self, name: str) -> Registry[Any]:
        cure = f" If it is a mod's, list that under 'depends'.{it_has(self.table.by_name)}"
        return self.table.require(name, cure.replace("It has", "There are"))

    def _free_name(self, name: str) -> str:
        if (full_name := own_name(checked_name(name, "a registry"))) in self.table.by_name:
            raise ModError(f"there is a registry '{full_name}' already. Choose another name.")
        return full_name
