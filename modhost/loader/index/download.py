"""Fetching what a plan adds into a hidden folder, and then making the change in one step."""

import hashlib
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from modhost.core.errors import ModError
from modhost.core.fs.atomic import drafting
from modhost.core.limits import Limits
from modhost.loader.discovery.candidates import InvalidMod
from modhost.loader.discovery.mod_reader import read_mod
from modhost.loader.index.plans import Plan
from modhost.loader.index.releases import Release
from modhost.loader.repositories.install import DOWNLOADS, read_for_install, stage
from modhost.loader.repositories.transaction import Change

_AT_ONCE: Final = 6


class Download:
    """The files of one plan. `received` counts their bytes, and any thread may `cancel`."""

    def __init__(self, plan: Plan, folder: Path, limits: Limits) -> None:
        self.received = 0
        self.size: Final = plan.size
        self._plan, self._folder, self._limits = plan, folder, limits
        self._cancelled = threading.Event()
        self._lock = threading.Lock()

    def cancel(self) -> None:
        self._cancelled.set()

    @contextmanager
    def staged(self) -> Iterator[Change]:
        """Fetch and check every file, and yield the change. Leaving deletes what is unused."""
        plan = self._plan
        try:
            with drafting(self._folder / DOWNLOADS) as staging:
                files = self._fetch_all(staging)
                retired = {
                    each.path: each.path not in plan.published for each in plan.retire if each.path
                }
                yield Change(files, retired, plan.enable, plan.disable, plan.check)
        except OSError as error:
            problem = f"the mods cannot be written there: {error.strerror or error}."
            raise ModError(problem, where=str(self._folder)) from None

    def _fetch_all(self, staging: Path) -> list[Path]:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            jobs = [
                pool.submit(self._fetch, e, staging / str(n)) for n, e in enumerate(self._plan.add)
            ]
            try:
                for job in as_completed(jobs):
                    job.result()
            finally:
                self.cancel()
        return [job.result() for job in jobs]

    def _fetch(self, release: Release, folder: Path) -> Path:
        folder.mkdir(parents=True)
        if release.path is not None:
            return stage(read_for_install(release.path, self._limits), folder, self._limits)
        assert release.entry is not None
        assert release.location is not None
        entry, shown = release.entry, release.location.show(release.entry.file)
        if entry.size > self._limits.zip_bytes:
            raise ModError(
                self._limits.exceeded("zip_bytes", "it is too large").message, where=shown
            )
        digest, size = hashlib.sha256(), 0

        def write(chunk: bytes) -> None:
            nonlocal size
            if (size := size + len(chunk)) > entry.size:
                raise _refusal(
                    f"it is larger than the {entry.size:,} bytes that the index says", shown
                )
            file.write(chunk)
            digest.update(chunk)
            with self._lock:
                self.received += len(chunk)

        with (target := folder / entry.file).open("wb") as file:
            release.location.read(entry.file, write, self._cancelled)
        if self._cancelled.is_set():
            raise ModError("the download was cancelled.")
        if size < entry.size:
            raise ModError(
                f"it is cut short, at {size:,} of {entry.size:,} bytes. Try again.", where=shown
            )
        if digest.hexdigest() != entry.sha256:
            raise _refusal("its SHA-256 is not the one that the index says", shown)
        self._check_contents(release, target, shown)
        return target

    def _check_contents(self, release: Release, file: Path, shown: str) -> None:
        if (source := read_mod(file, self._limits)) is None or isinstance(source, InvalidMod):
            raise _refusal(
                f"it is no mod: {source.message.rstrip('.') if source else 'it is empty'}", shown
            )
        found = Release.of(source)
        for what in ("id", "version", "language", "game", "depends", "conflicts", "former_ids"):
            if getattr(found, what) != getattr(release, what):
                raise _refusal(f"it differs in its {what} from what the index says", shown)


def _refusal(cause: str, shown: str) -> ModError:
    return ModError(f"{cause}, so nothing was changed. Tell the index's keeper.", where=shown)
