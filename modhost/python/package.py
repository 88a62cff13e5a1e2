"""Makes each loaded instance of a Python mod a package, imported from source held in memory.

So two mods may both have a `utils.py`, a reload never sees a stale module or bytecode cache,
and an unload knows exactly which modules to take out of `sys.modules`. The name of an earlier
instance, as a pickle has it, finds the running one.
"""

import contextlib
import importlib
import importlib.abc
import importlib.util
import itertools
import posixpath
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import PurePath
from types import CodeType, ModuleType
from typing import Any, Final

from modhost.bridge.runtime import Code
from modhost.core.faults.fault import MOD_MARK
from modhost.core.fs.filenames import compose
from modhost.core.fs.files import Files
from modhost.core.ownership.owner import current_owner
from modhost.python.checks import DEFAULTS, compile_with_checks
from modhost.python.resources import ModPath, ResourceReader

PACKAGE_PREFIX: Final = "_modhost_"
_INIT: Final = "__init__.py"
_NAME: Final = re.compile(rf"{PACKAGE_PREFIX}\d+(_\w*)")
_instances: Final = itertools.count(1)


def compile_file(code: Code, name: str) -> CodeType:
    return compile_with_checks(code.text(name), code.files.show(name))


class Package(importlib.abc.Loader):
    """The modules of one instance of a mod, and their loader. Data is read from `files`."""

    def __init__(self, mod_id: str, code: Code, files: Files) -> None:
        identifier = re.sub("[^0-9A-Za-z]", "_", mod_id)
        self.name: Final = f"{PACKAGE_PREFIX}{next(_instances)}_{identifier}"
        self.installed_as: Final = code.package
        self.mod_id: Final = mod_id
        self._code = code
        self._data = files
        self.namespaces: Final[dict[int, dict[str, Any]]] = {}
        """The globals of its modules, by their ids."""
        self.on_namespace: Callable[[], None] = lambda: None
        """Called when there is a new one, before its code runs."""
        self.aliases: Final[set[str]] = set()
        """The names in `sys.modules` that an earlier instance had for its modules."""
        self.is_closed = False
        self._globals: dict[str, Any] = {**DEFAULTS, MOD_MARK: mod_id}
        self._closed_modules: dict[str, ModuleType] = {}
        self._files = {self.name: _INIT}
        """Each module's file. A folder without an `__init__.py` acts as if it had an empty one."""
        # The entry goes last, so that it wins over a folder of the same name.
        for file in sorted(code.sources, key=code.entry.__eq__):
            *folders, stem = compose(file)[: -len(".py")].split("/")
            for depth in range(1, len(folders) + 1):
                init = posixpath.join(*folders[:depth], _INIT)
                self._files.setdefault(".".join([self.name, *folders[:depth]]), init)
            parts = folders if stem.lower() == "__init__" else [*folders, stem.replace(".", "_")]
            self._files[".".join([self.name, *parts])] = file
        self._entry = next(name for name, file in self._files.items() if file == code.entry)

    def import_entry(self, names: Mapping[str, Any]) -> ModuleType:
        """Run the entry file. Each of the mod's modules gets `names` as globals."""
        self._globals |= names
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)
        _FINDER.packages[self.name] = self
        return importlib.import_module(self._entry)

    def close(self) -> None:
        """Take its modules out of `sys.modules`. They last while anything of theirs is held."""
        self.is_closed = True
        _FINDER.packages.pop(self.name, None)
        for folder in self.folders().values():
            sys.path_importer_cache.pop(folder, None)  # Left by a library that searched it.
        while self.aliases:
            sys.modules.pop(self.aliases.pop(), None)
        for name in self._files:
            if (module := sys.modules.pop(name, None)) is not None:
                self._closed_modules[name] = module

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        """Let a function that has outlived the mod import its modules, within the block."""
        if not self.is_closed:
            yield
            return
        self.is_closed, _FINDER.packages[self.name] = False, self
        for name in self._files:
            sys.modules.pop(name, None)  # It may be an alias of the next instance's.
        sys.modules.update(self._closed_modules)
        try:
            yield
        finally:
            self.close()

    def modules(self) -> dict[str, ModuleType]:
        """Return the modules that have been imported, by file."""
        found = ((file, sys.modules.get(name)) for name, file in self._files.items())
        return {file: module for file, module in found if module is not None}

    def module_of(self, file: str) -> ModuleType:
        return importlib.import_module(next(n for n, each in self._files.items() if each == file))

    def defines(self, cls: type) -> bool:
        return str(cls.__module__).partition(".")[0] == self.name

    def qualify(self, name: str) -> str:
        """Return the name in `sys.modules` of the module that this mod calls `name`."""
        if installed_as := self.installed_as:
            is_own = f"{name}.".startswith(f"{installed_as}.")
            return self.name + name.removeprefix(installed_as) if is_own else name
        return f"{self.name}.{name}" if self._is_own(name.partition(".")[0]) else name

    def folders(self) -> dict[str, str]:
        """Return the `__path__` entry of this package and of each package in it."""
        return {name: str(self._folder(name)) for name in self._files if self._is_package(name)}

    def submodules(self, package: str) -> dict[str, bool]:
        """Return the modules in `package` that have source, and whether each is a package."""
        return {
            name.rpartition(".")[2]: self._is_package(name)
            for name, file in sorted(self._files.items())
            if name.rpartition(".")[0] == package and file in self._code.sources
        }

    def spec(self, name: str) -> ModuleSpec | None:
        if not self._has_module(name):
            return None
        spec = ModuleSpec(name, self, origin=self._code.files.show(self._files[name]))
        spec.has_location = True
        if self._is_package(name):
            spec.submodule_search_locations = [str(self._folder(name))]
        return spec

    def exec_module(self, module: ModuleType) -> None:
        (namespace := vars(module)).update(self._globals)
        self.namespaces[id(namespace)] = namespace
        self.on_namespace()
        if (file := self._files[module.__name__]) in self._code.sources:
            exec(compile_file(self._code, file), namespace)

    def get_source(self, name: str) -> str | None:
        file = self._files.get(name, "")
        return self._code.text(file) if file in self._code.sources else None

    def get_data(self, path: str) -> bytes:
        """Return the content of a file whose path was made from a module's `__file__`."""
        root = ModPath(self._data)
        if not PurePath(path).is_relative_to(str(root)):
            raise FileNotFoundError(f"{path} is outside the mod.")
        return (root / PurePath(path).relative_to(str(root))).read_bytes()

    def get_resource_reader(self, name: str) -> ResourceReader:
        return ResourceReader(self._folder(name))

    def _is_own(self, top: str) -> bool:
        own = f"{self.name}.{top}"
        # A one-file mod called random.py still means the standard library by `import random`.
        if own == self._entry and len(self._code.sources) == 1:
            return False
        if own in self._files:
            return self._files[own] in self._code.sources or top not in sys.stdlib_module_names
        # A folder of data hides no module, as a namespace package does not.
        is_unknown = top.isidentifier() and not (
            top in sys.modules or importlib.util.find_spec(top)
        )
        return is_unknown and self._has_module(own)

    def _has_module(self, name: str) -> bool:
        """Return whether the module exists. A folder of data becomes one when it is imported."""
        parent, _, last = name.rpartition(".")
        if name not in self._files and last.isidentifier() and self._is_package(parent):
            folder = self._folder(parent)
            # Unlike the name of a file, that of a module is case-sensitive.
            if (folder / last).is_dir() and any(each.name == last for each in folder.iterdir()):
                self._files[name] = posixpath.join(
                    posixpath.dirname(self._files[parent]), last, _INIT
                )
        return name in self._files

    def _is_package(self, name: str) -> bool:
        return posixpath.basename(self._files.get(name, "")).lower() == _INIT

    def _folder(self, name: str) -> ModPath:
        return ModPath(self._data, posixpath.dirname(self._files[name]) or ".")


