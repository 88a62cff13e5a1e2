"""Waiting for a file, zip or folder that is still being copied, downloaded or saved."""

import os
import time
from dataclasses import dataclass, field
from typing import Any, Final, TypeAlias

from modhost.bridge.languages import NO_CODE, suffixes
from modhost.loader.discovery.candidates import Candidate, ModSource
from modhost.loader.discovery.mod_reader import MANIFEST

DEBOUNCE_SECONDS: Final = 1.0

Stamp: TypeAlias = dict[str, tuple[Any, ...]]
"""The times, size and inode of each of a mod's files."""


@dataclass(frozen=True)
class PendingWrite:
    """A change that looks half written. It is accepted once it has stayed the same for a while."""

    stamp: Stamp = field(default_factory=dict)
    since: float = field(default_factory=time.monotonic)

    @property
    def is_recent(self) -> bool:
        return time.monotonic() - self.since < DEBOUNCE_SECONDS


def must_settle(current: Candidate | None, stamp: Stamp) -> Stamp:
    """Return the files that must stop changing. A running mod may keep writing to its others."""
    if not isinstance(current, ModSource):
        return stamp
    endings = (*suffixes(), MANIFEST)
    return {k: v for k, v in stamp.items() if not k or k.lower().endswith(endings)}


def looks_partial(found: Candidate | None, files_are_arriving: bool) -> bool:
    """Return whether `found` may be the start of a copy, a download or a save by rename."""
    if not isinstance(found, ModSource):
        return True
    if found.language is not NO_CODE and not found.code.sources[found.code.entry]:
        return True
    return files_are_arriving and os.path.isdir(found.path)  # noqa: PTH112 - Path.is_dir can raise.
