"""The last run's recording and log, which a player has when something breaks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Final

from modhost import user_folder

_LOG_BYTES: Final = 10_000_000


def last_recording() -> Path:
    return user_folder() / "last-run.jsonl"


@contextmanager
def keeping_last_run() -> Iterator[Path | None]:
    """Keeps the log, and gives where to record. A folder that cannot be written stops no game."""
    logger, log = logging.getLogger("modhost"), user_folder() / "last-run.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        for old in (log, last_recording()):
            old.unlink(missing_ok=True)  # A game that is still running goes on with its own.
        handler = RotatingFileHandler(log, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
    except OSError as error:
        logger.warning("this run is not kept in %s: %s.", log.parent, error.strerror)
        yield None
        return
    handler.setFormatter(_WithTrace("%(asctime)s %(message)s"))
    logger.addHandler(handler)
    try:
        yield last_recording()
    finally:
        logger.removeHandler(handler)
        handler.close()


class _WithTrace(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        trace = getattr(getattr(record, "fault", None), "trace", "")
        return "\n    ".join([super().format(record), *trace.splitlines()])
