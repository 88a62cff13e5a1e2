"""Imports, `importlib` and `pkgutil` as a Python mod sees them.

To Python's own machinery `utils` would not be the mod's, so a mod's import statements come here
first, and it gets views of the two modules that translate such names. The real modules and the
builtins, which the game uses, are never changed.
"""

import builtins
import functools
import importlib
import importlib.resources
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, Final

from modhost.python.package import Package

_RESOURCE_FUNCTIONS: Final = (
    *("open_binary", "open_text", "read_binary", "read_text"),
    *("path", "is_resource", "contents"),
)
_VIEWED: Final = frozenset(map(id, (importlib, importlib.util, importlib.resources, pkgutil)))


class ImportViews:
    """One mod's views of the modules that import by name."""

    def __init__(self, package: Package) -> None:
        self._package = package

    def __contains__(self, modules: str) -> bool:
        """Return whether an import of these modules, with spaces between them, has to come here."""
        package = self._package
        return package.is_closed or any(
            name.partition(".")[0] in ("importlib", "pkgutil") or package.qualify(name) != name
            for name in modules.split()
            if not name.startswith(".")
        )

    def __call__(self, statement: str, *names: str) -> tuple[Any, ...]:
        """Run an import statement of the caller's, and return the values of the names it binds."""
        caller = sys._getframe(1).f_globals
        scope = {key: caller.get(key) for key in ("__name__", "__package__", "__spec__")}
        bound = {} if names else caller  # With no names, it is `import *`.
        exec(_compiled(statement), scope | {"__builtins__": {"__import__": self.import_}}, bound)
        return tuple(bound[name] for name in names)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as nothing, so that a function sent to another process imports as usual there."""
        return tuple, ()

    @functools.cached_property
    def _views(self) -> dict[int, ModuleType]:
        """The views, by the real module's id. Few mods need any, so they are made on first use."""
        replacements: dict[ModuleType, dict[str, Any]] = {
            importlib: {"import_module": self._import_module, "__import__": self.import_},
            importlib.util: {"find_spec": self._find_spec},
            importlib.resources: {
                "files": self._files,
                **{
                    name: functools.partial(self._call_qualified, importlib.resources, name)
                    for name in _RESOURCE_FUNCTIONS
                    if hasattr(importlib.resources, name)
                },
            },
            pkgutil: {
                "get_data": functools.partial(self._call_qualified, pkgutil, "get_data"),
                "resolve_name": self._resolve_name,
                "iter_modules": self._iter_modules,
                "walk_packages": self._walk_packages,
            },
        }
        return {id(real): self._make_view(real, new) for real, new in replacements.items()}

    def import_(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """Import as `__import__` does, but prefer the mod's own modules."""
        with self._package.importable():
            if level or (own := self._package.qualify(name)) == name:
                return self._view_of(builtins.__import__(name, globals, locals, fromlist, level))
            module = builtins.__import__(own, globals, locals, fromlist or ("__name__",))
            top = self._package.installed_as or name.partition(".")[0]
            return module if fromlist else sys.modules[self._package.qualify(top)]

    def _view_of(self, module: ModuleType) -> ModuleType:
        """Return the mod's view of `module`, or `module` itself if it needs none."""
        return self._views[id(module)] if id(module) in _VIEWED else module

    def _make_view(self, real: ModuleType, replacements: dict[str, Any]) -> ModuleType:
        view = ModuleType(real.__name__)
        vars(view).update(
            replacements,
            __doc__=real.__doc__,
            __spec__=real.__spec__,
            __getattr__=lambda name: self._view_of(getattr(real, name)),
            __dir__=lambda: dir(real),
        )
        return view

    def _qualify(self, name: str, package: str | None = None) -> str:
        return self._package.qualify(importlib.util.resolve_name(name, package))

    def _call_qualified(self, module: ModuleType, function: str, *args: Any, **kwargs: Any) -> Any:
        """Call a function whose first parameter is a package or its name."""
        if args and isinstance(args[0], str):
            args = (self._qualify(args[0]), *args[1:])
        for keyword in ("package", "anchor"):
            if isinstance(kwargs.get(keyword), str):
                kwargs[keyword] = self._qualify(kwargs[keyword])
        return getattr(module, function)(*args, **kwargs)

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        with self._package.importable():
            return self._view_of(importlib.import_module(self._qualify(name, package)))

    def _find_spec(self, name: str, package: str | None = None) -> ModuleSpec | None:
        name = self._qualify(name, package)
        try:
            return importlib.util.find_spec(name)
        except ModuleNotFoundError as error:
            if error.name == name and name.startswith(f"{self._package.name}."):
                return None
            raise

    def _files(self, *args: Any, **kwargs: Any) -> Any:
        if not any([*args, *kwargs.values()]):  # Python would treat this module as the caller.
            args, kwargs = (sys._getframe(1).f_globals["__package__"],), {}
        return self._call_qualified(importlib.resources, "files", *args, **kwargs)

    def _resolve_name(self, name: str) -> Any:
        module, colon, attributes = name.partition(":")
        return pkgutil.resolve_name(self._qualify(module) + colon + attributes)

    def _iter_modules(
        self, path: Iterable[str] | None = None, prefix: str = ""
    ) -> Iterator[pkgutil.ModuleInfo]:
        if path is None or isinstance(path, str):
            yield from pkgutil.iter_modules(path, prefix)
            return
        packages = {os.path.realpath(at): name for name, at in self._package.folders().items()}
        found: dict[str, pkgutil.ModuleInfo] = {}
        for folder in path:
            if package := packages.get(os.path.realpath(folder)):
                modules = _FolderFinder(self._package, package).iter_modules(prefix)
            else:
                modules = pkgutil.iter_modules([folder], prefix)
            for module in modules:
                found.setdefault(module.name, module)
        yield from found.values()

    def _walk_packages(
        self,
        path: Iterable[str] | None = None,
        prefix: str = "",
        onerror: Callable[[str], object] | None = None,
    ) -> Iterator[pkgutil.ModuleInfo]:
        for module in self._iter_modules(path, prefix):
            yield module
            if not module.ispkg:
                continue
            finder, name = module.module_finder, module.name
            if isinstance(finder, _FolderFinder):
                name = f"{finder.name}.{name.removeprefix(prefix)}"
            try:
                inner = importlib.import_module(name)
            except Exception as error:
                if onerror is not None:
                    onerror(module.name)
                elif not isinstance(error, ImportError):
                    raise
            else:
                folders = [
                    each for each in getattr(inner, "__path__", ()) if each not in (path or ())
                ]
                yield from self._walk_packages(folders, f"{module.name}.", onerror)


@functools.lru_cache(maxsize=256)
def _compiled(statement: str) -> CodeType:
    return compile(statement, "<import>", "exec")


@dataclass(frozen=True)
class _FolderFinder:
    """The `module_finder` of the modules in one of a mod's packages."""

    package: Package
    name: str

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        return self.package.spec(f"{self.name}.{fullname.rpartition('.')[2]}")

    def invalidate_caches(self) -> None:
        pass

    def iter_modules(self, prefix: str) -> Iterator[pkgutil.ModuleInfo]:
        for name, is_package in self.package.submodules(self.name).items():
            yield pkgutil.ModuleInfo(self, prefix + name, is_package)
