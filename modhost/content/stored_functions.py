"""Keys for the functions in definitions, so that a mod can store a definition or capture one."""

import functools
from typing import Any, Final

from modhost.content.catalog import Catalog
from modhost.content.fields import FieldFunction
from modhost.core.state.referents import GameObjects

_TAG: Final = "$field"


class _StoredFunction(functools.partial[Any]):
    """Calls what a definition's field holds at the time, since start-up may not have set it yet."""

    place: tuple[str, str, str]


def with_field_functions(objects: GameObjects, catalog: Catalog) -> GameObjects:
    """Return the game's keys, extended with those of definitions' functions."""

    def key_of(target: object) -> Any:
        if isinstance(target, FieldFunction | _StoredFunction) and target.place:
            return [_TAG, *target.place]
        return objects.key_of(target)

    def object_for(key: Any) -> Any:
        match key:
            case [tag, str(registry), str(name), str(field)] if tag == _TAG:
                function = _StoredFunction(_call, catalog, registry, name, field)
                function.place = registry, name, field
                return function
        return objects.object_for(key)

    return GameObjects(key_of, object_for)


def _call(catalog: Catalog, registry: str, name: str, field: str, *args: Any) -> Any:
    found = catalog.table.by_name.get(registry)
    function = getattr(found and found.find(found.current_name(name)), field, None)
    return function(*args) if isinstance(function, FieldFunction) else None
