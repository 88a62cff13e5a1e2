"""What the host needs of a mod's code, in whichever language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from modhost.core.errors import ModError
from modhost.core.fs.files import Files, decode
from modhost.core.limits import Limits
from modhost.core.owner import Owner
from modhost.core.randomness import Xoshiro256


@dataclass(frozen=True)
class Code:
    """A mod's source files as they were when it was read, so a later edit cannot get in."""

    entry: str
    sources: Mapping[str, bytes]
    files: Files
    package: str = ""
    """The name under which it is installed, if it is, and by which it imports itself."""

    def text(self, name: str) -> str:
        return decode(self.sources[name], self.files.show(name))


@dataclass
class ModState:
    """What a mod keeps from one run to the next."""

    random: Xoshiro256
    storage: dict[Any, Any] = field(default_factory=dict)
    once_keys: dict[str, None] = field(default_factory=dict)
    services: dict[str, Any] = field(default_factory=dict)
    """What each of its services last serialized."""
    version: str | None = None
    """The mod's version when it last had this data. None until it has run."""
    created_by: bytes | None = None
    """The entry file that made this data, while that has had no manifest to state its version."""


class Program(Protocol):
    """One run of a mod's code."""

    def __init__(
        self, code: Code, owner: Owner, mod_state: ModState, on_stop: Callable[[Exception], None]
    ) -> None:
        """`on_stop` is told, once, if the program passes a budget. It then runs no more."""

    @staticmethod
    def check(code: Code, name: str, limits: Limits) -> None:
        """Compiles one file without running it, and raises if it has a syntax error."""

    def run(self, mod: Any) -> object:
        """Runs the entry file, and gives an object with its top-level functions."""

    def flush(self) -> list[ModError]:
        """Brings the `ModState` up to date, and tells of what had to be left out."""

    def refresh(self) -> None:
        """Takes in a `ModState` that the host has changed."""

    def close(self) -> None:
        """Lets go of everything. None of the code runs again."""
