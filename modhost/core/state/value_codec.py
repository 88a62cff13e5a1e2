"""Dumping what one function returns, or loading what one is given, as a service's are."""

from collections.abc import Callable, Mapping
from typing import Any, Final

from modhost.core.state.dump import Dump
from modhost.core.state.dumper import dump_value
from modhost.core.state.loader import load_value
from modhost.core.state.referents import GameObjects, Referents


class ValueCodec:
    """The codec of a Python function. Another language's keeps the value on its own side."""

    def __init__(
        self, function: Callable[..., Any], game_objects: GameObjects, classes: Mapping[str, type]
    ) -> None:
        self.function = function
        """What to call in the function's place."""
        self.game_objects: Final = game_objects
        self._classes = classes

    def dump(self, result: Any) -> Dump:
        """Return a dump of what `function` has just returned."""
        return dump_value(result, Referents(self.game_objects), self._classes)

    def load(self, dump: Dump) -> Any:
        """Return the argument for the next call of `function`."""
        return load_value(dump, Referents(self.game_objects), self._classes)
