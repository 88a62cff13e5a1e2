"""The state as named parts, so that a replay can say what differs and not only that it does."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Final, TypeAlias

from modhost.core import jsonish
from modhost.core.randomness import seeded_state, state_to_hex
from modhost.host.snapshot import encode
from modhost.host.stage import Stage

Parts: TypeAlias = dict[str, str]
"""Each part's JSON or, if that is long, "#" and its hash."""

_DEEPEST, _WIDEST, _LONGEST = 7, 100, 60
_DIFFERENCES_SHOWN: Final = 10


def parts_of(stage: Stage) -> Parts:
    """What a mod has not touched is left out, so that one which does nothing changes nothing."""
    state = stage.snapshots.as_data()
    parts = {"time": f"{state['time']:.4f}"}
    parts.update(_flatten("game", state["game"], 0))
    parts.update(_flatten("scripts", state["scripts"], 0))
    for id, memory in [("", state["host"]), *state["mods"].items()]:
        name = f"mod {id}:" if id else "host:"
        if memory["random"] != state_to_hex(seeded_state(state["seed"], id)):
            parts[f"{name} random"] = _shown(memory["random"])
        for key in ("storage", "once", "services"):
            parts.update(_flatten(f"{name} {key}", memory[key], 0))
    return parts


def hash_of(parts: Parts) -> str:
    return hashlib.sha256(jsonish.dumps(sorted(parts.items()))).hexdigest()[:16]


def changes_between(before: Parts, after: Parts) -> dict[str, str | None]:
    return {
        name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)
    }


class Expectation:
    """The recorded state, rebuilt from the changes of one check after the other."""

    def __init__(self, mod_ids: Iterable[str]) -> None:
        self._parts: dict[str, str | None] = {}
        self._owners = {None, *mod_ids}

    def update(self, changes: Mapping[str, str | None]) -> None:
        self._parts.update(changes)

    def differences(self, now: Parts) -> list[str]:
        """A mod that the recording never had counts by what it does to the game, not by its data."""
        lines = [
            f"{name}: recorded {_words(self._parts.get(name))}, now {_words(now.get(name))}"
            for name in {**self._parts, **now}
            if self._parts.get(name) != now.get(name) and _mod_of(name) in self._owners
        ]
        more = len(lines) - _DIFFERENCES_SHOWN
        return lines[:_DIFFERENCES_SHOWN] + [f"and {more} more"] * (more > 0)


def _mod_of(part: str) -> str | None:
    return part.removeprefix("mod ").partition(":")[0] if part.startswith("mod ") else None


def _words(value: str | None) -> str:
    return "nothing" if value is None else value[:_LONGEST]


def _flatten(name: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list | tuple) and len(value) <= _WIDEST and depth < _DEEPEST:
        if isinstance(value, dict):
            for key, item in value.items():
                yield from _flatten(
                    f"{name}.{key}" if isinstance(key, str) else f"{name}[{key}]", item, depth + 1
                )
            return
        if all(isinstance(item, dict) for item in value):
            for index, item in enumerate(value):
                label = item.get("id", item.get("serial", index))
                yield from _flatten(f"{name}[{label}]", item, depth + 1)
            return
    yield name, _shown(value)


def _shown(value: Any) -> str:
    data = encode(value)
    return data.decode() if len(data) <= _LONGEST else f"#{hashlib.sha256(data).hexdigest()[:12]}"
