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
    """A mod's source files as they were when it was read, unaffected by later edits."""

    entry: str
    sources: Mapping[str, bytes]
    files: Files
    package: str = ""
    """The name under which it is installed, if it is, and by which it imports itself."""

    def text(self, name: str) -> str:
        return decode(self.sources[name], self.files.show(name))


@dataclass
class ModState:
    """The data that a mod keeps across reloads and in saves."""

    random: Xoshiro256
    storage: dict[Any, Any] = field(default_factory=dict)
    once_keys: dict[str, None] = field(default_factory=dict)
    services: dict[str, Any] = field(default_factory=dict)
    """What each of its services last serialized."""
    version: str | None = None
    """The mod's version when it last had this data. None until it has run."""
    created_by: bytes | None = None
    """The entry file that created this data, as long as no manifest states its version."""


class Program(Protocol):
    """A mod's running code."""

    def __init__(
        self, code: Code, owner: Owner, mod_state: ModState, on_stop: Callable[[Exception], None]
    ) -> None:
        """Prepare to run. If a budget is exceeded, call `on_stop` once and run no more."""

    @staticmethod
    def check(code: Code, name: str, limits: Limits) -> None:
        """Compile one file without running it, and raise if it has a syntax error."""

    def run(self, mod: Any) -> object:
        """Run the entry file, and return an object with its top-level functions."""

    def flush(self) -> list[ModError]:
        """Update the `ModState`, and return an error for each value that had to be left out."""

    def refresh(self) -> None:
        """Reload the `ModState` after the host has changed it."""

    def close(self) -> None:
        """Release everything. None of the code runs again."""
