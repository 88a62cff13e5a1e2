"""Mods in installed packages, found by their `modhost.mods` entry point without importing them."""

import importlib.metadata
import importlib.util
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Final

from modhost.core.errors import ModError
from modhost.core.fs.files import Folder
from modhost.core.limits import Limits
from modhost.loader.discovery.candidates import Candidate, InvalidMod
from modhost.loader.discovery.id_from_filename import ModName
from modhost.loader.discovery.mod_reader import find_entry, list_files, read_source

GROUP: Final = "modhost.mods"


class InstalledMod:
    """The mod that one entry point names."""

    def __init__(self, entry_point: importlib.metadata.EntryPoint) -> None:
        distribution = entry_point.dist
        self._name = ModName(entry_point.name, distribution.version if distribution else "0", 0)
        self._module = entry_point.value.partition(":")[0].strip()
        self._spec = _find(self._module)
        self._entry = ""
        self._package = self._module
        self.path = Path(self._module)
        """The package's folder or, for a module that is in none, its file."""
        if self._spec is not None and self._spec.submodule_search_locations:
            self.path = Path(next(iter(self._spec.submodule_search_locations)))
        elif self._spec is not None and self._spec.origin:
            file = Path(self._spec.origin)
            self._entry, self._package = file.name, self._spec.parent or ""
            self.path = file.parent if self._package else file

    def read(self, path: Path, limits: Limits) -> Candidate:
        try:
            if self._spec is None or not path.exists():
                raise ModError(f"its entry point names '{self._module}', which is not installed.")
            if path.is_dir():
                names, files = list_files(path, limits), Folder(path, limits)
            else:
                names, files = [path.name], Folder(path.parent, limits, only=path.name)
            entry = self._entry or find_entry(names)
            if entry is None or not entry.endswith((".py", ".lua")):
                raise ModError("its package has no entry file. Add a main.py or main.lua.")
            return read_source(path, self._name, files, entry, names, package=self._package)
        except ModError as error:
            return InvalidMod(self._name.id, path, error.message, error.where or str(path))


def installed_mods() -> list[InstalledMod]:
    return [InstalledMod(each) for each in importlib.metadata.entry_points(group=GROUP)]


def _find(module: str) -> ModuleSpec | None:
    """Find a module as `find_spec` does, but without importing its parents."""
    name, *parts = module.split(".")
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    for part in parts:
        if spec is None:
            break
        name += f".{part}"
        spec = PathFinder.find_spec(name, list(spec.submodule_search_locations or ()))
    return spec
