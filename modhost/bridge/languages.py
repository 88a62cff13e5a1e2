"""The languages that mods are written in.

A package of modhost's becomes one by having a module `language`, with a `LANGUAGE` in it.
"""

import functools
import importlib
import pkgutil
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Final, Protocol, TypeAlias

from pydantic import AfterValidator

from modhost.bridge.runtime import Runtime


class Preparation:
    """The work of getting a sandbox ready, which another thread may be doing."""

    def __init__(self) -> None:
        self.stage = ""
        """What is being done now, in words for a player."""
        self.problem = ""
        """Once it is done, why it has failed, with the cure, or "" if it has not."""
        self.done: Final = threading.Event()

    def finish(self, problem: str) -> None:
        self.problem = problem
        self.done.set()


class Sandbox(Protocol):
    """Runs a language that otherwise has full rights with no more than a Lua mod's."""

    def missing(self) -> str:
        """Return why it is not installed, with the cure, or "" if it is."""

    def prepare(self) -> Preparation:
        """Begin to get it ready. That is done at once, except on its first use."""

    def runtime_class(self) -> Callable[..., Runtime]: ...


@dataclass(frozen=True)
class Language:
    """What the host knows of a language before it has imported its runtime."""

    name: str
    """As recordings, indexes and `ModRecord.language` have it."""
    label: str
    """Its name for players."""
    runtime: str
    """Its `Runtime`, as `module:class`. That is imported only if a mod is in this language."""
    suffix: str = ""
    package_entry: str = ""
    """The file that a folder may start from, in place of `main`."""
    has_full_rights: bool = False
    """Whether its code can do all that the user can, so that a stranger's waits for `trust`."""

    sandbox: str = ""
    """Its `Sandbox`, as `module:class`. That is imported only if a mod may need it."""

    def confines(self, rights: str | None) -> bool:
        """Return whether a stranger's mod is sandboxed, given its manifest's `rights`."""
        if not self.sandbox or rights == "full":
            return False
        return rights == "sandbox" or not self.make_sandbox().missing()

    def label_for(self, *, is_sandboxed: bool) -> str:
        """Return how a list of mods shows it, with the rights that it has."""
        if not self.has_full_rights:
            return self.label
        return f"{self.label}, {'sandboxed' if is_sandboxed else 'full rights'}"

    def make_sandbox(self) -> Sandbox:
        found: Sandbox = pkgutil.resolve_name(self.sandbox)()
        return found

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
