"""A mod's failure, reduced to text so that it keeps none of the mod alive."""

import inspect
import logging
import re
import sys
import traceback
from dataclasses import dataclass, field, fields, replace
from types import FrameType
from typing import Final, TypeVar

from modhost.core.errors import ModError
from modhost.core.exposure.expose import exposed_members
from modhost.core.exposure.introspection import signature_of
from modhost.core.text import did_you_mean, format_messages, it_has, printable, shorten

E = TypeVar("E", bound=BaseException)


def _sanitize(record: logging.LogRecord) -> bool:
    record.msg, record.args = format_messages(record.getMessage()), None
    return True


logger: Final = logging.getLogger("modhost")
logger.addFilter(_sanitize)

MOD_MARK: Final = "__modhost_mod__"
"""The global that holds the mod's id in each module of a Python mod."""

_BLAME: Final = "__modhost_fault__"
_FRAMES_SHOWN: Final = 20
_NOT_AWAITABLE: Final = re.compile("can't be (used in 'await' expression|awaited)$")
_BAD_CALL: Final = re.compile(r"(\w+)\.(\w+)\(\) (?:missing|takes|got) ")


@dataclass(frozen=True, slots=True)
class Fault:
    """A record of an error in a mod. `str()` returns mod, place and message on one line."""

    mod: str
    """The mod's id."""
    where: str
    """`file:line`, or only a file if the line is unknown."""
    message: str
    """The cause and, where known, the cure."""
    hook: str = ""
    """The hook, timer or command that was running, if any."""
    trace: str = field(default="", repr=False)
    """The traceback through the mod's own code."""

    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(self, each.name, printable(getattr(self, each.name)))

    def __str__(self) -> str:
        text = ": ".join(part for part in (self.mod, self.where, self.message) if part)
        return format_messages(f"{text} (in {self.hook})" if self.hook else text)

    def to_error(self) -> ModError:
        """Return the fault as an exception to raise."""
        return ModError(self.message, where=self.where, mod=self.mod, trace=self.trace)


def blame(error: E, fault: Fault) -> E:
    """Mark an error as this fault, in whichever mod's code it is finally not caught."""
    vars(error)[_BLAME] = fault
    return error


def blamed(error: BaseException) -> Fault | None:
    return vars(error).get(_BLAME)


def describe(error: BaseException, *, mod: str, where: str, hook: str, length: int) -> Fault:
    """Return the fault for `error`, at the mod's innermost line in its traceback or at `where`."""
    if (fault := blamed(error)) is not None:
        return replace(fault, hook=hook)
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if MOD_MARK in frame.f_globals
    ]
    for frame, line in frames:
        if frame.f_globals[MOD_MARK] == mod:
            where = f"{frame.f_code.co_filename}:{line}"
    trace = trace_of(frames)
    if isinstance(error, ModError):
        trace = error.trace or trace
        if error.mod in (None, mod):
            where, message = error.where or where, error.message
        else:
            message = str(error)
    elif isinstance(error, SyntaxError) and error.filename and not error.filename.startswith("<"):
        where, message = f"{error.filename}:{error.lineno or 1}", f"SyntaxError: {error.msg}"
    else:
        message = summarize(error)
    texts = (mod, where, message, hook, trace)
    return Fault(*(shorten(text, length) for text in texts))


def trace_of(frames: list[tuple[FrameType, int]]) -> str:
    """Format frames and their lines, given outermost first, as a fault's trace."""
    return "\n".join(
        f"{frame.f_code.co_filename}:{line}: in {frame.f_code.co_qualname}"
        for frame, line in reversed(frames[-_FRAMES_SHOWN:])
    )


def ends_the_game(error: BaseException) -> bool:
    """Return whether an error is Ctrl-C, or a `SystemExit` from an exposed method of the game."""
    if not isinstance(error, SystemExit):
        return isinstance(error, KeyboardInterrupt)
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        if MOD_MARK in frame.f_globals:
            return False
        code, is_ours = frame.f_code, frame.f_globals.get("__name__", "").startswith("modhost.")
        target = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        if not is_ours and code.co_name in exposed_members(type(target)):
            return True
    return False


def summarize(error: BaseException) -> str:
    """Return the last line of Python's own traceback for `error`, with any hint."""
    lines = traceback.format_exception_only(error)
    text = lines[-1 if isinstance(error, SyntaxError) else 0].strip()
    return text.removeprefix(f"{type(error).__module__}.") + _hint_for(error, text)


def _hint_for(error: BaseException, text: str) -> str:
    """Return sentences to append to `text`, which is Python's message for `error`, or ""."""
    if type(error) is AttributeError and isinstance(error.name, str):
        is_ours = str(type(error.obj).__module__).startswith("modhost.")
        if not (is_ours and text.endswith(f"has no attribute '{error.name}'")):
            return ""
        names = [name for name in dir(error.obj) if not name.startswith("_")]
        hint = did_you_mean(error.name, names) or it_has(names)
        return f".{hint}" if hint else ""
    if type(error) is TypeError and _NOT_AWAITABLE.search(text):
        return ". That call has not had to wait. Await it only if inspect.isawaitable says so."
    if type(error) is TypeError and (call := _BAD_CALL.search(text)):
        method = getattr(getattr(sys.modules["modhost"], call[1], None), call[2], None)
        if inspect.isfunction(method) and not call[2].startswith("_"):
            signature = signature_of(method)
            parameters = list(signature.parameters.values())[1:]
            bare = (str(each.replace(annotation=each.empty)) for each in parameters)
            return f". Call it as {call[2]}({', '.join(bare)})."
    return ""


def still_held(what: str) -> str:
    """Return the message for something that has outlived its mod."""
    cure = "Remove it in mod.defer or destroy."
    return f"{what} is still held after unload, by the game or a library. {cure}"


def calling_line() -> str:
    """Return `file:line` of the innermost Python caller outside modhost."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if not frame.f_globals.get("__name__", "").startswith("modhost."):
            return f"{frame.f_code.co_filename}:{frame.f_lineno}"
        frame = frame.f_back
    return ""
