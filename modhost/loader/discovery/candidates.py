"""A mod as it was read. Each is a new object only when something about it has changed."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from modhost.bridge.languages import Language
from modhost.bridge.runtime import Code
from modhost.core.errors import ModError
from modhost.loader.manifests.manifest import Manifest


@dataclass(frozen=True, eq=False)
class ModSource:
    """A valid mod's manifest, code and settings."""

    manifest: Manifest
    path: Path
    language: Language
    code: Code
    trust_hash: str | None = None
    """The hash to trust, if it would have full rights and is inside a zip."""
    settings: dict[str, Any] = field(default_factory=dict)
    setting_problems: tuple[ModError, ...] = ()
    is_named_by_zip: bool = False
    """Whether its id is only the name of the downloaded zip."""

    def with_id(self, id: str) -> Self:
        if id == self.id:
            return self
        return replace(self, manifest=self.manifest.model_copy(update={"id": id}))

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def version(self) -> str:
        return str(self.manifest.version)


@dataclass(frozen=True, eq=False)
class InvalidMod:
    """A file or folder that was meant as a mod, and why it cannot be loaded."""

    id: str
    path: Path
    message: str
    where: str
    has_no_entry: bool = False

    @property
    def is_named_by_zip(self) -> bool:
        return self.path.suffix.lower() == ".zip"

    def with_id(self, id: str) -> Self:
        return self if id == self.id else replace(self, id=id)


Candidate: TypeAlias = ModSource | InvalidMod
