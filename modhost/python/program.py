"""Runs a Python mod."""

import typing
from collections.abc import Callable
from typing import Any

from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.owner import Owner
from modhost.core.program import Code, ModState
from modhost.python.import_views import ImportViews
from modhost.python.package import Package, compile_file


class PythonProgram:
    """The `Program` of a Python mod. It uses its `ModState` directly, and has no budget."""

    def __init__(
        self, code: Code, owner: Owner, mod_state: ModState, on_stop: Callable[[Exception], None]
    ) -> None:
        self._package = Package(owner.id, code, owner.files or code.files)

    @staticmethod
    def check(code: Code, name: str, limits: Limits) -> None:
        compile_file(code, name)

    def run(self, mod: Any) -> object:
        return self._package.import_entry(ImportViews(self._package).import_)

    def flush(self) -> list[ModError]:
        return []

    def refresh(self) -> None:
        pass

    def close(self) -> None:
        self._package.close()
        # `Optional[ItsClass]` would keep the whole mod alive in typing's caches.
        for clear in getattr(typing, "_cleanups", ()):
            clear()
