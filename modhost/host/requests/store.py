"""Installing from the indexes while the game runs. All waiting is done in other threads."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Final, TypeVar

import anyio

from modhost.core.errors import ModError
from modhost.core.fs.atomic import write_atomically
from modhost.core.fs.files import decode, read_limited
from modhost.core.limits import Limits
from modhost.host import operations
from modhost.host.requests.runner import Runner
from modhost.host.saves.snapshot import Snapshot
from modhost.host.state import HostState
from modhost.loader.manifests.versions import Version

if TYPE_CHECKING:
    from modhost.loader.index.download import Download
    from modhost.loader.index.plans import Listing, Plan, Planner
    from modhost.loader.pins import Pin

T = TypeVar("T")

_LOCK_STARTS: Final = (b"# Install", b"format")


class Store:
    """`host.store`: searching the indexes, planning a change to the mods, and making it.

    A plan's `lines()` say what it would do, and it is false if that is nothing. Await these in a
    task from `host.start`, so that the game goes on ticking.
    """

    def __init__(
        self, host: HostState, runner: Runner, folder: Path | None, *, entry_points: bool
    ) -> None:
        self.asks = True
        """Whether the console waits for `yes` before it makes a change."""
        self._host, self._runner, self._folder = host, runner, folder
        self._default, self._entry_points = host.default_indexes, entry_points
        self._download: Download | None = None

    @property
    def has_index(self) -> bool:
        """Whether the player or the game has named an index."""
        return bool(self._default or self._runner.lifecycle.repository.indexes)

    @property
    def progress(self) -> tuple[int, int] | None:
        """The bytes received and expected, while a download runs."""
        return (self._download.received, self._download.size) if self._download else None

    @property
    def missing(self) -> dict[str, str]:
        """The version of each mod of the last restored save that is not installed, or is older."""
        installed = {
            id: each.manifest.version for id, each in self._host.mods.items() if each.manifest
        }
        saved = self._runner.saves.saved_versions.items()
        return {id: v for id, v in saved if id not in installed or installed[id] < Version.parse(v)}

    async def search(self, words: str = "") -> "tuple[list[Listing], int]":
        """Return the first matches, and how many there are."""
        return await self._ask(lambda planner: planner.search(words.split()))

    async def plan_install(self, *specs: str) -> "Plan":
        """Plan to add mods, such as "lava" or "lava < 2", with all that they need."""
        return await self._ask(lambda planner: planner.install(specs))

    async def plan_update(self, *ids: str) -> "Plan":
        """Plan to move these mods, or all, to the newest versions that fit together.

        Only a mod that is named may come from another index than its copy did, or change its id.
        """
        return await self._ask(lambda planner: planner.update(ids))

    async def plan_remove(self, id: str) -> "Plan":
        """Plan to take a mod out."""
        return await self._ask(lambda planner: planner.remove(id))

    async def plan_sync(self, file: str | os.PathLike[str]) -> "Plan":
        """Plan to have exactly the mods of a lock file or a save enabled."""
        return await self._ask(
            lambda planner: planner.sync(read_pins(Path(file), self._host.limits))
        )

    async def plan_missing(self) -> "Plan":
        """Plan to add those of the mods in `missing` that an index has."""
        if not (missing := self.missing):
            raise ModError("no mod of a restored save is missing.")
        return await self._ask(lambda planner: planner.fetch(missing))

    async def lock(self, file: str | os.PathLike[str]) -> list[str]:
        """Write a lock file of the enabled mods, and return what its reader should know."""
        return await self._ask(lambda planner: write_lock(planner, Path(file)))

    async def apply(self, plan: "Plan") -> None:
        """Download what a plan needs, make the change, and load the new mods.

        A plan that has gone stale is refused.
        """
        from modhost.loader.index.download import Download

        if self._download is not None:
            raise ModError("another download is running. Try again when that has ended.")
        download = self._download = Download(plan, self._require_folder(), self._host.limits)
        stack = contextlib.ExitStack()
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(_on_cancel, download.cancel)
                staged = await _in_thread(lambda: stack.enter_context(download.staged()))
                group.cancel_scope.cancel()
            if isinstance(staged, ModError):
                raise staged
            await self._runner.do(operations.ChangeMods(staged, [each.id for each in plan.add]))
        finally:
            self._download = None
            stack.close()

    async def _ask(self, question: "Callable[[Planner], T]") -> T:
        folder, limits = self._require_folder(), self._host.limits

        def answer() -> T:
            from modhost.loader.index.plans import Planner

            return question(
                Planner(
                    folder,
                    limits,
                    game_version=self._runner.lifecycle.repository.game_version,
                    default=self._default,
                    entry_points=self._entry_points,
                )
            )

        return await anyio.to_thread.run_sync(answer, abandon_on_cancel=True)

    def _require_folder(self) -> Path:
        if self._folder is None:
            raise ModError("this host has no mod folder.")
        return self._folder


def format_matches(found: "list[Listing]", count: int) -> str:
    """Return a line for each listed match of a search, and one for the rest."""
    more = [f"and {count - len(found):,} more"] * (count > len(found))
    return "\n".join([*map(str, found), *more])


def read_pins(file: Path, limits: Limits) -> "dict[str, Pin]":
    """Return the mods of a lock file, or those that ran when a save was made."""
    from modhost.loader.pins import Pin, read_lock

    text = decode(read_limited(file, str(file), limits, "save_bytes"), str(file))
    if not text.lstrip().startswith("{"):
        return read_lock(text, str(file))
    try:
        mods = Snapshot.from_json(text).mods
    except ModError as error:
        raise ModError(error.message, where=str(file)) from None
    return {
        id: Pin(Version.parse(e.version)) for id, e in mods.items() if e.version and not e.absent
    }


def write_lock(planner: "Planner", file: Path) -> list[str]:
    from modhost.loader.pins import lock_text

    try:
        is_other = not file.read_bytes().lstrip(b"\xef\xbb\xbf").startswith(_LOCK_STARTS)
    except OSError as error:
        if os.path.isfile(file):  # noqa: PTH113 - `Path.is_file` raises if the name is too long.
            problem = f"it cannot be read, so it is not replaced: {error.strerror}."
            raise ModError(problem, where=str(file)) from None
        is_other = False  # It is new, or else writing it says what is wrong.
    if is_other:
        raise ModError(
            "this is not a lock file, so it is not replaced. Choose another name.", where=str(file)
        )
    write_atomically(file, lock_text(pins := planner.pins()).encode())
    unpacked = ", ".join(id for id, pin in pins.items() if pin.sha256 is None)
    note = f"Not zips, so only their versions are locked: {unpacked}."
    return [f"Locked {len(pins)} mod{'s' * (len(pins) != 1)} in {file}.", *[note] * bool(unpacked)]


async def _in_thread(work: Callable[[], T]) -> T | ModError:
    """Return the result or the refusal, which a task group would wrap if it were raised."""
    try:
        return await anyio.to_thread.run_sync(work)
    except ModError as error:
        return error


async def _on_cancel(stop: Callable[[], object]) -> None:
    try:
        await anyio.sleep_forever()
    finally:
        stop()
