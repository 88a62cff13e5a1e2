"""The data that a mod keeps across reloads and in saves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Final, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, Field

from modhost.core.randomness import Xoshiro256, state_from_hex, state_to_hex
from modhost.core.state.checking import check_mod_values
from modhost.core.state.dump import EMPTY, TAG, Dump, Node
from modhost.core.state.loader import Loader, load_value
from modhost.core.state.referents import GameObjects, Referents
from modhost.host.persistence.timer_records import read_records
from modhost.loader.manifests.versions import Version

_VALUE_KEYS: Final = ("storage", "data", "functions", "shared", "objects")


def value_to_data(dump: Dump) -> Node:
    """Return a dump of one value as that value's node or, if it needs more, as a "graph"."""
    data = dump.to_data()
    return data.get("value") if len(data) <= 1 else {TAG: "graph", **data}


def value_from_data(node: Node) -> Dump:
    """Return the dump that `value_to_data` wrote. Raise `ValueError` if it is not valid."""
    is_graph = isinstance(node, dict) and node.get(TAG) == "graph"
    dump = Dump.from_data({k: node[k] for k in node if k != TAG} if is_graph else {"value": node})
    load_value(dump, Referents(GameObjects()))
    return dump


def _is_random_state(text: str) -> str:
    if not any(state_from_hex(text)):
        raise ValueError("a generator that is all zeros only returns zeros")
    return text


def _is_text(value: object) -> str:
    """Check for a string. pydantic's check refuses the broken UTF-8 that Lua may have used."""
    if not isinstance(value, str):
        raise ValueError("it must be a string")
    return value


def _services(node: Node) -> dict[str, Dump]:
    is_tagged = isinstance(node, dict) and node.get(TAG) == "mapping"  # One is named "$".
    try:
        return {
            _is_text(k): value_from_data(v)
            for k, v in (node["items"] if is_tagged else node.items())
        }
    except (AttributeError, KeyError, TypeError):
        raise ValueError("it must be a mapping") from None


def _timers(node: Node) -> Dump:
    read_records(dump := value_from_data(node), GameObjects())
    return dump


Text: TypeAlias = Annotated[Any, AfterValidator(_is_text)]


class ModData(BaseModel, extra="forbid", strict=True, defer_build=True):
    """A `SavedMod` as a file has it."""

    version: Annotated[str, AfterValidator(lambda text: str(Version.parse(text)))] | None = None
    random: Annotated[str, Field(pattern="^[0-9a-f]{64}$"), AfterValidator(_is_random_state)]
    once: list[Text] = []
    services: Annotated[Any, AfterValidator(_services)] = {}
    timers: Annotated[Any, AfterValidator(_timers)] = EMPTY
    absent: bool = False
    storage: Any = None
    data: Any = None
    functions: Any = None
    shared: Any = None
    objects: Any = None


@dataclass(frozen=True)
class SavedMod:
    """One mod's state at one moment."""

    version: str | None
    random: str
    once: tuple[str, ...] = ()
    services: Mapping[str, Dump] = field(default_factory=dict)
    values: Dump = EMPTY
    """Its storage, its data for game objects, and its timers' functions."""
    timers: Dump = EMPTY
    absent: bool = False
    """Whether it was not running."""

    @classmethod
    def from_data(cls, data: ModData) -> Self:
        """Raise `ValueError` if its values are not valid."""
        values = Dump.from_data({k: v for k in _VALUE_KEYS if (v := getattr(data, k)) is not None})
        check_mod_values(values)
        once = tuple(data.once)
        return cls(data.version, data.random, once, data.services, values, data.timers, data.absent)

    def to_data(self) -> dict[str, Node]:
        services = {name: value_to_data(each) for name, each in self.services.items()}
        if TAG in services:
            services = {TAG: "mapping", "items": [*map(list, services.items())]}
        data: dict[str, Node] = {"version": self.version, "random": self.random, "storage": {}}
        data |= {"once": list(self.once), "services": services, **self.values.to_data()}
        optional = {"timers": value_to_data(self.timers), "absent": self.absent}
        return data | {key: value for key, value in optional.items() if value}

    def dumps(self) -> list[Dump]:
        return [self.values, self.timers, *self.services.values()]


@dataclass
class ModState:
    """A mod's current state. While it runs, its `RunningState` has the values and timers."""

    random: Xoshiro256
    game_objects: GameObjects
    once_keys: dict[str, None] = field(default_factory=dict)
    services: dict[str, Dump] = field(default_factory=dict)
    """What each of its services last serialized."""
    values: Dump = EMPTY
    timers: Dump = EMPTY
    version: str | None = None
    """The mod's version when it last had this data. None until it has run."""
    created_by: bytes | None = None
    """The entry file that created this data, as long as no manifest states its version."""

    def dump(self) -> SavedMod:
        random, services = state_to_hex(self.random.getstate()), dict(sorted(self.services.items()))
        once = tuple(self.once_keys)
        return SavedMod(self.version, random, once, services, self.values, self.timers)

    def load(self, saved: SavedMod) -> None:
        """Update in place, since running services hold `services`."""
        self.version, self.values, self.timers = saved.version, saved.values, saved.timers
        self.random.setstate(state_from_hex(saved.random))
        self.once_keys = dict.fromkeys(saved.once)
        self.services.clear()
        self.services.update(saved.services)


def plain_storage(values: Dump, game_objects: GameObjects) -> dict[Any, Any]:
    """Return a copy of the storage in a dump, with instances as dicts of their fields."""
    return Loader(values, Referents(game_objects)).load_storage({})
