"""Mods in installed packages, found by their `modhost.mods` entry point without importing them."""

import importlib.metadata
import importlib.util
from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Final, TypeAlias

from packaging.utils import canonicalize_name

from modhost.bridge.languages import suffixes
from modhost.core.errors import ModError
from modhost.core.fs.files import Folder
from modhost.core.limits import Limits
from modhost.loader.discovery.candidates import Candidate, InvalidMod
from modhost.loader.discovery.id_from_filename import ModName
from modhost.loader.discovery.mod_reader import MAINS, find_entry, list_files, read_source

GROUP: Final = "modhost.mods"

Reader: TypeAlias = Callable[[Path, Limits], Candidate | None]


class InstalledMod:
    """The mod that one entry point names."""

    def __init__(self, entry_point: importlib.metadata.EntryPoint) -> None:
        self._module, version = entry_point.module, entry_point.dist and entry_point.dist.version
        self._name = ModName(entry_point.name or self._module, version or "0", 0)
        self._spec = _find(self._module)
        self._entry = ""
        self._package = self._module
        self.path = Path(self._module)
        """The package's folder or, for a module that is in none, its file."""
        if self._spec is not None and self._spec.submodule_search_locations:
            self.path = Path(next(iter(self._spec.submodule_search_locations)))
        elif self._spec is not None and self._spec.origin:
            file = Path(self._spec.origin)
            self._entry, self._package = file.name, self._module.rpartition(".")[0]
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
            if entry is None or not entry.endswith(tuple(suffixes())):
                raise ModError(f"its package has no entry file. Add a {' or '.join(MAINS)}.")
            return read_source(path, self._name, files, entry, names, package=self._package)
        except ModError as error:
            return InvalidMod(self._name.id, path, error.message, error.where or str(path))


def installed_mods() -> dict[Path, Reader]:
    """Return what reads each mod, by its path. A damaged package costs only its own mods."""
    by_package: dict[str, dict[Path, Reader]] = {}
    for package in importlib.metadata.distributions():
        if not _has_mods(package):
            continue
        name = GROUP
        try:
            name = package.metadata["Name"] or name
            mods = map(InstalledMod, package.entry_points.select(group=GROUP))
            readers: dict[Path, Reader] = {each.path: each.read for each in mods}
        except Exception:  # importlib.metadata raises many kinds, and documents none.
            place = Path(str(package.locate_file(f"{name}.dist-info")))
            readers = {place: partial(_damaged, name)}
        by_package.setdefault(canonicalize_name(name), readers)  # The first hides other copies.
    return {path: read for readers in by_package.values() for path, read in readers.items()}


def _has_mods(package: importlib.metadata.Distribution) -> bool:
    try:
        return GROUP in (package.read_text("entry_points.txt") or "")
    except UnicodeDecodeError as error:
        return GROUP.encode() in error.object
    except OSError:
        return False


def _damaged(name: str, path: Path, limits: Limits) -> Candidate:
    cure = "Reinstall it, and check that each of its entry points names a module."
    return InvalidMod(name, path, f"a package's metadata cannot be read. {cure}", str(path.parent))


def _find(module: str) -> ModuleSpec | None:
    """Find a module as `find_spec` does, but without importing its parents."""
    name, *parts = module.split(".")
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    for part in parts:
        if spec is None:
            break
        # By its full name, a package with no __init__.py would need its parent imported.
        spec = PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return spec
