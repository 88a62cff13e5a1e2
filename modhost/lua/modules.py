"""Resolves the names passed to `require` to a mod's own files."""

import posixpath
from typing import Final

from modhost.bridge.runtime import Code
from modhost.core.errors import ModError
from modhost.core.fs.filenames import NameIndex, compose
from modhost.core.text import did_you_mean, shorten

_LONGEST_NAME: Final = 4096


def source_of(code: Code, name: str) -> bytes:
    """Return a file's source. A first line that starts with `#` is skipped, as in stock Lua."""
    text = code.text(name)
    return ("--" + text if text.startswith("#") else text).encode()


class ModuleFinder:
    """A mod's Lua files, by the names that `require` accepts for them."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._index = NameIndex(code.sources)

    def key(self, module: str) -> str | None:
        """Return the key in `package.loaded` that all names for this module's file share."""
        if (file := self._find(module)) is None:
            return None
        dotted = _dotted(file)
        names = (dotted.removesuffix(".init"), dotted)
        return next((name for name in names if self._find(name) == file), file)

    def source(self, module: str) -> dict[str, object]:
        """Return a module's file and text."""
        if file := self._find(module):
            return {"file": file, "text": source_of(self._code, file)}
        module, known = shorten(module, 100), list(map(_dotted, self._code.sources))
        raise ModError(
            f"module '{module}' not found: the mod has no {_candidates(module)[0]}, "
            f"and require reaches only its own files.{did_you_mean(module, known)}"
        )

    def _find(self, module: str) -> str | None:
        if len(module) > _LONGEST_NAME:
            return None
        found = {name: file for name in _candidates(module) if (file := self._index.find(name))}
        exact = (file for name, file in found.items() if compose(file) == compose(name))
        return next(exact, None) or next(iter(found.values()), None)


def _candidates(module: str) -> list[str]:
    """Return the files that a module's name may mean, best first."""
    path = posixpath.normpath(module.replace("\\", "/"))
    if path.startswith("../"):
        return [f"{path}.lua"]
    stem = "/".join(filter(None, path.replace(".", "/").split("/")))
    return [f"{stem}.lua", f"{stem}/init.lua", path]


def _dotted(file: str) -> str:
    return compose(file)[: -len(".lua")].replace("/", ".")