class _Finder(importlib.abc.MetaPathFinder):
    """Finds the modules of every running mod."""

    def __init__(self) -> None:
        self.packages: dict[str, Package] = {}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        top = fullname.partition(".")[0]
        if (package := self.packages.get(top)) is None:
            successor = self._successor(top)
            return ModuleSpec(fullname, _Alias(successor)) if successor else None
        if spec := package.spec(fullname):
            return spec
        # Given None, Python would search the mod's folder or zip itself, and run code that was
        # neither trusted nor recorded. It may search only what the mod added to `__path__`.
        own = package.folders().values()
        if spec := PathFinder.find_spec(fullname, [each for each in path or () if each not in own]):
            return spec
        raise ModuleNotFoundError(f"No module named {fullname!r}", name=fullname)

    def _successor(self, name: str) -> Package | None:
        """Return the running instance of the mod that once had this package name."""
        if (found := _NAME.fullmatch(name)) is None:
            return None
        alike = [e for e in self.packages.values() if _NAME.sub(r"\1", e.name) == found[1]]
        # Ids that differ only in their punctuation or script give one name.
        return max(alike, key=lambda each: each.mod_id == current_owner().id, default=None)


class _Alias(importlib.abc.Loader):
    """Loads a name of an earlier instance as the running one's module."""

    def __init__(self, package: Package) -> None:
        self._package = package

    def exec_module(self, module: ModuleType) -> None:
        name, package = module.__name__, self._package
        sys.modules[name] = importlib.import_module(_NAME.sub(package.name, name, count=1))
        package.aliases.add(name)


_FINDER: Final = _Finder()
