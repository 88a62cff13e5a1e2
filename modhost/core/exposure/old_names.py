"""The earlier names of a game's members, which go on working for its mods."""

from collections.abc import Iterable, Mapping
from typing import Any, Final, TypeAlias
from weakref import WeakKeyDictionary

from modhost.core.errors import ModError

OldNames: TypeAlias = str | Iterable[str]

RENAMED_FROM: Final = "__modhost_renamed_from__"
"""The attribute in which a function has its old names."""

renamed_members: Final[WeakKeyDictionary[type, dict[str, str]]] = WeakKeyDictionary()
"""The new name for each old one, by the class that declares it from outside."""


class OldName(property):
    """A class's attribute that stands for another."""

    def __init__(self, new: str) -> None:
        def write(target: object, value: object) -> None:
            setattr(target, new, value)

        super().__init__(lambda target: getattr(target, new), write)
        self.new: Final = new

    def __get__(self, target: Any, cls: type | None = None) -> Any:
        if target is None and callable(method := getattr(cls, self.new, None)):
            return method
        return super().__get__(target, cls)

    def __set_name__(self, cls: type, name: str) -> None:
        renamed_members.setdefault(cls, {})[name] = self.new


def checked_old_names(given: OldNames) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else tuple(given)
    if not all(isinstance(each, str) and each.isidentifier() for each in names):
        raise ModError(f"renamed_from takes a name or a list of names, not {given!r}.")
    return names


def keep_old_names(function: Any, old_names: tuple[str, ...], namespace: dict[str, Any]) -> None:
    """Note a method's old names, and put them into the class whose body has this namespace.

    A decorator has no other way to reach the class, since one above it may hide its result.
    """
    if old_names:
        known = getattr(function, RENAMED_FROM, ())
        setattr(function, RENAMED_FROM, tuple(dict.fromkeys((*known, *old_names))))
    for old in old_names if "__qualname__" in namespace else ():
        namespace.setdefault(old, OldName(function.__name__))


def old_names_for(name: str, renames: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(old for old, new in renames.items() if new == name)


def old_names_of(cls: type) -> dict[str, str]:
    """Return the new name for each old name of a class's members."""
    bases = reversed(cls.__mro__)
    return {old: new for base in bases for old, new in renamed_members.get(base, {}).items()}
