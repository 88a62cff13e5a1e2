"""The languages that mods are written in.

A package of modhost's becomes one by having a module `language`, with a `LANGUAGE` in it.
"""

import functools
import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Final, TypeAlias

from pydantic import AfterValidator

from modhost.bridge.runtime import Runtime


@dataclass(frozen=True)
class Language:
    """What the host knows of a language before it has imported its runtime."""

    name: str
    """As recordings, indexes and `ModRecord.language` have it."""
    label: str
    """How a list of mods shows it."""
    runtime: str
    """Its `Runtime`, as `module:class`. That is imported only if a mod is in this language."""
    suffix: str = ""
    package_entry: str = ""
    """The file that a folder may start from, in place of `main`."""
    has_full_rights: bool = False
    """Whether its code can do all that the user can, so that a stranger's waits for `trust`."""

    def runtime_class(self) -> type[Runtime]:
        found: type[Runtime] = pkgutil.resolve_name(self.runtime)
        return found


NO_CODE: Final = Language("data", "no code", "modhost.bridge.runtime:DataRuntime")


@functools.cache
def languages() -> Mapping[str, Language]:
    """Return every language by name, and `NO_CODE`."""
    found = [
        importlib.import_module(name).LANGUAGE
        for root in importlib.import_module("modhost").__path__
        for package in pkgutil.iter_modules([root])
        if (finder := pkgutil.get_importer(str(Path(root, package.name))))
        and finder.find_spec(name := f"modhost.{package.name}.language")
    ]
    return {each.name: each for each in (*found, NO_CODE)}


def suffixes() -> dict[str, Language]:
    """Return the languages by the ending of their files."""
    return {each.suffix: each for each in languages().values() if each.suffix}


def _known(name: str) -> str:
    if name not in languages():
        raise ValueError(f"it must be one of {', '.join(languages())}")
    return name


LanguageName: TypeAlias = Annotated[str, AfterValidator(_known)]
