"""Marking what Python mods `print`, as their log lines are marked."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from modhost.core.faults.fault import MOD_MARK
from modhost.core.text import mark_lines, printable


@contextmanager
def mark_mods_prints() -> Iterator[None]:
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = (each and _MarkedStream(each) for each in streams)
    try:
        yield
    finally:
        sys.stdout, sys.stderr = streams


class _MarkedStream:
    """A text stream on which each line that a mod's code writes begins with the mod's id."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._open_mark = ""
        """The mark of the mod whose line is not ended yet."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        mod = sys._getframe(1).f_globals.get(MOD_MARK)
        mark = f"[{printable(mod)}] " if mod else ""
        if not (text and (mark or self._open_mark)):
            return self._stream.write(text)
        is_ended = text.endswith("\n")
        shown = mark_lines(mark, text.removesuffix("\n")) + "\n" * is_ended
        if self._open_mark:
            shown = shown.removeprefix(mark) if mark == self._open_mark else f"\n{shown}"
        self._open_mark = "" if is_ended else mark
        self._stream.write(shown)
        return len(text)
