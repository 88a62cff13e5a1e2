"""The one snapshot: what undo returns to, and what a save writes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, Strict, ValidationError

from modhost.content.numbering import Numbers
from modhost.core.errors import ModError
from modhost.core.faults.fault import logger, summarize
from modhost.core.state.checking import losses
from modhost.core.state.dump import Dump, to_json
from modhost.core.state.loader import load_value
from modhost.core.state.referents import GameObjects, Referents
from modhost.core.text import printable
from modhost.core.values import codec
from modhost.host.persistence.mod_state import (
    ModData,
    SavedMod,
    Text,
    value_from_data,
    value_to_data,
)
from modhost.host.persistence.running_state import ROOT_NAMES
from modhost.host.saves import file_format
from modhost.loader.manifests.versions import checked_version
from modhost.scripts.positions import ScriptPosition


def encode(data: Any) -> bytes:
    try:
        return codec.dumps(data)
    except (TypeError, ValueError, RecursionError) as error:
        raise ModError(f"the game's serialize must return JSON data: {summarize(error)}.") from None


def dump_game(data: Any) -> Dump:
    """Return what the game's `serialize` returned as a dump."""
    return Dump.from_text(encode(data))


def _game(node: Any) -> Dump:
    return dump_game(codec.loads(to_json(node)))


def _queues(node: Any) -> Dump:
    queues = load_value(dump := value_from_data(node), Referents(GameObjects()))
    if not isinstance(queues, dict) or not all(
        isinstance(name, str) and isinstance(items, list) and all(type(e) is dict for e in items)
        for name, items in queues.items()
    ):
        raise ValueError("it must have a list of events for each name")
    return dump


_Mod = Annotated[ModData, AfterValidator(SavedMod.from_data)]
_Numbers = Annotated[list[Annotated[tuple[int, Text], Strict(False)]], AfterValidator(tuple)]


class _SnapshotData(BaseModel, extra="forbid", strict=True, defer_build=True):
    """The `state` of a save."""

    seed: int
    time: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    game: Annotated[Any, AfterValidator(_game)]
    host: _Mod
    mods: dict[Text, _Mod]
    queues: Annotated[Any, AfterValidator(_queues)]
    scripts: list[ScriptPosition]
    numbers: dict[str, _Numbers] | None = None
    api_version: Annotated[str, AfterValidator(checked_version)] | None = None


@dataclass(frozen=True)
class Snapshot:
    """The whole state of a game and its mods at one moment, for `host.restore`.

    It can be pickled with the game's own objects, and then keeps its references to them.
    """

    game_name: str
    """The game's `save_name`, or its class's name."""
    seed: int
    """The host's seed."""
    time: float
    """Game time in seconds."""
    game: Dump
    """Internal: what the game's `serialize` returned."""
    host: SavedMod
    """Internal: the game's own random state and services."""
    mods: Mapping[str, SavedMod]
    """Internal: each mod that has run, by id."""
    queues: Dump
    """Internal: the events that have yet to be read."""
    scripts: list[ScriptPosition]
    """Internal: the scripts that were playing."""
    numbers: Mapping[str, Numbers] | None = field(default=None, compare=False)
    """Internal: each registry's numbering. Equal states may be numbered differently."""
    api_version: str | None = field(default=None, compare=False)
    """The game's `api_version`, or None if an older save does not say."""

    def to_json(self) -> str:
        """Return the text of a save. Game objects are written as the game's `key_of` gave them.

        Each that has no key is left out, and named in the log.
        """
        roots = {**ROOT_NAMES, "functions": "a timer"}

        def keyless(id: str, saved: SavedMod) -> list[str]:
            return losses(saved.values, roots, in_file=True, only_keys=True)

        for line in self.file_losses(keyless, only_keys=True):
            logger.warning("%s", line)
        return file_format.write(self.game_name, self.to_data()).decode()

    def file_losses(
        self, in_values: Callable[[str, SavedMod], list[str]], *, only_keys: bool = False
    ) -> list[str]:
        """Internal: describe what a file lacks. `in_values` does so for a mod's own values."""
        find = partial(losses, in_file=True, only_keys=only_keys)
        lines = find(self.queues, {"value": "the queued events"})
        for id, saved in {"the game": self.host, **self.mods}.items():
            found = in_values(id, saved)
            for name, dump in saved.services.items():
                found += find(dump, {"value": f"the service '{name}': data"})
            lines += (f"{id}: {line}" for line in found)
        return list(map(printable, lines))

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Return the snapshot in the text of a save, or raise `ModError` if that is damaged."""
        return cls.from_data(*file_format.read(text))

    def to_data(self) -> dict[str, Any]:
        """Internal: return the `state` of a save."""
        numbers = {name: [*map(list, each)] for name, each in (self.numbers or {}).items() if each}
        return {
            "seed": self.seed,
            "time": self.time,
            "game": self.game.roots(),
            "host": self.host.to_data(),
            "mods": {id: each.to_data() for id, each in self.mods.items()},
            "queues": value_to_data(self.queues),
            "scripts": [position.model_dump() for position in self.scripts],
            **({"numbers": numbers} if numbers else {}),
            **({"api_version": self.api_version} if self.api_version else {}),
        }

    @classmethod
    def from_data(cls, game_name: str, state: Any) -> Self:
        """Internal: check everything in a `state` that can be checked without the game."""
        try:
            return cls(game_name, **dict(_SnapshotData.model_validate(state)))
        except ValidationError as error:
            raise file_format.damaged(f"at {file_format.first_problem(error)}") from None
        except RecursionError:
            raise file_format.damaged("(it nests too deeply)") from None
