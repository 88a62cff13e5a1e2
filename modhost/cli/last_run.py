"""The recording and log of the last runs, which are kept for bug reports."""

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
from modhost.core.faults.fault import logger
from modhost.core.fs.atomic import FileInUseError, locked
from modhost.core.text import format_messages

_RECORDING: Final = re.compile(r"(last|earlier)-run(-\d+)?\.jsonl")
_RUNS_KEPT: Final = 5
_LOG_BYTES: Final = 10_000_000


def last_recording() -> Path:
    """Return the recording that was written last. Concurrent games have one each."""
    first = next(_recordings())
    found = (path for path in first.parent.glob("*.jsonl") if _RECORDING.fullmatch(path.name))
    last = max(found, key=lambda path: path.stat().st_mtime_ns, default=first)
    if last != first:
        warn(f"the last run is {last}.")
    return last


@contextmanager
def keep_last_run(*, is_recorded: bool) -> Iterator[Path | None]:
    """Write the log. Yield the file to record to, if one is wanted and the folder is writable."""
    with ExitStack() as stack:
        try:
            recording = _reserve_files(stack)
            handler = _LogFile(log := recording.with_suffix(".log"))
        except OSError as error:
            cure = "Set MODHOST_HOME to a folder that you can write to."
            warn(f"this run is not kept in {user_folder()}: {error.strerror}. {cure}")
            recording = None
        else:
            if recording != next(_recordings()):
                kept = recording if is_recorded else log
                warn(f"another game is running, so this run is kept as {kept}.")
            stack.callback(handler.close)
            logger.addHandler(handler)
            stack.callback(logger.removeHandler, handler)
            if is_recorded:
                logger.addFilter(once := _WriteErrorFilter())
                stack.callback(logger.removeFilter, once)
        yield recording if is_recorded else None


def _recordings() -> Iterator[Path]:
    yield user_folder() / "last-run.jsonl"
    for number in itertools.count(2):
        yield user_folder() / f"last-run-{number}.jsonl"


def _reserve_files(stack: ExitStack) -> Path:
    """Clear the first log and recording that no running game uses, and return the recording."""
    user_folder().mkdir(parents=True, exist_ok=True)
    for recording in _recordings():
        log = recording.with_suffix(".log")
        with suppress(FileInUseError), ExitStack() as claim:
            # The log's lock reserves both files, as the host has yet to lock the recording.
            claim.enter_context(locked(log, wait=False))
            with locked(recording, wait=False):
                _set_aside(recording)
                for old in (recording, log, log.with_suffix(".log.1")):
                    old.unlink(missing_ok=True)
            stack.push(claim.pop_all())
            break
    return recording


def _set_aside(recording: Path) -> None:
    """Keep a run's files as earlier-run-1, and move the runs before it up by one."""
    files = (recording, recording.with_suffix(".log"))
    if not any(file.exists() and file.stat().st_size for file in files):
        return
    earlier = [recording.with_stem(f"earlier-run-{n}") for n in range(1, _RUNS_KEPT)]
    for newer, older in reversed(list(itertools.pairwise([recording, *earlier]))):
        for suffix in (".jsonl", ".log"):
            older.with_suffix(suffix).unlink(missing_ok=True)  # A run may have only a log.
            with suppress(FileNotFoundError):
                newer.with_suffix(suffix).replace(older.with_suffix(suffix))


class _LogFile(RotatingFileHandler):
    """A log file with mods' tracebacks. It warns and stops at the first failed write."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace"
        )
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s"))

    def format(self, record: logging.LogRecord) -> str:
        trace = getattr(getattr(record, "fault", None), "trace", "")
        return format_messages("\n    ".join([super().format(record), *trace.splitlines()]))

    def handleError(self, record: logging.LogRecord) -> None:
        if not isinstance(error := sys.exception(), OSError):
            super().handleError(record)
            return
        self.addFilter(lambda record: False)
        with suppress(OSError):
            self.close()
        problem = f"the rest of the log is not kept in {self.baseFilename}: {error.strerror}."
        logger.warning("%s", problem, extra={"write_error": error})


class _WriteErrorFilter(logging.Filter):
    """A filter that merges the write errors of the log and the recording into one warning."""

    _has_warned = False

    def filter(self, record: logging.LogRecord) -> bool:
        if (error := getattr(record, "write_error", None)) is None:
            return True
        record.msg = "the rest of this run is not kept in %s: %s."
        record.args = user_folder(), error.strerror
        is_first, self._has_warned = not self._has_warned, True
        return is_first
