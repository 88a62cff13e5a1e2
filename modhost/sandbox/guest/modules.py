"""What a sandboxed mod can import: the pure standard library, and stand-ins for the game's."""

import importlib.abc
import sys
import zlib
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, Final

from modhost.sandbox.guest import api, link
from modhost.sandbox.guest.link import request

LEFT_OUT: Final = frozenset(
    """
    antigravity asyncio concurrent ctypes curses dbm ensurepip ftplib idlelib imaplib
    multiprocessing pdb poplib pydoc pydoc_data selectors shelve smtplib socket socketserver ssl
    subprocess test tkinter turtle turtledemo venv webbrowser wsgiref xmlrpc _pyrepl
    """.split()  # noqa: SIM905
)
"""The modules that are of no use without the system."""


class HostModule(ModuleType):
    """One of the game's modules. The host decides, name by name, what a mod may have of it."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            own = api.NAMES if self.__name__ == "modhost" else ()
            return [*own, *request("importable", self.__name__)]
        if name.startswith("__"):
            raise AttributeError(name)
        if self.__name__ == "modhost" and name in api.NAMES:
            return api.NAMES[name]
        setattr(self, name, found := request("imported", self.__name__, name))
        return found

    def __wire__(self, encoder: Any, depth: int) -> str:
        return encoder.encode(self.__name__)  # type: ignore[no-any-return]


class Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Finds the modules that were not imported while the guest was built."""

    def __init__(self, library: Path) -> None:
        self._sources: Final[dict[str, tuple[bool, bytes]]] = {}
        for path in sorted(library.rglob("*.py")):
            *folders, stem = parts = path.relative_to(library).with_suffix("").parts
            name = ".".join(folders if stem == "__init__" else parts)
            if parts[0] not in LEFT_OUT and parts[0].isidentifier():
                self._sources[name] = stem == "__init__", zlib.compress(path.read_bytes())

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name in self._sources:
            return ModuleSpec(name, self, is_package=self._sources[name][0])
        if name.partition(".")[0] not in sys.stdlib_module_names and request("has_module", name):
            return ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return None if spec.name in self._sources else HostModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if type(module) is not HostModule:
            source = zlib.decompress(self._sources[name := module.__spec__.name][1])  # type: ignore[union-attr]
            exec(compile(source, f"<{name}>", "exec", dont_inherit=True), vars(module))


link.decoder.tags["m"] = importlib.import_module
