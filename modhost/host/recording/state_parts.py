"""The state as named parts, so that a replay can say what differs and not only that it does."""

from __future__ import annotations

import functools
import hashlib
import json
import marshal
from typing import Any, Final, NamedTuple, TypeAlias

from modhost.core.state.dump import EMPTY, Dump, to_json
from modhost.core.state.randomness import seeded_state, state_to_hex
from modhost.core.values import codec
from modhost.host.persistence.mod_state import SavedMod, value_to_data
from modhost.host.saves.snapshot import encode
from modhost.host.state import HostState

Parts: TypeAlias = dict[str, str]
"""Each part's JSON or, if that is long, "#" and its hash."""

_MAX_DEPTH, _MAX_MEMBERS, _MAX_TEXT = 7, 100, 60
_CACHED_FROM_DEPTH: Final = 2
"""Above this depth something changes in nearly every step, so a fingerprint would be wasted."""
_BYTES_PER_STEP: Final = 3000
"""How much of one mod's data is compared for each command, on average."""


class StateReader:
    """Splits the game's state into parts. Only what changed since the last call is split again."""

    def __init__(self, host: HostState) -> None:
        self._host = host
        self._nodes: dict[str, _Node] = {}
        self._mods: dict[str, _ModParts] = {}

    def parts(self, command: int | None = None) -> Parts:
        """Return the parts. After a numbered command, a large mod's may be those of an earlier."""
        host, snapshots = self._host, self._host.snapshots
        roots = {"time": round(float(host.clock.now), 4), "game": snapshots.serialize_game()}
        positions = host.scripts.positions()
        roots["scripts"] = [each.model_dump(exclude={"shape", "landmarks"}) for each in positions]
        self._nodes = _split(roots, self._nodes, 0)
        known, self._mods = self._mods, {}
        self._mods[""] = self._read("", host.mods.game_state.dump(), EMPTY, known.get(""))
        for record in snapshots.records():
            last, state = known.get(record.id), record.mod_state
            if last and command and command % last.stride:
                self._mods[record.id] = last
            else:
                values = record.instance.state.dump_data() if record.instance else state.values
                self._mods[record.id] = self._read(record.id, state.dump(), values, last)
        parts = _collect_parts(self._nodes, {})
        for each in self._mods.values():
            parts |= each.others | each.values
        return parts

    def _read(self, id: str, saved: SavedMod, values: Dump, last: _ModParts | None) -> _ModParts:
        """Split a mod's data. What is untouched is left out, so an idle mod adds nothing."""
        name, seed = f"mod {id}:" if id else "host:", self._host.mods.seed
        parts = last or _ModParts(None, {}, None, {}, 1)
        if (key := (seed, saved.random, saved.once, saved.services)) != parts.others_key:
            services = {key: _readable(value_to_data(v)) for key, v in saved.services.items()}
            others: dict[str, Any] = {"once": list(saved.once), "services": services}
            if saved.random != _initial_random(seed, id):
                others["random"] = saved.random
            parts = parts._replace(others_key=key, others=_parts_of(name, others))
        if _key_of(values) == parts.values_key:
            return parts
        data = values.to_data()
        # What timers capture is left out, as a mod's variables are.
        left_out = ("functions", "shared", "objects") if "functions" in data else ()
        roots = {k: _readable(v) for k, v in data.items() if v and k not in left_out}
        stride = max(1, len(values.text) // _BYTES_PER_STEP)
        return parts._replace(
            values_key=_key_of(values), values=_parts_of(name, roots), stride=stride
        )


class _ModParts(NamedTuple):
    """The parts of one mod."""

    values_key: object
    values: Parts
    others_key: object
    others: Parts
    stride: int
    """Its values are read after every command whose number this divides."""


def _key_of(dump: Dump) -> object:
    return dump.packed, [each.key for each in dump.references]


def _parts_of(name: str, values: dict[str, Any]) -> Parts:
    return _collect_parts(_split({f"{name} {k}": v for k, v in values.items() if v}, {}, 0), {})


def _readable(node: Any) -> Any:
    """Return a node with its integer keys and infinities as themselves, if it has nothing else."""
    try:
        return codec.loads(to_json(node))
    except ValueError:
        return node


def hash_of(parts: Parts) -> str:
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def changes_between(before: Parts, after: Parts) -> dict[str, str | None]:
    return {
        name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)
    }


class _Node(NamedTuple):
    """The cached parts of one value. Above `_CACHED_FROM_DEPTH` it has only children."""

    fingerprint: bytes
    parts: Parts
    children: dict[str, _Node]


@functools.lru_cache(maxsize=4096)
def _initial_random(seed: int, id: str) -> str:
    return state_to_hex(seeded_state(seed, id))


def _split(values: dict[str, Any], before: dict[str, _Node], depth: int) -> dict[str, _Node]:
    nodes = {}
    for name, value in values.items():
        old = before.get(name)
        old_children = old.children if old else {}
        if depth < _CACHED_FROM_DEPTH and (members := _members(name, value)) is not None:
            nodes[name] = _Node(b"", {}, _split(members, old_children, depth + 1))
            continue
        fingerprint = _fingerprint(value)
        if old and old.fingerprint == fingerprint:
            nodes[name] = old
        elif depth < _MAX_DEPTH and (members := _members(name, value)) is not None:
            inner = _split(members, old_children, depth + 1)
            nodes[name] = _Node(fingerprint, _collect_parts(inner, {}), inner)
        else:
            nodes[name] = _Node(fingerprint, {name: _part_text(value)}, {})
    return nodes


def _fingerprint(value: Any) -> bytes:
    """Return bytes that, unlike `==`, tell 1 from 1.0 and true. This is much faster than JSON."""
    try:
        return marshal.dumps(value, 2)  # Later versions depend on which objects are shared.
    except ValueError:  # A subclass, such as an enum.
        return encode(value)


def _members(name: str, value: Any) -> dict[str, Any] | None:
    """Return the named members of a mapping or a list of mappings, or None for a single part."""
    if not isinstance(value, dict | list | tuple) or len(value) > _MAX_MEMBERS:
        return None
    if isinstance(value, dict):
        members = {f"{name}.{k}" if isinstance(k, str) else f"{name}[{k}]": value[k] for k in value}
    elif all(isinstance(item, dict) for item in value):
        members = {f"{name}[{v.get('id', v.get('serial', n))}]": v for n, v in enumerate(value)}
    else:
        return None
    return members if len(members) == len(value) else None  # Two of one name would hide one.


def _collect_parts(nodes: dict[str, _Node], parts: Parts) -> Parts:
    for node in nodes.values():
        if node.fingerprint:
            parts |= node.parts
        else:
            _collect_parts(node.children, parts)
    return parts


def _part_text(value: Any) -> str:
    data = encode(value)
    return data.decode() if len(data) <= _MAX_TEXT else f"#{hashlib.sha256(data).hexdigest()[:12]}"
