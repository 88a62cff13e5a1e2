"""Names by mod: `modid:name` is the mod's, and a bare name is the game's."""

from collections.abc import Collection, Iterator, Mapping
from typing import Final, Generic, TypeVar
from weakref import WeakKeyDictionary

from modhost.core.errors import ModError
from modhost.core.ownership.owner import GAME, Owner, current_owner
from modhost.core.text import did_you_mean, shorten, with_article

T = TypeVar("T")

renames_for: Final = WeakKeyDictionary[Owner, Mapping[str, str]]()
"""For each running mod, the current ids of the mods that have been renamed."""


def with_current_id(name: str) -> str:
    """Return a full name with its mod's current id, which the running mod may not know."""
    id, colon, bare = name.partition(":")
    return f"{renames_for.get(current_owner(), {}).get(id, id)}:{bare}" if colon else name


def own_name(name: str) -> str:
    """Return the full name that the running mod or game gives to something of its own."""
    owner = current_owner()
    bare = name.removeprefix(f"{owner.id}:")
    return f"{owner.id}:{bare}" if owner.is_mod else bare


def resolve_name(name: str, namesakes: Collection[str]) -> str | None:
    """Return which full name a bare name means: the caller's own, the game's, or the only one."""
    if (own := own_name(name)) in namesakes:
        return own
    if name in namesakes:
        return name
    return next(iter(namesakes)) if len(namesakes) == 1 else None


def ambiguity_error(noun: str, name: str, namesakes: Collection[str]) -> ModError:
    """Return the error for a bare name that `resolve_name` finds several meanings for."""
    choices = " or ".join(f"'{each}'" for each in sorted(namesakes))
    return ModError(f"several mods have {with_article(noun)} '{name}'. Write {choices}.")


class NameTable(Generic[T]):
    """Things by full name, which a bare name finds too."""

    def __init__(self, noun: str) -> None:
        self.by_name: dict[str, T] = {}
        self._noun = noun
        self._namesakes: dict[str, dict[str, None]] = {}

    def __iter__(self) -> Iterator[T]:
        return iter(list(self.by_name.values()))

    def add(self, full_name: str, thing: T) -> None:
        self.by_name[full_name] = thing
        self._namesakes.setdefault(bare_name(full_name), {})[full_name] = None

    def remove(self, full_name: str) -> None:
        del self.by_name[full_name], self._namesakes[bare := bare_name(full_name)][full_name]
        if not self._namesakes[bare]:
            del self._namesakes[bare]

    def namesakes(self, bare: str) -> dict[str, None]:
        return self._namesakes.get(bare, {})

    def resolve(self, name: str) -> str | None:
        """Return the full name that `name` means to the caller, if there is such a thing."""
        if ":" in name:
            for full in (name.removeprefix(f"{GAME.id}:"), with_current_id(name)):
                if full in self.by_name:
                    return full
        return resolve_name(name, self.namesakes(name))

    def require(self, name: str, otherwise: str = "") -> T:
        if (full := self.resolve(name)) is not None:
            return self.by_name[full]
        if namesakes := self.namesakes(name):
            raise ambiguity_error(self._noun, name, namesakes)
        hint = did_you_mean(name, self.by_name if ":" in name else self._namesakes)
        raise ModError(f"there is no {self._noun} '{shorten(name, 100)}'.{hint or otherwise}")


def bare_name(full_name: str) -> str:
    return full_name.split(":", 1)[-1]
