"""A recording's file, written a line at a time so that it survives a crash."""

import base64
import contextlib
import os
import struct
from pathlib import Path
from typing import BinaryIO, Final

from pydantic import BaseModel

from modhost.core.errors import ModError
from modhost.core.faults.fault import logger
from modhost.core.fs.atomic import FileInUseError, locked
from modhost.core.limits import Limits
from modhost.core.values import codec
from modhost.host.saves.file_format import refuse_to_overwrite

_LEADING: Final = ("modhost", "format", "kind")
"""The fields that identify an entry. Any other field is written only if it was set."""
_PACES_IN_A_LINE: Final = 300


class RecordingWriter:
    """An open recording file. A failure ends the recording with a warning, and never the game."""

    def __init__(self, path: Path, limits: Limits) -> None:
        refuse_to_overwrite(path, "recording")
        try:
            with contextlib.ExitStack() as resources:
                path.parent.mkdir(parents=True, exist_ok=True)
                if path.is_file() or not path.exists():  # A pipe or a device needs no lock.
                    resources.enter_context(locked(Path(os.path.realpath(path)), wait=False))
                self._file: BinaryIO = resources.enter_context(path.open("wb"))
                self._resources = resources.pop_all()
        except FileInUseError:
            problem = "another running game is recording to this file. Choose another name."
            raise ModError(problem, where=str(path)) from None
        except OSError as error:
            raise ModError(f"it cannot be written: {error.strerror}.", where=str(path)) from None
        self._path = path
        self._limits = limits
        self._size = self._paces_from = 0
        self._paces: list[float] = []

    @property
    def is_open(self) -> bool:
        return not self._file.closed

    def write(self, entry: BaseModel) -> None:
        self._write_paces()
        fields, declared = dict(entry), type(entry).model_fields
        names: list[str] = [name for name in _LEADING if name in fields]
        names += [name for name in fields if name in entry.model_fields_set]
        line = codec.dumps({declared[name].alias or name: fields[name] for name in names})
        self._append(line + b"\n", flush=True)

    def write_pace(self, tick: int, dt: float) -> None:
        """Note a tick length. It may change at every tick, so those in a row share a line."""
        if tick != self._paces_from + len(self._paces) or len(self._paces) == _PACES_IN_A_LINE:
            self._write_paces()
            self._paces_from = tick
        self._paces.append(dt)

    def _write_paces(self) -> None:
        paces, self._paces = self._paces, []
        if len(paces) == 1:
            line = b'{"kind":"pace","tick":%d,"dt":%a}\n' % (self._paces_from, paces[0])
        else:
            packed = base64.b64encode(struct.pack(f"<{len(paces)}d", *paces))
            line = b'{"kind":"paces","tick":%d,"dts":"%s"}\n' % (self._paces_from, packed)
        if paces:
            self._append(line, flush=False)

    def give_up(self, cause: object) -> None:
        if self.is_open:
            self.close()
            text = f"{cause.strerror}." if isinstance(cause, OSError) else cause
            extra = {"write_error": cause} if isinstance(cause, OSError) else None
            logger.warning("%s is no longer recorded to: %s", self._path, text, extra=extra)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._resources.close()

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
                self.give_up(error)
