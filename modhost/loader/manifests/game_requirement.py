"""What a manifest's `depends` asks of the game's API version."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from modhost.loader.manifests.requirements import Requirement
from modhost.loader.manifests.versions import Version

UNVERSIONED: Final = Version.parse("0")
"""The API version of a game that states none."""
_STARTS_TRIED: Final = 100
"""Each is tested against every clause, and a stranger's manifest may have thousands."""


@dataclass(frozen=True)
class GameRequirement:
    """The entries of `depends` that name the game. All of them must hold."""

    entries: tuple[Requirement, ...] = ()

    def __str__(self) -> str:
        return " and ".join(map(str, self.entries))

    def allows(self, version: Version) -> bool:
        return all(each.allows(version) for each in self.entries)

    def mismatch(self, version: Version) -> str | None:
        """Return why a game does not fit, with the cure, in words that follow the mod's name."""
        if self.allows(version):
            return None
        starts = (start for each in self.entries for start in each.versions.possible_starts())
        tried = itertools.islice(starts, _STARTS_TRIED)
        is_too_old = any(start > version and self.allows(start) for start in tried)
        cure = "Update the game." if is_too_old else "Update the mod, or ask its author to."
        return f"requires {self}, but the game's API is version {version}. {cure}"


def split_depends(depends: Iterable[Requirement]) -> tuple[list[Requirement], GameRequirement]:
    """Return the entries that name mods, and those that name the game."""
    entries = list(depends)
    of_game = tuple(each for each in entries if each.is_game)
    return [each for each in entries if not each.is_game], GameRequirement(of_game)
