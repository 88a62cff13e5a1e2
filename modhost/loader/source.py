"""A mod as it was read. Each is a new object only when something about it has changed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from modhost.core.errors import ModError
from modhost.core.program import Code
from modhost.loader.manifest import Manifest

Language: TypeAlias = Literal["lua", "python"]


@dataclass(frozen=True, eq=False)
class ModSource:
    manifest: Manifest
    path: Path
    language: Language
    code: Code
    unseen_python: str | None = None
    """The hash to trust, if it is Python inside a zip."""
    settings: dict[str, Any] = field(default_factory=dict)
    setting_problems: tuple[ModError, ...] = ()

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def version(self) -> str:
        return str(self.manifest.version)


@dataclass(frozen=True, eq=False)
class Unreadable:
    """Something in the folder that was meant as a mod."""

    id: str
    path: Path
    message: str
    where: str
    has_no_entry: bool = False


Found: TypeAlias = ModSource | Unreadable
