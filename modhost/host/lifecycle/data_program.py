"""The `Program` of a mod that has no code."""

from collections.abc import Callable, Hashable
from typing import Any

from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.program import Code, Dumped, Functions
from modhost.core.state.definitions import Definitions
from modhost.core.state.dump import Dump, Node
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.state.value_codec import ValueCodec


class DataProgram:
    """Runs nothing. What an earlier version of the mod stored with its code is kept as it is."""

    first_index = 1
    can_clean_up = False

    def __init__(self, *_: object) -> None:
        self.definitions = Definitions((), {})
        self._stored: Dump | None = None

    @staticmethod
    def check(code: Code, name: str, limits: Limits) -> None:
        pass

    def prepare(self, mod: Any) -> None:
        pass

    def run(self) -> object:
        return {}

    def note_started(self) -> None:
        pass

    def revision(self, functions: Functions) -> Hashable:
        return 0

    def dump(self, referents: Referents, functions: Functions) -> Dumped:
        assert self._stored is not None
        referents.objects[:] = map(referents.game_objects.resolve, self._stored.references)
        return Dumped(self._stored.roots() | {"functions": None}, set())

    def load(self, dump: Dump, referents: Referents) -> None:
        self._stored = dump

    def top_level_names(self) -> dict[str, str]:
        return {}

    def prepare_functions(
        self, roots: dict[str, Node] | None, referents: Referents, *, is_edited: bool
    ) -> None:
        pass

    def load_function(self, id: int, old: Callable[..., Any] | None) -> Callable[..., Any]:
        raise ModError("the mod no longer has any code.")

    def top_level_reads(self, function: Callable[..., Any]) -> dict[str, str]:
        return {}

    def value_codec(self, function: Callable[..., Any], game_objects: GameObjects) -> ValueCodec:
        return ValueCodec(function, game_objects, {})

    def finish_load(self, *, put_back: bool = False) -> None:
        pass

    def close(self) -> None:
        self._stored = None

    def free(self) -> None:
        pass

    def leftovers(self, game: object) -> list[tuple[str, str]]:
        return []
