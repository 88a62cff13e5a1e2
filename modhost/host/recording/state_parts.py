"""The state as named parts, so that a replay can say what differs and not only that it does."""

from __future__ import annotations

import functools
import hashlib
import json
import marshal
from collections.abc import Iterable, Mapping
from typing import Any, Final, NamedTuple, TypeAlias

from modhost.core.randomness import seeded_state, state_to_hex
from modhost.host.saves.snapshot import encode
from modhost.host.state import HostState

Parts: TypeAlias = dict[str, str]
"""Each part's JSON or, if that is long, "#" and its hash."""

_MAX_DEPTH, _MAX_MEMBERS, _MAX_TEXT = 7, 100, 60
_CACHED_FROM_DEPTH: Final = 2
"""Above this depth something changes in nearly every step, so a fingerprint would be wasted."""
_DIFFERENCES_SHOWN: Final = 10
_DATA_KEYS: Final = ("storage", "once", "services")


class StateReader:
    """Splits the game's state into parts. Only what changed since the last call is split again."""

    def __init__(self, host: HostState) -> None:
        self._host = host
        self._nodes: dict[str, _Node] = {}

    def parts(self) -> Parts:
        self._nodes = _split(_roots(self._host.snapshots.as_data()), self._nodes, 0)
        return _collect_parts(self._nodes, {})


def hash_of(parts: Parts) -> str:
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def changes_between(before: Parts, after: Parts) -> dict[str, str | None]:
    return {
        name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)
    }


class RecordedState:
    """The recorded state, rebuilt from the changes in each check."""

    def __init__(self, mod_ids: Iterable[str]) -> None:
        self._parts: Parts = {}
        self._owners = {None, *mod_ids}

    def update(self, changes: Mapping[str, str | None]) -> None:
        for name, value in changes.items():
            if value is None:
                self._parts.pop(name, None)
            else:
                self._parts[name] = value

    def differences(self, now: Parts) -> list[str]:
        """Describe the parts that differ, ignoring the data of mods that were not recorded."""
        if now == self._parts:
            return []
        lines = [
            f"{name}: recorded {_describe(self._parts.get(name))}, now {_describe(now.get(name))}"
            for name in {**self._parts, **now}
            if self._parts.get(name) != now.get(name) and _mod_of(name) in self._owners
        ]
        more = len(lines) - _DIFFERENCES_SHOWN
        return [*lines[:_DIFFERENCES_SHOWN], f"and {more} more"] if more > 0 else lines


def _mod_of(part: str) -> str | None:
    return part.removeprefix("mod ").partition(":")[0] if part.startswith("mod ") else None


def _describe(value: str | None) -> str:
    return "nothing" if value is None else value[:_MAX_TEXT]


class _Node(NamedTuple):
    """The cached parts of one value. Above `_CACHED_FROM_DEPTH` it has only children."""

    fingerprint: bytes
    parts: Parts
    children: dict[str, _Node]


def _roots(state: dict[str, Any]) -> dict[str, Any]:
    """Return the top-level values. Untouched mod data is left out, so an idle mod adds nothing."""
    roots = {"time": round(float(state["time"]), 4), "game": state["game"]}
    roots["scripts"] = state["scripts"]
    for id, data in [("", state["host"]), *state["mods"].items()]:
        name = f"mod {id}:" if id else "host:"
        if data["random"] != _initial_random(state["seed"], id):
            roots[f"{name} random"] = data["random"]
        roots |= {f"{name} {key}": data[key] for key in _DATA_KEYS if data[key]}
    return roots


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
