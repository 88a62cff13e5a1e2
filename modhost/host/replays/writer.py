"""A recording's file, written a line at a time so that it survives a crash."""

import contextlib
from pathlib import Path
from typing import BinaryIO, Final

from pydantic import BaseModel

from modhost.core import jsonish
from modhost.core.errors import ModError
from modhost.core.faults import logger
from modhost.core.limits import Limits
from modhost.host.save_file import refuse_to_overwrite

_LEADING: Final = ("modhost", "format", "kind")
"""What says which entry a line is. Any other field is written only if it was given."""


class Writer:
    """Once it is open, a failure ends the recording with a warning, and never the game."""

    def __init__(self, path: Path, limits: Limits) -> None:
        refuse_to_overwrite(path, "recording")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file: BinaryIO = path.open("wb")
        except OSError as error:
            raise ModError(f"it cannot be written: {error.strerror}.", where=str(path)) from None
        self._path = path
        self._limits = limits
        self._size = 0

    @property
    def is_open(self) -> bool:
        return not self._file.closed

    def write(self, entry: BaseModel) -> None:
        fields = dict(entry)
        names: list[str] = [name for name in _LEADING if name in fields]
        names += [name for name in fields if name in entry.model_fields_set]
        self._append(jsonish.dumps({name: fields[name] for name in names}) + b"\n", flush=True)

    def write_pace(self, tick: int, dt: float) -> None:
        """A game may change pace at every tick, so this line waits for the next that matters."""
        self._append(b'{"kind":"pace","tick":%d,"dt":%a}\n' % (tick, dt), flush=False)

    def give_up(self, cause: object) -> None:
        if self.is_open:
            self.close()
            logger.warning("%s is no longer recorded to: %s", self._path, cause)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()

    def _append(self, line: bytes, *, flush: bool) -> None:
        self._size += len(line)
        if self._size > self._limits.save_bytes:
            self.give_up(self._limits.exceeded("save_bytes", "it is full"))
        elif self.is_open:
            try:
                self._file.write(line)
                if flush:
                    self._file.flush()
            except OSError as error:
                self.give_up(f"{error.strerror}.")
