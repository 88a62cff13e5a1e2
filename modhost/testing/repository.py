"""Selecting the mods that one test loads."""

import dataclasses
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from modhost import Limits, ModError, did_you_mean
from modhost.core.fs.files import Folder, read_limited
from modhost.loader.discovery.candidates import Candidate, ModSource
from modhost.loader.discovery.id_from_filename import loose_key
from modhost.loader.load_order import with_dependencies
from modhost.loader.manifests.versions import Version
from modhost.loader.repositories.folder import FolderRepository


class ModTestRepository(FolderRepository):
    """A repository of the mod that `file` tests, the mods in `others` and their dependencies.

    A Lua test file joins the mod's sources, so that its errors are located as the mod's are.
    The player's settings.toml is neither read nor written, so a test has the same result on every
    machine. A Lua test is as little trusted as its mod, and so can neither trust nor install.
    """

    def __init__(
        self,
        folder: Path,
        file: Path,
        *,
        game_version: Version,
        id: str | None = None,
        others: Collection[str] = (),
        settings: Mapping[str, Any] | None = None,
        limits: Limits | None = None,
        entry_points: bool = False,
    ) -> None:
        limits = limits or Limits()
        options: dict[str, Any] = {
            "game_version": game_version,
            "entry_points": entry_points,
            "use_settings": False,
        }
        everything = FolderRepository(folder, limits, **options)
        mods = {each: everything.copies(each) for each in sorted(everything.scan())}
        for name in [*others, *filter(None, [id])]:
            if name not in mods:
                raise ModError(f"there is no mod '{name}' in {folder}.{did_you_mean(name, mods)}")
        self._tested = mods[id][0] if id else _find_tested_mod(file, folder, mods)
        self.id = self._tested.id
        self.file = file
        self.file_name = ""
        """The test file's name among the sources of a Lua mod."""
        self.wanted = [self.id, *others]
        self._switched_off: set[str] = set()
        only = with_dependencies(self.wanted, {id: _dependencies(mods[id]) for id in mods})
        super().__init__(folder, limits, overrides={self.id: settings or {}}, only=only, **options)

    def copies(self, id: str) -> list[Candidate]:
        """Return a mod's copies. A zip beside the tested mod never replaces it."""
        copies = super().copies(id)
        return [each for each in copies if id != self.id or each.path == self._tested.path]

    def is_disabled(self, id: str) -> bool:
        return id in self._switched_off

    def set_disabled(self, id: str, *, disabled: bool) -> None:
        (self._switched_off.add if disabled else self._switched_off.discard)(id)
        self._is_override_changed = True

    def trust(self, source: ModSource) -> None:
        self._refuse_lua("trust")
        super().trust(source)

    def install(self, path: Path) -> str:
        self._refuse_lua("install")
        return super().install(path)

    def _refuse_lua(self, verb: str) -> None:
        if self.file.suffix == ".lua":
            raise ModError(f"a Lua test cannot {verb} a mod. Do that yourself, before the test.")

    def _with_settings(self, source: ModSource) -> ModSource:
        code, file = source.code, self.file
        if (
            source.path == self._tested.path
            and file.suffix == ".lua"
            and source.language.name == "lua"
        ):
            assert isinstance(code.files, Folder)
            self.file_name = Path(os.path.relpath(file, code.files.root)).as_posix()
            sources = {**code.sources, self.file_name: read_limited(file, str(file), self._limits)}
            source = dataclasses.replace(source, code=dataclasses.replace(code, sources=sources))
        return super()._with_settings(source)


def _find_tested_mod(file: Path, folder: Path, mods: Mapping[str, list[Candidate]]) -> Candidate:
    """Return the mod whose folder contains the file, or else the one that it is named after."""
    copies = [copy for each in mods.values() for copy in each if copy.path.suffix != ".zip"]
    name = file.stem.removeprefix("test_")
    around = (copy for copy in copies if file.is_relative_to(copy.path))
    named = (copy for copy in copies if loose_key(copy.id) == loose_key(name))
    if found := next(around, None) or next(named, None):
        return found
    raise ModError(
        f"it is not in a mod's folder, and {folder} has no mod '{name}'. "
        f"Move it into the mod, or call it test_ID{file.suffix}.{did_you_mean(name, mods)}",
        where=str(file),
    )


def _dependencies(copies: list[Candidate]) -> list[str]:
    sources = (each for each in copies if isinstance(each, ModSource))
    return [need.id for source in sources for need in source.manifest.depends]
