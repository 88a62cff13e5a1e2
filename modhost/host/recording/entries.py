"""The lines of a recording. docs/reference/recording-format.md describes them."""

import base64
import functools
import importlib.metadata
import json
import struct
from collections.abc import Iterator
from typing import Annotated, Any, Final, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from modhost.bridge.languages import LanguageName
from modhost.content.translations.languages import checked_language
from modhost.core.limits import FixedLimit
from modhost.core.state.dump import Dump
from modhost.core.state.plain import Entries, entries_from_node
from modhost.host.lifecycle.rights import PythonRule
from modhost.host.operations import OPERATIONS
from modhost.host.persistence.mod_state import value_from_data
from modhost.loader.manifests.versions import checked_version

FORMAT: Final = 3
RECORDED_TICKS: Final = FixedLimit(21_600_000, "ticks in a recording", "Start a new one.")
"""That is 100 hours."""
RECORDED_TICK_SECONDS: Final = FixedLimit(
    10**9, "seconds in one recorded tick", "Use shorter ticks."
)


@functools.cache
def this_release() -> str:
    try:
        return importlib.metadata.version("modhost")
    except importlib.metadata.PackageNotFoundError:  # As in a frozen game.
        return ""


def _is_operation(name: str) -> str:
    if name not in OPERATIONS:
        raise ValueError("there is no such operation")
    return name


def _is_value(text: str) -> str:
    value_from_data(json.loads(text))
    return text


def _tick_lengths(text: str) -> Iterator[float]:
    if len(data := base64.b64decode(text)) % 8:
        raise ValueError("a tick's length is cut short")
    return (dt for (dt,) in struct.iter_unpack("<d", data))


def _is_tick_lengths(text: str) -> str:
    if not all(0 <= dt <= RECORDED_TICK_SECONDS.value for dt in _tick_lengths(text)):
        raise ValueError("no tick can have such a length")
    return text


class _Line(BaseModel):
    """The base of every line of a recording."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class Heading(_Line):
    """The first line."""

    modhost: Literal["recording"] = "recording"
    format: int = FORMAT
    game: str
    seed: int
    python: PythonRule
    in_game: bool = True
    release: str = ""
    """The version of modhost that wrote it."""
    api_version: Annotated[str, AfterValidator(checked_version)] | None = None
    """The game's, unless an older host wrote it."""


class Blob(_Line):
    """A file's content, once however many versions of a mod have it."""

    kind: Literal["blob"] = "blob"
    sha256: str
    text: str | None = None
    base64: str | None = None


class Copy(_Line):
    """One version of one mod, as it was in the folder."""

    kind: Literal["copy"] = "copy"
    number: int
    id: str
    path: str
    problem: str | None = None
    """Why it could not be read. Then nothing below applies."""
    has_no_entry: bool = False
    root: str = ""
    language: LanguageName = "lua"
    entry: str = ""
    package: str = ""
    manifest: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    needs_trust: bool = False


class CopyFiles(_Line):
    """Files of a copy, written when the copy first runs or reads them."""

    kind: Literal["files"] = "files"
    number: int
    are_source: bool
    sha256: dict[str, str]


class PersistentRead(_Line):
    """The persistent data that a mod began the run with."""

    kind: Literal["persistent"] = "persistent"
    mod: str
    data: str
    """The JSON of its node, as in its own file."""

    def entries(self) -> Entries:
        """Raise `ValueError` unless it is plain data."""
        return entries_from_node(json.loads(self.data))


class _Timed(_Line):
    """A line that happened at a tick."""

    tick: Annotated[int, Field(ge=0, le=RECORDED_TICKS.value)]
    """How many ticks had begun."""


class _Checked(_Timed):
    """A line with the state to check against on replay."""

    time: float
    hash: str
    changes: dict[str, str | None]
    """The parts of the state that differ from the check before. A part that is gone is null."""


class OperationDone(_Checked):
    """An operation, and the state after it."""

    kind: Literal["operation"] = "operation"
    operation: Annotated[str, AfterValidator(_is_operation)]
    id: str = ""
    save: str = ""
    """The text of a restored save, in format 1."""
    save_blob: str = ""
    copies: dict[str, list[int]] = {}
    """What the folder then held, for each mod for which that changed."""
    disabled: list[str] = []
    trusted: list[int] = []
    sandboxed: list[int] = []
    """The copies that were free to run in the sandbox, which by then had been built."""
    started: list[str] = []
    language: Annotated[str, AfterValidator(checked_language)] | None = None
    """The language from here on, if it changed. It begins as English."""
    order: list[str] | None = None
    bindings: dict[str, str] | None = None
    """The player's load order and keys from here on, if they changed."""


class CommandStarted(_Timed):
    """A console line. It is written before it runs, in case it crashes the game."""

    kind: Literal["command"] = "command"
    number: int
    line: str


class CommandFinished(_Checked):
    """The end of a command, and the state after it."""

    kind: Literal["finished"] = "finished"
    number: int


class CommandCancelled(_Timed):
    """The end of a command that was cancelled."""

    kind: Literal["cancelled"] = "cancelled"
    number: int


class Pace(_Timed):
    """The length of the ticks from here on."""

    kind: Literal["pace"] = "pace"
    dt: Annotated[float, Field(ge=0, le=RECORDED_TICK_SECONDS.value)]


class Paces(_Timed):
    """The lengths of several ticks in a row. The last holds from there on."""

    kind: Literal["paces"] = "paces"
    dts: Annotated[str, AfterValidator(_is_tick_lengths)]
    """Little-endian doubles, in base64."""

    def lengths(self) -> Iterator[float]:
        return _tick_lengths(self.dts)


class InputChanged(_Timed):
    """The value of one of the game's inputs from the next tick on."""

    kind: Literal["input"] = "input"
    name: str
    value: Annotated[str, AfterValidator(_is_value)]
    """The JSON of its node, as in a save."""

    def dump(self) -> Dump:
        return value_from_data(json.loads(self.value))


class Check(_Checked):
    """The state of a real-time game, which has no commands to be checked after."""

    kind: Literal["check"] = "check"


class Faulted(_Timed):
    """A mod's fault."""

    model_config = ConfigDict(populate_by_name=True)

    kind: Literal["fault"] = "fault"
    mod: str
    where: str
    message: str
    is_stop: bool = False
    """Whether the mod exceeded a budget, which depends on the machine."""
    precedes_its_step: Annotated[bool, Field(alias="is_starting")] = False
    """Whether that was during its start-up or an operation, whose line comes later."""


class Correction(_Timed):
    """The whole state after a stop. How much the stopped call had done depends on the machine."""

    kind: Literal["correction"] = "correction"
    save_blob: str
    save: str = Field("", exclude=True)


class Debugged(_Timed):
    """The first time that a debugger ran code in a mod, which no replay repeats."""

    kind: Literal["debugged"] = "debugged"
    mod: str


class End(_Checked):
    """The last line, with the final state."""

    kind: Literal["end"] = "end"


Checked: TypeAlias = OperationDone | CommandFinished | Check | End
Timed: TypeAlias = (
    Checked
    | CommandStarted
    | CommandCancelled
    | Pace
    | Paces
    | InputChanged
    | Faulted
    | Correction
    | Debugged
)
Entry: TypeAlias = Annotated[
    Timed | Blob | Copy | CopyFiles | PersistentRead, Field(discriminator="kind")
]
