"""Finding a mod's WAV files that are cut short, which a mixer plays in part or not at all."""

import io
import wave
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from modhost import ModError, Owner, Resource

_UNKNOWN_LENGTH: Final = 0x7FFF_0000
"""An encoder that writes to a pipe states a length above this, as it cannot know the real one."""


def report_truncated_wavs(owner: Owner) -> None:
    """Report each such file as a fault of its mod, whether or not it has been played."""
    for file in _files_of(owner):
        with suppress(ModError):  # Whatever uses a file that cannot be read reports that.
            if file.name.lower().endswith(".wav") and _is_truncated(file.read_bytes()):
                problem = ModError("this sound is cut short. Copy or export it again.")
                owner.report(problem, where=str(file))


def _files_of(owner: Owner) -> Iterator[Resource]:
    assert owner.files is not None
    pending = deque([""])
    for _ in range(owner.limits.mod_files):  # Links can make a folder endless.
        if not pending:
            return
        name = pending.popleft()
        with suppress(ModError):
            if name and not name.endswith("/"):
                yield owner.files.find(name)
            else:
                pending += (name + each for each in owner.files.list_folder(name[:-1] or "."))


def _is_truncated(data: bytes) -> bool:
    stream = io.BytesIO(data)
    try:
        with wave.open(stream) as sound:
            stated: int = sound.getnframes() * sound.getnchannels() * sound.getsampwidth()
            return len(data) - stream.tell() < stated < _UNKNOWN_LENGTH
    except EOFError:
        return True
    except (wave.Error, RuntimeError):  # A mixer plays more encodings than `wave` knows.
        return False
