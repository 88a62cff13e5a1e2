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

_DEEPEST, _WIDEST, _LONGEST = 7, 100, 60
_TRUNK: Final = 2
"""Above this depth something changes in nearly every step, so a fingerprint would be wasted."""
_DIFFERENCES_SHOWN: Final = 10
_MEMORY: Final = ("storage", "once", "services")


class StateReader:
    """Reads the state. Little of it changes in a step, so only that is taken apart again."""

    def __init__(self, host: HostState) -> None:
        self._host = host
        self._branches: dict[str, _Branch] = {}

    def parts(self) -> Parts:
        self._branches = _grow(_roots(self._host.snapshots.as_data()), self._branches, 0)
        return _gather(self._branches, {})


def hash_of(parts: Parts) -> str:
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def changes_between(before: Parts, after: Parts) -> dict[str, str | None]:
    return {
        name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)
    }


class RecordedState:
    """The recorded state, rebuilt from the changes of one check after the other."""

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
        """A mod that was not recorded counts by what it does to the game, not by its data."""
        if now == self._parts:
            return []
        lines = [
            f"{name}: recorded {_words(self._parts.get(name))}, now {_words(now.get(name))}"
            for name in {**self._parts, **now}
            if self._parts.get(name) != now.get(name) and _mod_of(name) in self._owners
        ]
        more = len(lines) - _DIFFERENCES_SHOWN
        return [*lines[:_DIFFERENCES_SHOWN], f"and {more} more"] if more > 0 else lines


def _mod_of(part: str) -> str | None:
    return part.removeprefix("mod ").partition(":")[0] if part.startswith("mod ") else None


def _words(value: str | None) -> str:
    return "nothing" if value is None else value[:_LONGEST]


class _Branch(NamedTuple):
    fingerprint: bytes
    parts: Parts
    """A piece of the trunk has neither, only branches."""
    branches: dict[str, _Branch]


def _roots(state: dict[str, Any]) -> dict[str, Any]:
    """What a mod has not touched is left out, so that one which does nothing changes nothing."""
    roots = {"time": round(float(state["time"]), 4), "game": state["game"]}
    roots["scripts"] = state["scripts"]
    for id, mod_state in [("", state["host"]), *state["mods"].items()]:
        name = f"mod {id}:" if id else "host:"
        if mod_state["random"] != _unused_random(state["seed"], id):
            roots[f"{name} random"] = mod_state["random"]
        roots |= {f"{name} {key}": mod_state[key] for key in _MEMORY if mod_state[key]}
    return roots


@functools.lru_cache(maxsize=4096)
def _unused_random(seed: int, id: str) -> str:
    return state_to_hex(seeded_state(seed, id))


def _grow(values: dict[str, Any], before: dict[str, _Branch], depth: int) -> dict[str, _Branch]:
    branches = {}
    for name, value in values.items():
        old = before.get(name)
        twigs = old.branches if old else {}
        if depth < _TRUNK and (members := _members(name, value)) is not None:
            branches[name] = _Branch(b"", {}, _grow(members, twigs, depth + 1))
            continue
        fingerprint = _fingerprint(value)
        if old and old.fingerprint == fingerprint:
            branches[name] = old
        elif depth < _DEEPEST and (members := _members(name, value)) is not None:
            inner = _grow(members, twigs, depth + 1)
            branches[name] = _Branch(fingerprint, _gather(inner, {}), inner)
        else:
            branches[name] = _Branch(fingerprint, {name: _shown(value)}, {})
    return branches


def _fingerprint(value: Any) -> bytes:
    """Tells 1 from 1.0 and true, as `==` does not, and takes a fraction of the time of JSON."""
    try:
        return marshal.dumps(value, 2)  # Later versions depend on which objects are shared.
    except ValueError:  # A subclass, such as an enum.
        return encode(value)


def _members(name: str, value: Any) -> dict[str, Any] | None:
    """The named members of a mapping or of a list of mappings. Anything else is one part."""
    if not isinstance(value, dict | list | tuple) or len(value) > _WIDEST:
        return None
    if isinstance(value, dict):
        members = {f"{name}.{k}" if isinstance(k, str) else f"{name}[{k}]": value[k] for k in value}
    elif all(isinstance(item, dict) for item in value):
        members = {f"{name}[{v.get('id', v.get('serial', n))}]": v for n, v in enumerate(value)}
    else:
        return None
    return members if len(members) == len(value) else None  # Two of one name would hide one.


def _gather(branches: dict[str, _Branch], parts: Parts) -> Parts:
    for branch in branches.values():
        if branch.fingerprint:
            parts |= branch.parts
        else:
            _gather(branch.branches, parts)
    return parts


def _shown(value: Any) -> str:
    data = encode(value)
    return data.decode() if len(data) <= _LONGEST else f"#{hashlib.sha256(data).hexdigest()[:12]}"
