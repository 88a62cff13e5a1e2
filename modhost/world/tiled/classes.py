"""The default properties of Tiled's custom classes, which are in its project file."""

import contextlib
import json
from functools import cached_property
from typing import Final

from modhost import ModError, Resource
from modhost.world.tiled import document
from modhost.world.tiled.document import PROPERTY_DEPTH, Raw

_SUFFIX: Final = ".tiled-project"
_FOLDERS_SEARCHED: Final = 4
"""The map's own, and those above it."""


class Classes:
    """The classes of the project nearest to a map. It is looked for only if the map uses one."""

    def __init__(self, map: Resource) -> None:
        self._map = map
        self._defaults: dict[str, Raw] = {}

    def properties_of(self, raw: Raw, class_: object = "") -> Raw:
        """Return the properties that something sets, over the defaults of `class_`."""
        listed = raw.get("properties")
        own = self._completed(document.properties(listed, raw.get("propertytypes")), listed, 0)
        return self.defaults(class_) | own

    def defaults(self, class_: object, depth: int = 0) -> Raw:
        if not isinstance(class_, str) or not class_ or class_ not in self._members:
            return {}
        if class_ not in self._defaults:
            PROPERTY_DEPTH.check(depth, "the project's classes are nested too deeply")
            members = self._members[class_]
            self._defaults[class_] = self._completed(document.properties(members), members, depth)
        return self._defaults[class_]

    def _completed(self, values: Raw, listed: object, depth: int) -> Raw:
        """Add the members that were left at their defaults to each property that is a class."""
        for each in listed if isinstance(listed, list) else ():
            if each.get("type") == "class":
                class_ = each.get("propertytype") or each.get("propertyType")
                values[each["name"]] = _merged(
                    self.defaults(class_, depth + 1), values[each["name"]]
                )
        return values

    @cached_property
    def _members(self) -> dict[str, list[Raw]]:
        if (project := self._find_project()) is None:
            return {}
        try:
            types = json.loads(project.read_text()).get("propertyTypes", [])
            return {each["name"]: each["members"] for each in types if each["type"] == "class"}
        except (ValueError, AttributeError, LookupError, TypeError):
            message = "this is not a complete Tiled project. Save it from Tiled again."
            raise ModError(message, where=str(project)) from None

    def _find_project(self) -> Resource | None:
        with contextlib.suppress(ModError):  # The search has reached the top of the mod.
            for height in range(_FOLDERS_SEARCHED):
                here = self._map.sibling(f"{'../' * height}map")
                for name in here.sibling_names():
                    if name.lower().endswith(_SUFFIX):
                        return here.sibling(name)
        return None


def _merged(defaults: Raw, values: Raw) -> Raw:
    return defaults | {
        name: _merged(defaults[name], value)
        if isinstance(value, dict) and isinstance(defaults.get(name), dict)
        else value
        for name, value in values.items()
    }
