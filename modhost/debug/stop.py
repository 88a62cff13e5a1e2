"""One moment at which a mod has stopped, and the questions that can be asked about it."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, Final, TypeVar

from modhost.bridge.debugging import Coroutine, Debuggee, Frame, Variable
from modhost.core.errors import ModError
from modhost.debug.rewind import Position, Reason
from modhost.debug.sources import DebuggedMod, SourceNumbers

T = TypeVar("T")

_EXPRESSION: Final = re.compile(r"\{([^{}]+)\}")


class Stop:
    """The stack at one line. `hold` is called before anything is looked at."""

    def __init__(
        self,
        mod: DebuggedMod,
        position: Position,
        mods: Mapping[Debuggee, DebuggedMod],
        hold: Callable[["Stop"], None],
    ) -> None:
        self.mod: Final = mod
        self.position: Final = position
        self.reason = Reason("")
        self._mods, self._hold = mods, hold
        self._containers: Final[list[tuple[DebuggedMod, int]]] = []

    @functools.cached_property
    def stack(self) -> list[Coroutine]:
        self._hold(self)
        return self.mod.debuggee.stack()

    @functools.cached_property
    def frames(self) -> list[tuple[DebuggedMod, Frame]]:
        """The frames. The protocol's id of each is its index plus 1."""
        parts = (each for each in self.stack if each.debuggee in self._mods)
        return [(self._mods[part.debuggee], each) for part in parts for each in part.frames]

    def stack_frames(self, sources: SourceNumbers) -> list[dict[str, Any]]:
        return [
            {
                "id": id,
                "name": f"{frame.name} ({mod.id})",
                "source": sources.describe(mod.files[frame.file]),
                "line": frame.line,
                "column": 1,
            }
            for id, (mod, frame) in enumerate(self.frames, 1)
        ]

    def scopes(self, frame_id: int) -> list[dict[str, Any]]:
        mod, frame = _item(self.frames, frame_id, "frame")
        scopes = mod.debuggee.scopes(frame.number)
        return [self._describe(mod, each) | {"expensive": False} for each in scopes]

    def variables(self, reference: int) -> list[dict[str, Any]]:
        mod, contents = _item(self._containers, reference, "variable")
        return [self._describe(mod, each) for each in mod.debuggee.variables(contents)]

    def evaluate(self, code: str, frame_id: int = 1) -> dict[str, Any]:
        mod, frame = _item(self.frames, frame_id, "frame")
        mod.note_change(mod.id)
        return self._describe(mod, mod.debuggee.evaluate(frame.number, code))

    def assign(self, reference: int, name: str, code: str) -> dict[str, Any]:
        mod, contents = _item(self._containers, reference, "variable")
        mod.note_change(mod.id)
        return self._describe(mod, mod.debuggee.assign(contents, name, code))

    def is_true(self, condition: str) -> bool:
        return self.evaluate(condition)["value"].partition(",")[0] not in ("nil", "false")

    def format(self, message: str) -> str:
        """Return a log message with the value of each `{expression}`."""

        def value(found: re.Match[str]) -> str:
            try:
                result = self.evaluate(found[1])
            except ModError as error:
                return f"<{error.message}>"
            text: str = result["value"]
            return text.removeprefix('"').removesuffix('"') if result["type"] == "string" else text

        return _EXPRESSION.sub(value, message)

    def _describe(self, mod: DebuggedMod, variable: Variable) -> dict[str, Any]:
        if variable.contents:
            self._containers.append((mod, variable.contents))
        return {
            "name": variable.name,
            "value": variable.text,
            "type": variable.kind,
            "variablesReference": variable.contents and len(self._containers),
        }


def _item(items: list[T], number: int, noun: str) -> T:
    if not 0 < number <= len(items):
        raise ModError(f"there is no {noun} {number} at this stop.")
    return items[number - 1]
