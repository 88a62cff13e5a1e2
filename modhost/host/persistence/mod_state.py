"""The data that a mod keeps across reloads and in saves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Final, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, Field

from modhost.core.state.checking import check_mod_values
from modhost.core.state.definitions import OutlineEntry
from modhost.core.state.dump import EMPTY, TAG, Dump, Node
from modhost.core.state.loader import Loader, load_value
from modhost.core.state.randomness import Xoshiro256, state_from_hex, state_to_hex
from modhost.core.state.referents import GameObjects, Referents
from modhost.host.persistence import format_2
from modhost.host.persistence.saved_calls import NO_CALLS, SavedCalls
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


def _outline_entry(node: Node) -> OutlineEntry:
    match node:
        case [int() | None as parent, str(label), str(code), str(name)]:
            return OutlineEntry(parent, label, code, name)
    raise ValueError("it must be a parent, a label, a hash and a name")


Text: TypeAlias = Annotated[Any, AfterValidator(_is_text)]


class _CallsData(BaseModel, extra="forbid", strict=True, defer_build=True):
    """`SavedCalls` as a file has them."""

    records: Annotated[Any, AfterValidator(value_from_data)]
    time: Annotated[float, Field(allow_inf_nan=False)]
    edition: str
    outlines: dict[Text, list[Annotated[Any, AfterValidator(_outline_entry)]]]


class ModData(BaseModel, extra="forbid", strict=True, defer_build=True):
    """A `SavedMod` as a file has it."""

    version: Annotated[str, AfterValidator(lambda text: str(Version.parse(text)))] | None = None
    random: Annotated[str, Field(pattern="^[0-9a-f]{64}$"), AfterValidator(_is_random_state)]
    once: list[Text] = []
    services: Annotated[Any, AfterValidator(_services)] = {}
    calls: _CallsData | None = None
    timers: Annotated[Any, AfterValidator(value_from_data)] = EMPTY
    """What format 2 has in place of `calls`."""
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
    """Its storage, its data for game objects, and its calls' functions."""
    calls: SavedCalls = NO_CALLS
    absent: bool = False
    """Whether it was not running."""

    @classmethod
    def from_data(cls, data: ModData) -> Self:
        """Raise `ValueError` if its values are not valid."""
        values = Dump.from_data({k: v for k in _VALUE_KEYS if (v := getattr(data, k)) is not None})
        calls = SavedCalls(**dict(data.calls)) if data.calls else NO_CALLS
        if data.timers != EMPTY:
            values, calls = format_2.upgrade(values, data.timers)
        check_mod_values(values)
        calls.read(GameObjects())
        once = tuple(data.once)
        return cls(data.version, data.random, once, data.services, values, calls, data.absent)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Load a pickle, which a game may have made of a snapshot of format 2."""
        if "timers" in state:
            state["values"], state["calls"] = format_2.upgrade(state["values"], state.pop("timers"))
        vars(self).update(state)

    def to_data(self) -> dict[str, Node]:
        services = {name: value_to_data(each) for name, each in self.services.items()}
        if TAG in services:
            services = {TAG: "mapping", "items": [*map(list, services.items())]}
        data: dict[str, Node] = {"version": self.version, "random": self.random, "storage": {}}
        data |= {"once": list(self.once), "services": services, **self.values.to_data()}
        if records := value_to_data(self.calls.records):
            outlines = {file: [*map(list, each)] for file, each in self.calls.outlines.items()}
            data["calls"] = vars(self.calls) | {"records": records, "outlines": outlines}
        return data | ({"absent": True} if self.absent else {})

    def dumps(self) -> list[Dump]:
        return [self.values, self.calls.records, *self.services.values()]


@dataclass
class ModState:
    """A mod's current state. While it runs, its `RunningState` has the values and calls."""

    random: Xoshiro256
    game_objects: GameObjects
    once_keys: dict[str, None] = field(default_factory=dict)
    services: dict[str, Dump] = field(default_factory=dict)
    """What each of its services last serialized."""
    values: Dump = EMPTY
    calls: SavedCalls = NO_CALLS
    version: str | None = None
    """The mod's version when it last had this data. None until it has run."""
    created_by: bytes | None = None
    """The entry file that created this data, as long as no manifest states its version."""

    def dump(self) -> SavedMod:
        random, services = state_to_hex(self.random.getstate()), dict(sorted(self.services.items()))
        once = tuple(self.once_keys)
        return SavedMod(self.version, random, once, services, self.values, self.calls)

    def load(self, saved: SavedMod) -> None:
        """Update in place, since running services hold `services`."""
        self.version, self.values, self.calls = saved.version, saved.values, saved.calls
        self.random.setstate(state_from_hex(saved.random))
        self.once_keys = dict.fromkeys(saved.once)
        self.services.clear()
        self.services.update(saved.services)


def plain_storage(values: Dump, game_objects: GameObjects) -> dict[Any, Any]:
    """Return a copy of the storage in a dump, with instances as dicts of their fields."""
    return Loader(values, Referents(game_objects)).load_storage({})
