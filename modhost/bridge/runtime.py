"""What the host asks of a language."""

import re
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, NamedTuple, Protocol, TypeAlias

from modhost.core.errors import ModError
from modhost.core.fs.files import Files, decode
from modhost.core.limits import Limits
from modhost.core.ownership.owner import Owner
from modhost.core.state.definitions import Definitions
from modhost.core.state.dump import EMPTY, Dump, Node
from modhost.core.state.randomness import Xoshiro256
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.state.value_codec import ValueCodec
from modhost.core.state.values import ModValues

if TYPE_CHECKING:
    from modhost.bridge.debugging import Debuggee, Listener
    from modhost.core.budgets.supervisor import Supervisor

TIMER_WORDS: Final = re.compile(rb"after|every|keep|storable")
"""A mod whose source has none of these saves no function, and is spared preparing for one."""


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


Functions: TypeAlias = Mapping[int, Callable[..., Any]]
"""The functions to dump with what they have captured, by their calls' ids."""


class Dumped(NamedTuple):
    """What `Runtime.dump` returns."""

    roots: dict[str, Node]
    """The nodes of "storage", "data", "functions" by id, and "shared"."""
    unregistered: set[str]
    """Descriptions of the classes whose instances will come back as plain data."""


class Runtime(Protocol):
    """A mod's running code, and the values that it keeps.

    A language subclasses it, and leaves out what has a default here if it has nothing to do there.
    """

    definitions: Definitions = Definitions((), {})
    """The functions in its source."""
    first_index: int = 1
    """That of a list's first item, for messages."""
    has_own_heap: bool = True
    """Whether its values live apart from the host's. If so, a stop leaves it unable to clean up."""

    def __init__(
        self,
        code: Code,
        owner: Owner,
        values: ModValues,
        random: Xoshiro256,
        supervisor: "Supervisor",
        on_stop: Callable[[Exception], None],
    ) -> None:
        """Prepare to run. If a budget is exceeded, call `on_stop` once and run no more hooks."""

    # Running

    @staticmethod
    def check(code: Code, name: str, limits: Limits) -> None:
        """Compile one file without running it, and raise if it has a syntax error."""
        return

    def prepare(self, mod: Any) -> None:
        """Take the `mod` object. `load` and `run` follow."""
        return

    def run(self) -> object:
        """Run the entry file, and return an object with its top-level functions."""

    def evaluate(self, line: str) -> Awaitable[str] | None:
        """Run a console line as the mod, if the language has a console, and return its text."""
        return None

    def debug(self, listener: "Listener") -> "Debuggee | None":
        """Begin to report to a debugger, if the language can be debugged from inside the host."""
        return None

    def memory_used(self) -> int | None:
        """Return the bytes in its own heap, if they are counted."""
        return None

    def close(self) -> None:
        """Release everything. None of the code runs again."""
        return

    def free(self) -> None:
        """Free what `close` could not, since the host was still holding it."""
        return

    def leftovers(self, game: object) -> list[tuple[str, str]]:
        """After `free`, return the place and name of what the game or a library still holds."""
        return []

    # Saving its values

    def revision(self, functions: Functions) -> Hashable:
        """Update the generator, and return a value that stays equal while `dump` would."""

    def dump(self, referents: Referents, functions: Functions) -> Dumped:
        """Dump its values without running its code. Raise `ModError` past a limit."""

    def load(self, dump: Dump, referents: Referents) -> None:
        """Load the generator, storage and data, into the tables that it has where it can."""

    def finish_load(self, *, put_back: bool = False) -> None:
        """Let go of the last load. With `put_back`, only restore the keys that it removed."""
        return

    def live_storage(self, new_referents: Callable[[], Referents]) -> dict[Any, Any] | None:
        """Return its storage in a form whose changes reach the mod, or None if it has none."""
        return None

    def value_codec(self, function: Callable[..., Any], game_objects: GameObjects) -> ValueCodec:
        """Return the codec for a service's `serialize` or `deserialize`."""
        return ValueCodec(function, game_objects, {})

    # Its persistent data, which is the root "storage" of a dump of its own

    def load_persistent(self, dump: Dump) -> None:
        """Make plain data its `mod.persistent`, before `run`."""
        return

    def dump_persistent(self) -> dict[str, Node] | None:
        """Return the roots, or None if they are as at the last call, without running its code.

        What is not plain data is a "lost" node. Raise `ModError` past a limit.
        """
        return None

    # Saving the functions of its timers and keeps

    def note_started(self) -> None:
        """Note what the top level defines, which a dump names instead of copying."""
        return

    def top_level_names(self) -> dict[str, str]:
        """Return what a dump may name, each as a "variable", a "home" or a "value"."""
        return {}

    def top_level_reads(self, function: Callable[..., Any]) -> dict[str, str]:
        """Outline, by name, what a timer's function uses that each run of the mod has anew."""
        return {}

    def prepare_functions(
        self, roots: dict[str, Node] | None, referents: Referents, *, is_edited: bool
    ) -> None:
        """Take the last load's objects again and, if they have been relinked, its nodes."""
        return

    def load_function(self, id: int, old: Callable[..., Any] | None) -> Callable[..., Any]:
        """Return a function from the last load, or raise `ModError` with the cause.

        If `old` is that function, only its captures are loaded.
        """
        raise ModError("the mod no longer has any code.")


class DataRuntime(Runtime):
    """Runs nothing. What an earlier version of the mod stored with its code is kept as it is."""

    def __init__(self, *_: object) -> None:
        self._stored = EMPTY

    def run(self) -> object:
        return {}

    def revision(self, functions: Functions) -> Hashable:
        return 0

    def dump(self, referents: Referents, functions: Functions) -> Dumped:
        referents.objects[:] = map(referents.game_objects.resolve, self._stored.references)
        return Dumped(self._stored.roots() | {"functions": None}, set())

    def load(self, dump: Dump, referents: Referents) -> None:
        self._stored = dump

    def close(self) -> None:
        self._stored = EMPTY
