"""A mod's timers, modifiers and waiting tasks as a save describes them."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Annotated, Any, Final, Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, Field, TypeAdapter

from modhost.core.state.dump import EMPTY, TAG, Dump, Node, Reference, tagged_nodes
from modhost.core.state.dumper import dump_value
from modhost.core.state.loader import load_value
from modhost.core.state.referents import GameObjects, Referents

_Seconds: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]
UNKEEPABLE: Final = "cannot be kept"
"""In a record's `lost`, if its captures are the cause."""
_COMPARED_DEPTH: Final = 5


class TimerRecord(BaseModel, extra="forbid", strict=True, defer_build=True):
    """One timer or call of a `restorable` method, or a task or callback that is lost."""

    kind: Literal["after", "every", "call", "task", "callback"]
    where: str
    """The file, as the mod names it, and the line."""
    id: Annotated[int, Field(ge=0, lt=1 << 53)] = 0
    from_start: bool = False
    made_for: str = ""
    """The other mod whose start-up made it."""
    left: _Seconds = 0
    period: _Seconds | None = None
    code: str = ""
    """The fingerprint of its function, or the name of its method."""
    captures: str = ""
    """A hash that tells timers with one function apart."""
    edition: str = ""
    """A hash of the mod's code and settings."""
    reads: dict[str, str] = {}
    """A hash of each top-level variable that its function uses."""
    lost: str = ""
    """Why it cannot be resumed."""
    target: Any = None
    args: list[Any] = []
    keywords: dict[str, Any] = {}

    @property
    def is_only_named(self) -> bool:
        return self.kind in ("task", "callback")


_RECORDS: Final = TypeAdapter(list[TimerRecord], config={"defer_build": True})


def write_records(records: list[TimerRecord], game_objects: GameObjects) -> Dump:
    fields = TimerRecord.model_fields
    data = [{k: v for k, v in each if v != fields[k].default} for each in records]
    return dump_value(data, Referents(game_objects)) if records else EMPTY


def read_records(dump: Dump, game_objects: GameObjects) -> list[TimerRecord]:
    """Raise `ValueError` if the dump is not valid."""
    if dump == EMPTY:
        return []
    return _RECORDS.validate_python(load_value(dump, Referents(game_objects)) or [])


class FunctionSummary(NamedTuple):
    """What a dump shows of one timer's function."""

    code: str = ""
    captures: str = ""
    lost: str = ""
    """What it needs that cannot be kept."""
    handles: frozenset[int] = frozenset()


def summarize_functions(
    roots: dict[str, Node], references: tuple[Reference, ...]
) -> dict[int, FunctionSummary]:
    """Return a summary for each timer's id and, under 0, the handles in storage and data."""
    functions, shared = roots.get("functions") or {}, roots.get("shared", [])
    stored = [node for _, node in tagged_nodes([roots.get("storage"), roots.get("data")], shared)]
    summaries = {0: FunctionSummary(handles=_handles(stored))}
    harmless = {node["to"] for node in stored if node[TAG] == "ref"}

    def outline(node: Node, depth: int) -> Any:
        if isinstance(node, list):
            return depth and [outline(item, depth - 1) for item in node]
        if not isinstance(node, dict):
            return node
        if node.get(TAG) == "ref":
            return outline(shared[node["to"]], depth)
        if node.get(TAG) == "object":
            return references[node["number"]].key
        is_opaque = not depth or node.get(TAG) == "handle"
        return is_opaque or {key: outline(item, depth - 1) for key, item in node.items()}

    for timer, root in functions.items():
        nodes = [node for _, node in tagged_nodes(root, shared, skip=harmless)]
        code = next((node["code"] for node in nodes if "code" in node), "")
        lost = next((node["what"] for node in nodes if "what" in node), "")
        captures = hashlib.sha256(ascii(outline(root, _COMPARED_DEPTH)).encode()).hexdigest()[:8]
        summaries[int(timer)] = FunctionSummary(code, captures, lost, _handles(nodes))
    return summaries


def _handles(nodes: list[dict[str, Any]]) -> frozenset[int]:
    return frozenset(node["id"] for node in nodes if node[TAG] == "handle" and node["id"])


def matches(
    old: list[TimerRecord], new: list[TimerRecord]
) -> Iterator[tuple[TimerRecord, TimerRecord, bool]]:
    """Pair old records with new ones of the same function, and say if the captures are equal."""
    for exact in (True, False):
        waiting = defaultdict[object, deque[TimerRecord]](deque)
        for record in old:
            waiting[_identity(record, exact=exact)].append(record)
        unmatched = []
        for record in new:
            if found := waiting[_identity(record, exact=exact)]:
                yield found.popleft(), record, exact
            else:
                unmatched.append(record)
        left = {id(each) for found in waiting.values() for each in found}
        old, new = [each for each in old if id(each) in left], unmatched


def _identity(record: TimerRecord, *, exact: bool) -> object:
    if record.kind == "call":
        return record.code, id(record.target), ascii((record.args, sorted(record.keywords.items())))
    return record.kind, record.code or record.where, record.captures if exact else ""
