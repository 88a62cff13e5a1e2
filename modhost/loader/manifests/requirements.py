"""Mod ids, and the entries of a manifest's `depends`, `optional_depends` and `conflicts`."""

import contextlib
import re
from dataclasses import dataclass, field
from typing import Final, Self

from modhost.core.fs.filenames import compose
from modhost.core.limits import FixedLimit
from modhost.core.ownership.owner import GAME
from modhost.loader.manifests.version_ranges import Range
from modhost.loader.manifests.versions import Version

REQUIREMENT_LENGTH: Final = FixedLimit(1_000, "characters in a dependency", "Shorten it.")

_ID: Final = re.compile(r"[^\s:/\\<>=!~\"\x00-\x1f][^:/\\<>=\"\x00-\x1f]{0,99}")
_RANGE_START: Final = re.compile(r"[<>=!~^@*(]|(?<=\s)v\d|(?<![\d.])\d")
_PART_OF_A_RANGE: Final = re.compile(r"[<>=^*|]|\s[~@]|[~@]\d|\s[\[(]?v?\d+[.,]\S*$")
_LIKE_A_RANGE: Final = re.compile(r"(.+?)(?:[\s-]v?\d.*|@.*|\s(?:latest|newest|any|x|[\[(!].*))")
_EXAMPLE: Final = 'Write an id and, optionally, a range: "tiles >= 1.0, < 2" or "tiles ^1.2"'


def checked_id(value: object) -> str:
    """Return `value` as a mod's id, or raise `ValueError`."""
    if not isinstance(value, str) or not _ID.fullmatch(value.strip()):
        raise ValueError('an id is a name of up to 100 characters, without any of : / \\ < > = "')
    if value.strip().casefold() == GAME.id:
        raise ValueError(f"'{GAME.id}' is the game's own id. Give the mod another name")
    return compose(value.strip())


@dataclass(frozen=True)
class Requirement:
    """A mod's id, or "game", and which of its versions are meant."""

    id: str
    versions: Range = field(default_factory=Range)

    def __str__(self) -> str:
        return f"{self.id} {self.versions.text}".strip()

    def allows(self, version: Version) -> bool:
        return version in self.versions

    @property
    def is_game(self) -> bool:
        return self.id == GAME.id

    @property
    def shorter_id(self) -> str | None:
        """The id that is meant if the end of this one is a mistyped range, as in "tiles 2"."""
        parts = None if self.versions.text else _LIKE_A_RANGE.fullmatch(self.id)
        return parts[1].strip() if parts else None

    @classmethod
    def parse(cls, value: object) -> Self:
        """Parse a requirement, or raise a `ValueError` that includes the cure."""
        if not isinstance(value, str):
            raise ValueError(f"{value!r} is not one mod. {_EXAMPLE}")
        if len(value) > REQUIREMENT_LENGTH.value:
            raise ValueError(REQUIREMENT_LENGTH.exceeded().message)
        id, versions = value.strip(), Range()
        # An id may hold spaces and digits, so the range is the longest ending that is one.
        for start in _RANGE_START.finditer(id, 1):
            with contextlib.suppress(ValueError):
                id, versions = id[: start.start()].strip(), Range.parse(id[start.start() :])
                break
        if _PART_OF_A_RANGE.search(id):
            raise ValueError(invalid_range(value))
        if "," in id:
            raise ValueError(f"{value!r} is not one mod. {_EXAMPLE}")
        return cls(GAME.id if id.casefold() == GAME.id else checked_id(id), versions)


def invalid_range(requirement: str) -> str:
    return f"{requirement!r} has no valid version range. {_EXAMPLE}"
