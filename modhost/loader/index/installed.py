"""What the mod folder holds at one moment, as a plan sees it."""

from pathlib import Path
from typing import Final

from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.text import did_you_mean, shorten
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.discovery.former_ids import declared_renames
from modhost.loader.discovery.mod_reader import read_mod
from modhost.loader.index.releases import Release
from modhost.loader.manifests.requirements import Requirement
from modhost.loader.manifests.versions import Version
from modhost.loader.repositories.folder import FolderRepository


class Installed:
    """The installed mods, and which of them are enabled and held."""

    def __init__(
        self, folder: Path, limits: Limits, game_version: Version, *, entry_points: bool
    ) -> None:
        self.game_version: Final = game_version
        self.repository: Final = FolderRepository(
            folder, limits, game_version=game_version, entry_points=entry_points
        )
        self._found = {id: self.repository.copies(id) for id in sorted(self.repository.scan())}
        if self.repository.settings_problem is not None:
            raise self.repository.settings_problem
        self._limits, self._renames = limits, declared_renames(self._found)
        self.copies: Final = {
            id: readable
            for id, found in self._found.items()
            if (readable := [self._release(each) for each in found if isinstance(each, ModSource)])
        }
        """Each mod's readable copies, best first."""
        self.enabled: Final = {
            id: each[0] for id, each in self.copies.items() if not self.repository.is_disabled(id)
        }
        self.held: Final = self.copies.keys() & set(self.repository.held)

    def current_id(self, id: str) -> str:
        """Return the id of the installed mod that was renamed from `id`, or else `id`."""
        return self._renames.get(id, id)

    def meets(self, requirement: Requirement) -> bool:
        """Return whether an enabled mod is one that a requirement means."""
        mod = self.enabled.get(self.current_id(requirement.id))
        return mod is not None and requirement.allows(mod.version)

    def require(self, id: str) -> list[Release]:
        """Return a mod's copies, or raise `ModError`."""
        if id not in self.copies:
            for copy in self._found.get(id, ()):
                raise ModError(f"{copy.path} cannot be read. Delete it yourself.", mod=id)
            renamed = self.current_id(id)
            hint = f" It is now {renamed}." if renamed != id else did_you_mean(id, self.copies)
            raise ModError(f"no mod '{shorten(id, 100)}' is installed.{hint}")
        return self.copies[id]

    def why_fixed(self, id: str) -> str | None:
        """Return why no plan may replace a mod, and the cure, or None if one may."""
        if id in self.held:
            return f"{id} is held at {self.copies[id][0].version}. To let it change: release {id}"
        if id in self.copies and not (own := self.copies[id][0]).is_zip:
            return (
                f"{own} is at {own.path}, which is not a zip to replace. Edit it or move it away."
            )
        return None

    def _release(self, source: ModSource) -> Release:
        # The repository gives needs under today's ids, and a plan may change who claims an old one.
        if any(each.id in self._renames.values() for each in source.manifest.requirements):
            written = read_mod(source.path, self._limits)
            if isinstance(written, ModSource):
                source = written.with_id(source.id)
        return Release.of(source)
