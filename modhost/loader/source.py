"""A mod as it was read from the folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from modhost.core.errors import ModError
from modhost.core.program import Code

Language: TypeAlias = Literal["lua", "python"]


@dataclass(frozen=True)
class ModSource:
    id: str
    version: str
    path: Path
    language: Language
    code: Code
    digest: str
    """Changes when any of the mod's files does."""


@dataclass(frozen=True)
class Unreadable:
    """Something in the folder that was meant as a mod."""

    id: str
    path: Path
    error: ModError
    digest: str
