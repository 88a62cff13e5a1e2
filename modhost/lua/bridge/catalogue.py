"""A class's members by number, and their description for scripts/proxies.lua."""

from typing import Any, Final, NamedTuple

from modhost.lua.bridge.members import Action, Members, has_members


class Member(NamedTuple):
    name: str
    action: Action
    cls: type
    """The object must be one: Lua can pass any proxy as `self`."""
    needs_life: bool = True


class Catalogue:
    """Shared by all runtimes. Each adds its own offset to the numbers."""

    def __init__(self, cls: type) -> None:
        members = Members(cls)
        self.noun: Final = members.noun
        self.subject: Final = members.subject
        self.members: Final[list[Member]] = []
        self.packed: bytes | None = None
        """The description, once some runtime has encoded it."""

        def add(name: str, action: Action, *, needs_life: bool = True) -> int:
            self.members.append(Member(name, action, cls, needs_life))
            return len(self.members) - 1

        methods = {name: add(name, method) for name, method in members.methods.items()}
        special = {
            name: add(name, getattr(members, name), needs_life=name != "tostring")
            for name in ("index", "newindex", "items", "len", "tostring")
        }
        self.description: Final[dict[str, Any]] = {
            "noun": members.noun,
            "subject": members.subject,
            "variable": members.noun.rpartition(" ")[2],
            "methods": {name: methods[name] for name in members.names if name in methods},
            "by_reference": {
                name: flags
                for name, method in members.methods.items()
                if any(flags := [each.by_reference for each in method.signature.positional])
            },
            "getters": {
                name: add(name, members.getter(name), needs_life=name != "disposed")
                for name in members.fields
            },
            "setters": {
                name: add(name, members.setter(name))
                for name, field in members.fields.items()
                if field.writable
            },
            "special": {**special, "call": methods.get("__call__")},
        }


def catalogue_of(cls: type) -> Catalogue:
    """Kept on the class itself, so that a mod's class is not held past its unload."""
    if (catalogue := vars(cls).get("__lua_catalogue__")) is None:
        catalogue = Catalogue(cls)
        if has_members(cls):
            cls.__lua_catalogue__ = catalogue  # type: ignore[attr-defined]
    return catalogue
