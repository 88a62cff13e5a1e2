"""Passing a logger's records to a function."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def capture_log(
    name: str, receive: Callable[[logging.LogRecord], object], level: int | None = None
) -> Iterator[None]:
    """Call `receive` with each record of the logger `name`, and set its `level` meanwhile."""
    logger, handler = logging.getLogger(name), logging.Handler()
    handler.emit = receive  # type: ignore[assignment]
    with ExitStack() as stack:
        if level is not None:
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        logger.addHandler(handler)
        stack.callback(logger.removeHandler, handler)
        yield
