"""A real-time game's input, which is read once a tick so that it can be recorded."""

from collections.abc import Callable
from typing import Any, Final, Generic, TypeVar, cast

from modhost.core.errors import ModError
from modhost.core.state.checking import losses
from modhost.core.state.dump import Dump
from modhost.core.state.dumper import dump_value
from modhost.core.state.loader import load_value
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.text import checked_name, did_you_mean, it_has
from modhost.core.values.data import deep_copy

T = TypeVar("T")


class Input(Generic[T]):
    """One input of a game. Calling it returns this tick's value, or None before the first tick."""

    def __init__(self, name: str, read: Callable[[], T]) -> None:
        self.name: Final = name
        """Its name in recordings and tests."""
        self._read = read
        self._last: T | None = None
        self._value: T | None = None

    def __call__(self) -> T:
        return cast(T, self._value)


class Inputs:
    """The inputs of one host."""

    def __init__(self) -> None:
        self.by_name: Final[dict[str, Input[Any]]] = {}
        self.are_replayed = False
        self.on_change: Callable[[str, Dump], object] | None = None

    def add(self, name: str, read: Callable[[], T]) -> Input[T]:
        if checked_name(name, "an input") in self.by_name:
            raise ModError(f"the game has an input '{name}' already. Choose another name.")
        self.by_name[name] = Input(name, read)
        return self.by_name[name]

    def read(self) -> None:
        """Read every input for the tick that is about to begin."""
        for name, each in self.by_name.items():
            if not self.are_replayed and (value := each._read()) != each._last:
                self.load(name, dump := _dump(name, value))
                if self.on_change is not None:
                    self.on_change(name, dump)
            each._value = deep_copy(each._last)  # The game may use up a list of events.

    def load(self, name: str, dump: Dump) -> None:
        """Set an input from a dump, so that a live run sees exactly what its replay will."""
        if name in self.by_name:
            self.by_name[name]._last = load_value(dump, Referents(GameObjects()))

    def hold(self, name: str, value: Any) -> None:
        """Make an input have this value from the next tick on, as a test does."""
        if name not in self.by_name:
            hint = did_you_mean(name, self.by_name) or it_has(self.by_name)
            raise ModError(f"the game has no input '{name}'.{hint}")
        self.by_name[name]._read = lambda: value


def _dump(name: str, value: Any) -> Dump:
    dump = dump_value(value, Referents(GameObjects()))
    if dump.references or losses(dump, {"value": ""}, in_file=True):
        raise ModError(
            f"the input '{name}' must be plain data, such as numbers, strings, lists and dicts, "
            f"and not {value!r:.80}."
        )
    return dump
