"""Answering one editor's requests."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Final, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError
from pydantic.alias_generators import to_camel

from modhost.core.errors import ModError
from modhost.core.text import shorten
from modhost.debug.breakpoints import Breakpoint
from modhost.debug.connection import Connection
from modhost.debug.controller import THREAD, Controller, Editor
from modhost.debug.sources import SourceNumbers
from modhost.debug.stop import Stop

Body: TypeAlias = dict[str, Any] | None

_FEATURES: Final = (
    "ConfigurationDoneRequest",
    "ConditionalBreakpoints",
    "HitConditionalBreakpoints",
    "LogPoints",
    "SetVariable",
    "EvaluateForHovers",
    "ExceptionInfoRequest",
    "LoadedSourcesRequest",
)
_FAULTS: Final = {"filter": "faults", "label": "Faults", "default": True}


class _Message(BaseModel):
    """Part of a request. Keys that are not used here are ignored."""

    model_config = ConfigDict(alias_generator=to_camel, strict=True)


class _Source(_Message):
    """A file, by its path or its number."""

    path: str | None = None
    source_reference: int | None = None


class _SourceBreakpoint(_Message):
    """A breakpoint as it is asked for."""

    line: PositiveInt
    condition: str | None = None
    hit_condition: str | None = None
    log_message: str | None = None


class _Arguments(_Message):
    """The arguments of all the requests."""

    lines_start_at1: Literal[True] = True
    source: _Source = _Source()
    source_reference: int = 0
    breakpoints: list[_SourceBreakpoint] = []
    filters: list[str] = []
    start_frame: int = 0
    levels: int = 0
    frame_id: int = 1
    variables_reference: int = 0
    expression: str = ""
    name: str = ""
    value: str = ""


class Session:
    """One connection, from `initialize` until it ends."""

    def __init__(
        self, connection: Connection, controller: Controller, on_ready: Callable[[], None]
    ) -> None:
        self._connection, self._controller = connection, controller
        self._editor: Final = Editor(self._tell)
        self._sources: Final = SourceNumbers()
        self._at_any_time: Final[dict[str, Callable[[_Arguments], Body]]] = {
            "initialize": self._initialize,
            **dict.fromkeys(("attach", "launch", "disconnect"), lambda _: None),
            "configurationDone": lambda _: on_ready(),
            "setBreakpoints": self._set_breakpoints,
            "setExceptionBreakpoints": self._set_exception_breakpoints,
            "threads": lambda _: {"threads": [{"id": THREAD, "name": "the game"}]},
            "pause": self._pause,
            "loadedSources": lambda _: {
                "sources": [*map(self._sources.describe, controller.files())]
            },
            "source": self._source,
        }
        self._at_a_stop: Final[dict[str, Callable[[Stop, _Arguments], Body]]] = {
            "stackTrace": self._stack_trace,
            "scopes": lambda stop, given: {"scopes": stop.scopes(given.frame_id)},
            "variables": lambda stop, a: {"variables": stop.variables(a.variables_reference)},
            "setVariable": lambda stop, a: stop.assign(a.variables_reference, a.name, a.value),
            "evaluate": self._evaluate,
            "exceptionInfo": self._exception_info,
            "continue": lambda *_: controller.resume(),
            "next": lambda *_: controller.resume("over"),
            "stepIn": lambda *_: controller.resume("in"),
            "stepOut": lambda *_: controller.resume("out"),
            "reverseContinue": lambda stop, _: self._go_back(stop, by_line=False),
            "stepBack": lambda stop, _: self._go_back(stop, by_line=True),
        }

    def run(self) -> None:
        try:
            while (message := self._connection.read()) is not None and self._take(message):
                pass
        except ModError as error:
            self._tell("output", category="stderr", output=f"Disconnected: {error.message}\n")
        finally:
            self._controller.detach(self._editor)

    def _tell(self, event: str, **body: Any) -> None:
        self._connection.send("event", event=event, body=body)

    def _take(self, message: bytes) -> bool:
        """Answer a request, or have the game's thread do it. Return whether more may follow."""
        try:
            request = json.loads(message)
            number, command = int(request["seq"]), str(request["command"])
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
            problem = "A request must be a JSON object with a 'seq' and a 'command'.\n"
            self._tell("output", category="stderr", output=problem)
            return True
        answer = functools.partial(self._answer, number, command, request.get("arguments") or {})
        self._controller.submit(answer) if command in self._at_a_stop else answer(None)
        return command != "disconnect"

    def _answer(self, number: int, command: str, arguments: Any, stop: Stop | None) -> None:
        reply = functools.partial(
            self._connection.send, "response", request_seq=number, command=command
        )
        try:
            body = self._perform(command, _Arguments.model_validate(arguments), stop)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "arguments"
            reply(success=False, message=f"'{place}' is not valid: {first['msg']}.")
        except ModError as error:
            reply(success=False, message=error.message)
        else:
            reply(success=True, body=body or {})
            if command == "initialize":
                self._tell("initialized")

    def _perform(self, command: str, arguments: _Arguments, stop: Stop | None) -> Body:
        if (
            command not in ("initialize", "disconnect")
            and self._controller.editor is not self._editor
        ):
            raise ModError("the first request must be 'initialize'.")
        if command in self._at_any_time:
            return self._at_any_time[command](arguments)
        if command not in self._at_a_stop:
            raise ModError(f"modhost has no request '{shorten(command, 60)}'.")
        if stop is None:
            raise ModError("the game is running. Pause it, or wait for a breakpoint.")
        return self._at_a_stop[command](stop, arguments)

    def _initialize(self, _: _Arguments) -> Body:
        self._controller.attach(self._editor)
        features = {f"supports{name}": True for name in _FEATURES}
        back = {"supportsStepBack": self._controller.can_rewind}
        return {**features, **back, "exceptionBreakpointFilters": [_FAULTS]}

    def _set_breakpoints(self, given: _Arguments) -> Body:
        source: Path | str
        if given.source.source_reference:
            source = self._sources.text_of(given.source.source_reference)
        elif given.source.path and "\0" not in given.source.path:
            source = Path(given.source.path).absolute()
        else:
            raise ModError("'source' needs a 'path' or a 'sourceReference'.")
        new = [
            Breakpoint(e.line, e.condition or "", e.hit_condition or "", e.log_message or "")
            for e in given.breakpoints
        ]
        self._controller.set_breakpoints(self._editor, source, new)
        return {"breakpoints": [each.state for each in new]}

    def _set_exception_breakpoints(self, given: _Arguments) -> None:
        self._editor.stops_on_faults = _FAULTS["filter"] in given.filters
        self._controller.publish()

    def _pause(self, _: _Arguments) -> None:
        if not self._controller.is_stopped:
            self._editor.wants_pause = True
            self._controller.publish()

    def _source(self, given: _Arguments) -> Body:
        number = given.source.source_reference or given.source_reference
        return {"content": self._sources.text_of(number), "mimeType": "text/x-lua"}

    def _stack_trace(self, stop: Stop, given: _Arguments) -> Body:
        frames = stop.stack_frames(self._sources)
        wanted = frames[given.start_frame :][: given.levels or None]
        return {"stackFrames": wanted, "totalFrames": len(frames)}

    def _evaluate(self, stop: Stop, given: _Arguments) -> Body:
        result = stop.evaluate(given.expression, given.frame_id)
        return {"result": result.pop("value"), **result}

    def _exception_info(self, stop: Stop, _: _Arguments) -> Body:
        name = f"an error in {stop.mod.id}"
        return {"exceptionId": name, "description": stop.reason.text, "breakMode": "unhandled"}

    def _go_back(self, stop: Stop, *, by_line: bool) -> None:
        if not self._controller.can_rewind:
            raise ModError("only 'modhost replay', without --window or --until, can go back.")
        self._controller.rewind.begin(stop.position, by_line=by_line)
        self._controller.resume()
