"""Gives each run of a Python mod a package of its own, imported from source held in memory.

So two mods may both have a `utils.py`, a reload never meets a stale module or bytecode cache,
and an unload knows exactly which modules to take out of `sys.modules`.
"""

import builtins
import importlib
import importlib.abc
import itertools
import re
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, Final

from modhost.core.faults import MOD_MARK
from modhost.core.program import Code

PACKAGE_PREFIX: Final = "_modhost_"
_runs: Final = itertools.count(1)


def compile_file(code: Code, name: str) -> CodeType:
    return compile(code.text(name), code.files.show(name), "exec", dont_inherit=True)


class Package(importlib.abc.Loader):
    def __init__(self, mod_id: str, code: Code) -> None:
        self.name: Final = f"{PACKAGE_PREFIX}{next(_runs)}_{re.sub(r'[^0-9A-Za-z]', '_', mod_id)}"
        self._mod_id = mod_id
        self._code = code
        self._builtins = {**vars(builtins), "__import__": self._import}
        self._files: dict[str, str | None] = {self.name: None}
        # The entry goes last, so that it wins over a folder of the same name.
        for file in sorted(code.sources, key=code.entry.__eq__):
            *folders, stem = file[: -len(".py")].split("/")
            for depth in range(len(folders)):
                self._files.setdefault(".".join([self.name, *folders[: depth + 1]]), None)
            parts = folders if stem.lower() == "__init__" else [*folders, stem.replace(".", "_")]
            self._files[".".join([self.name, *parts])] = file
        self._entry = next(name for name, file in self._files.items() if file == code.entry)

    def import_entry(self) -> ModuleType:
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)
        _FINDER.packages[self.name] = self
        return importlib.import_module(self._entry)

    def close(self) -> None:
        _FINDER.packages.pop(self.name, None)
        for name in self._files:
            if (module := sys.modules.pop(name, None)) is not None:
                # Globals are in a cycle with their functions, which the collector is slow to see.
                vars(module).clear()

    def spec(self, name: str) -> ModuleSpec | None:
        if name not in self._files:
            return None
        file = self._files[name]
        is_package = file is None or file.rpartition("/")[2].lower() == "__init__.py"
        origin = None if file is None else self._code.files.show(file)
        spec = ModuleSpec(name, self, origin=origin, is_package=is_package)
        spec.has_location = origin is not None
        return spec

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update({"__builtins__": self._builtins, MOD_MARK: self._mod_id})
        if (file := self._files[module.__name__]) is not None:
            exec(compile_file(self._code, file), vars(module))

    def get_source(self, name: str) -> str | None:
        file = self._files.get(name)
        return None if file is None else self._code.text(file)

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        installed_as = self._code.package
        if not level and installed_as and f"{name}.".startswith(f"{installed_as}."):
            top, own = self.name, self.name + name.removeprefix(installed_as)
        elif not level and self._is_own(top := f"{self.name}.{name.partition('.')[0]}", name):
            own = f"{self.name}.{name}"
        else:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(own, globals, locals, fromlist or ("__name__",))
        return module if fromlist else sys.modules[top]

    def _is_own(self, top: str, name: str) -> bool:
        if self._code.package:
            return False
        # A one-file mod called random.py still means the standard library by `import random`.
        if top not in self._files or (top == self._entry and len(self._code.sources) == 1):
            return False
        is_bare_folder = self._files[top] is None
        return not (is_bare_folder and name.partition(".")[0] in sys.stdlib_module_names)


class _Finder(importlib.abc.MetaPathFinder):
    def __init__(self) -> None:
        self.packages: dict[str, Package] = {}

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        package = self.packages.get(fullname.partition(".")[0])
        return None if package is None else package.spec(fullname)


_FINDER: Final = _Finder()
