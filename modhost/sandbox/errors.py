"""Errors that cross between the host and a guest, and the causes for which a guest is stopped."""

import re
from typing import Final, NamedTuple

from modhost.bridge.runtime import Code
from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault, blame, blamed
from modhost.core.text import shorten
from modhost.sandbox import wire
from modhost.sandbox.budget import SandboxBudget
from modhost.sandbox.classes import NEEDS_FULL_RIGHTS
from modhost.sandbox.declarations import IS_REFUSAL

_PLACE: Final = re.compile(rf"^{wire.ROOT}(.+?)(?=:\d+(?::|$))", re.MULTILINE)
_KEPT: Final = "It keeps only what it had at the last save or undo point."
_IN_LIBRARY: Final = "This function was stuck in a library call, such as a regular expression."
_GUEST_ERROR: Final = "guest_error"


class ErrorDetails(NamedTuple):
    """An error of the host's, as the guest is told of it."""

    cls: type
    text: str
    serial: int
    """The guest's number for it if it is one of its own, and else 0."""
    is_blamed: bool


class GuestErrors:
    """Converts one guest's errors. One that is only handed on stays its first mod's."""

    def __init__(self, code: Code, budget: SandboxBudget) -> None:
        self._code, self._budget = code, budget
        self._shown: Final[dict[str, str]] = {}
        self._handed_on: Fault | None = None
        """The last error of a passed function that has entered the guest."""
        self._last_place = "", ""
        """The text and the place of the last error that has entered the guest without its place."""
        self._last_serial = 0
        """The guest's number for the last error that has left it."""

    def locate(self, text: str) -> str:
        """Return the lines of a place or a trace that are the mod's, with its files' real names."""
        if (shown := self._shown.get(text)) is None:
            lines = filter(self._is_own, text[:100_000].splitlines())
            shown = "\n".join(_PLACE.sub(lambda e: self._code.files.show(e[1]), e) for e in lines)
            if len(self._shown) < 10_000 and len(text) < 500:
                self._shown[text] = shown
        return shown

    def _is_own(self, line: str) -> bool:
        found = _PLACE.match(line)
        return found is not None and found[1] in self._code.sources

    def from_guest(self, details: tuple[str, str, str, str, int], where: str) -> ModError:
        kind, message, place, trace, serial = details
        fault, self._handed_on = self._handed_on, None
        if kind == "handed on" and fault is not None:
            return blame(fault.to_error(), fault)
        self._last_serial = serial
        text, own_place = self._last_place
        place = (message == text and own_place) or self.locate(place)
        if kind == "memory":
            self.note_out_of_memory()
        message = shorten(message, self._budget.limits.log_line_length)
        if kind == "rights":
            message = f"{message.removesuffix('.')}. {NEEDS_FULL_RIGHTS}"
        message = self._naming_the_mod(message)
        error = ModError(message, where=place or where, trace=self.locate(trace))
        vars(error).update({IS_REFUSAL: kind == "refusal", _GUEST_ERROR: (id(self), serial)})
        return error

    def _naming_the_mod(self, message: str) -> str:
        named = NEEDS_FULL_RIGHTS.replace("trust ID", f"trust {self._budget.owner.id}")
        return message.replace(NEEDS_FULL_RIGHTS, named)

    def for_guest(self, error: BaseException) -> ErrorDetails:
        own_id = self._budget.owner.id
        guest, serial = vars(error).get(_GUEST_ERROR, (None, 0))
        if (fault := blamed(error)) is not None:
            self._handed_on = fault
            if fault.mod == own_id:  # Its own error, back through another mod.
                guest, serial = id(self), self._last_serial
        text = str(error)
        if isinstance(error, ModError) and error.mod in (None, own_id):
            text = error.message
            self._last_place = text, error.where or ""
        elif isinstance(error, KeyError) and len(error.args) == 1:
            text = str(error.args[0])
        text = shorten(text, self._budget.limits.log_line_length)
        return ErrorDetails(type(error), text, serial * (guest == id(self)), fault is not None)

    def note_out_of_memory(self) -> None:
        cure = "Look for a list or a string that only grows."
        problem = "stopped: it ran out of memory"
        self._budget.fail(self._budget.limits.exceeded("memory_bytes", problem, cure))

    def note_trap(self, cause: str) -> None:
        error = self._budget.error
        if isinstance(error, ModError):
            is_in_library = "call_seconds" in (problem := error.message) and _KEPT not in problem
            problem += f" {_IN_LIBRARY}" * is_in_library
        elif "stack exhausted" in cause:
            problem = "stopped: it ran out of stack. Look for data or calls that nest without end."
        elif "wasi:" in cause:
            problem = f"stopped: it used the system, and it is sandboxed. {NEEDS_FULL_RIGHTS}"
        else:
            problem = f"stopped: its sandbox has crashed ({cause}). It may have run out of memory."
        if error is None or isinstance(error, Exception):
            problem = problem if _KEPT in problem else f"{problem} {_KEPT}"
            self._budget.error = ModError(self._naming_the_mod(problem))
