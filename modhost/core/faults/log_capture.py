"""Passing a logger's records to a function."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def capture_log(
    name: str,
    receive: Callable[[logging.LogRecord], object],
    level: int | None = None,
    *,
    host: object = None,
) -> Iterator[None]:
    """Call `receive` with each record of the logger `name`, and set its `level` meanwhile.

    With `host`, the records of other hosts are left out.
    """
    logger, handler = logging.getLogger(name), logging.Handler()
    handler.emit = receive  # type: ignore[assignment]
    if host is not None:
        handler.addFilter(lambda record: getattr(record, "host", None) in (None, host))
    with ExitStack() as stack:
        if level is not None:
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        logger.addHandler(handler)
        stack.callback(logger.removeHandler, handler)
        yield
