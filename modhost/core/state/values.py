"""The values that a Python mod keeps: its storage, and its data for each game object."""

import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.exposure.functions import code_of
from modhost.core.ownership.calls import is_gone, weakly
from modhost.core.state.dump import Dump, Node
from modhost.core.state.dumper import CONTAINERS, FACTORIES, Dumper
from modhost.core.state.loader import Loader
from modhost.core.state.referents import GameObjects, Referents

_FIRST_SWEEP: Final = 64


class ModValues:
    """What `mod.storage`, `mod.persistent`, `mod.data` and `mod.storable` act on."""

    def __init__(self) -> None:
        self.storage: dict[Any, Any] = {}
        self.persistent: dict[Any, Any] = {}
        self.classes: Final[dict[str, type]] = {}
        self.functions: Final[dict[str, Any]] = {}
        """The code of each function that has been given a name."""
        self.pending_classes: set[str] = set()
        """The names of the stored instances whose class has yet to be given."""
        self._data: dict[int, tuple[Callable[[], Any], dict[Any, Any]]] = {}
        self._sweep_at = _FIRST_SWEEP
        self.loader: Loader | None = None
        """The last load, while timers' functions may still be taken from it."""

    def data(self, target: object) -> dict[Any, Any]:
        if is_gone(target) or isinstance(target, str | int | float | list | dict | tuple):
            raise ModError("mod.data needs a game object that is not disposed.")
        if id(target) not in self._data:
            if len(self._data) >= self._sweep_at:
                self._sweep_at = max(_FIRST_SWEEP, 2 * len(list(self.data_pairs())))
            self._set_data(target, {})
        return self._data[id(target)][1]

    def data_pairs(self) -> Iterator[list[Any]]:
        """Yield each object that has data, and that data. Forget those that are gone."""
        for key, (find, table) in list(self._data.items()):
            if is_gone(target := find()):
                self._data.pop(key, None)
            else:
                yield [target, table]

    def add_function(self, name: str, function: Any) -> None:
        if self.functions.setdefault(name, code := code_of(function)) != code:
            raise ModError(f"another function is storable as '{name}'. Choose another name.")

    def add_class(self, name: str, cls: Any) -> None:
        if not isinstance(cls, type) or cls.__module__ == "builtins":
            raise ModError("mod.storable needs one of the mod's own classes or functions.")
        if self.classes.setdefault(name, cls) is not cls:
            raise ModError(f"another class is storable as '{name}'. Choose another name.")
        if name in self.pending_classes:
            self._convert_pending()

    def _convert_pending(self) -> None:
        """Load the values onto themselves, now that more of their classes are known."""
        first, referents = self.loader, Referents(GameObjects())
        dumper = _InPlace(referents, self.classes)
        self.dump(dumper)
        dumper.add("built", first.shared_values() if first else {})
        again = Loader(Dump.of(dumper.roots(), referents.references()), referents, self.classes)
        self.load(again)
        self.loader = first
        if first is not None:
            first.set_shared_values(again.load(again.roots.get("built", {})))

    def dump(self, dumper: Dumper) -> None:
        dumper.add("storage", self.storage)
        dumper.add("data", list(self.data_pairs()))

    def load(self, loader: Loader) -> None:
        self.loader = loader
        loader.load_storage(self.storage)
        old, self._data = self._data, {}
        for target_node, node in loader.roots.get("data", ()):
            if (target := loader.load(target_node)) is not None:
                table = loader.load(node, old.get(id(target), (None, None))[1])
                self._set_data(
                    target, table if isinstance(table, dict) else dict(enumerate(table, 1))
                )
        self.pending_classes = loader.pending_classes

    def clear(self) -> None:
        self.storage, self.persistent, self._data, self.loader = {}, {}, {}, None
        self.classes.clear()

    def _set_data(self, target: object, table: dict[Any, Any]) -> None:
        key, values = id(target), weakref.ref(self)

        def forget(_: object) -> None:
            if (owner := values()) is not None:
                owner._data.pop(key, None)

        self._data[key] = weakly(target, forget), table


class _InPlace(Dumper):
    """Refers to whatever would not come back as it is, for a dump that is loaded at once."""

    def leaf(self, value: Any) -> Node:
        is_known = getattr(value, "default_factory", None) in FACTORIES.values()
        is_container = type(value) in (*CONTAINERS, Counter) or (
            type(value) is defaultdict and is_known
        )
        return (
            NotImplemented
            if is_container or not self.is_plain(value)
            else self.referents.add(value)
        )
