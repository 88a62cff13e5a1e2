"""The last run's recording and log, which a player has when something breaks."""

import itertools
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Final

from modhost import user_folder
from modhost.cli.output import warn
from modhost.core.faults import logger
from modhost.core.fs.atomic import FileInUseError, locked

_RECORDING: Final = re.compile(r"last-run(-\d+)?\.jsonl")
_LOG_BYTES: Final = 10_000_000


def last_recording() -> Path:
    """Return the recording that was written last. Games that run at once have one each."""
    first = next(_recordings())
    found = (path for path in first.parent.glob("*.jsonl") if _RECORDING.fullmatch(path.name))
    last = max(found, key=lambda path: path.stat().st_mtime_ns, default=first)
    if last != first:
        warn(f"the last run is {last}.")
    return last


@contextmanager
def keeping_last_run() -> Iterator[Path | None]:
    """Keep the log, and yield the file to record to, or None if the folder cannot be written."""
    with ExitStack() as undo:
        try:
            recording = _claim_files(undo)
            handler = _LogFile(recording.with_suffix(".log"))
        except OSError as error:
            warn(f"this run is not kept in {user_folder()}: {error.strerror}.")
            recording = None
        else:
            undo.callback(handler.close)
            logger.addHandler(handler)
            undo.callback(logger.removeHandler, handler)
            logger.addFilter(once := _OneWriteError())
            undo.callback(logger.removeFilter, once)
        yield recording


def _recordings() -> Iterator[Path]:
    yield user_folder() / "last-run.jsonl"
    for number in itertools.count(2):
        yield user_folder() / f"last-run-{number}.jsonl"


def _claim_files(undo: ExitStack) -> Path:
    """Clear the first log and recording that no running game uses, and return the recording."""
    user_folder().mkdir(parents=True, exist_ok=True)
    for recording in _recordings():
        log = recording.with_suffix(".log")
        with suppress(FileInUseError), ExitStack() as claim:
            # The log's lock reserves both files, as the host has yet to lock the recording.
            claim.enter_context(locked(log, wait=False))
            with locked(recording, wait=False):
                for old in (recording, log, log.with_suffix(".log.1")):
                    old.unlink(missing_ok=True)
                recording.touch()
            undo.push(claim.pop_all())
            break
    if recording != next(_recordings()):
        warn(f"another game is running, so this run is kept as {recording}.")
    return recording


class _LogFile(RotatingFileHandler):
    """A log that ends with a warning at the first line that cannot be written."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace"
        )
        self.setFormatter(_WithTrace("%(asctime)s %(message)s"))
        self._has_failed = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self._has_failed:
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        if not isinstance(error := sys.exception(), OSError):
            super().handleError(record)
            return
        self._has_failed = True
        with suppress(OSError):
            self.close()
        logger.warning("the log cannot be written.", extra={"write_error": error})


class _OneWriteError(logging.Filter):
    """Turns the failures of the log and the recording, which share a disk, into one warning."""

    _has_warned = False

    def filter(self, record: logging.LogRecord) -> bool:
        if (error := getattr(record, "write_error", None)) is None:
            return True
        record.msg = "the rest of this run is not kept in %s: %s."
        record.args = user_folder(), error.strerror
        is_first, self._has_warned = not self._has_warned, True
        return is_first


class _WithTrace(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        trace = getattr(getattr(record, "fault", None), "trace", "")
        return "\n    ".join([super().format(record), *trace.splitlines()])
