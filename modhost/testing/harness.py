"""`ModTest`: the host that one test runs on."""

import contextlib
import logging
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Final, Self, TypeVar

from modhost import GAME, Fault, ModError, ModRecord, Snapshot, SyncHost, acting_as
from modhost.core.faults.log_capture import capture_log
from modhost.host.diagnostics.leaks import LeakDetector
from modhost.host.diagnostics.restarts import restart_each
from modhost.host.game import game_version, host_options, starts_at_title
from modhost.testing.repository import ModTestRepository

GameT = TypeVar("GameT")


class ModTest(SyncHost[GameT]):
    """A `SyncHost` with the mod that `file` tests, and its dependencies, from `folder`.

    The keywords are those of the marker `modhost`. With `sandbox`, all Python is sandboxed.
    """

    def __init__(
        self,
        game: GameT,
        folder: Path,
        file: Path,
        *,
        mod: str | None = None,
        settings: Mapping[str, Any] | None = None,
        mods: Collection[str] = (),
        seed: int = 0,
        faults: Collection[str] = (),
        sandbox: bool = False,
        debug: Any = None,
    ) -> None:
        options = host_options(game)
        self.repository: Final = ModTestRepository(
            folder,
            file,
            game_version=game_version(game),
            id=mod,
            others=_as_list(mods),
            settings=settings,
            **options,
        )
        super().__init__(
            game,
            self.repository,
            seed=seed,
            limits=options.get("limits"),
            in_game=not starts_at_title(game),
            python="sandboxed" if sandbox else True,
            debug=debug,
        )
        self.log: Final[list[str]] = []
        """The mods' log lines so far, each as `[id] text`."""
        self.leak_detector: Final = LeakDetector(self)
        self._expected = _as_list(faults)
        self._seen: list[Fault] = []
        self._stack = contextlib.ExitStack()
        self.on_fault.add(self._seen.append)

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stack.enter_context(
                capture_log("modhost.mods", self._add_to_log, logging.INFO, host=self)
            )
            stack.enter_context(self.leak_detector)
            super().__enter__()
            stack.callback(super().__exit__)
            if not self.in_game:
                self.new_game()
            self._require_loaded()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def mod(self) -> ModRecord:
        """The mod under test: its `id`, `state` and `storage`."""
        return self.mods[self.repository.id]

    def wait(self, seconds: float) -> None:
        """Advance game time in the game's fixed steps, without sleeping."""
        self.run(self.clock.wait, seconds)

    def restart(self) -> None:
        """Save and restore, as when the player quits and comes back. A loss is a fault."""
        with self.failing_on_loss():
            self.restore(Snapshot.from_json(self.snapshot().to_json()))

    @contextlib.contextmanager
    def failing_on_loss(self) -> Iterator[None]:
        with acting_as(GAME):
            listener = self._state.fault_log.on_loss.add(self._seen.append)
        try:
            yield
        finally:
            listener.cancel()

    def set_input(self, name: str, value: Any) -> None:
        """Hold one of the game's inputs, such as its keys, at this value from the next tick on."""
        self._state.inputs.hold(name, value)

    def expect_fault(self, text: str) -> None:
        """Allow faults that contain `text`. The test fails if there is none."""
        self._expected.append(text)

    def unexpected_faults(self) -> list[str]:
        seen = dict.fromkeys(self._seen)
        faults = [each for each in seen if not any(text in str(each) for text in self._expected)]
        return ["\n    ".join([str(each), *each.trace.splitlines()]) for each in faults]

    def finish(self) -> None:
        """Restart and unload every mod, and raise `ModError` for a fault or a leftover."""
        if self._loop is None:
            return
        try:
            self._seen.extend(restart_each(self))
            self._seen.extend(self.leak_detector.unload_and_find())
        finally:
            self._stack.close()
        problems = self.unexpected_faults() + [
            f"no fault contains the expected {text!r}."
            for text in self._expected
            if not any(text in str(fault) for fault in self._seen)
        ]
        if problems:
            raise ModError("\n".join(problems))

    def _add_to_log(self, record: logging.LogRecord) -> None:
        self.log.extend(record.getMessage().splitlines())

    def _require_loaded(self) -> None:
        for record in map(self.mods.__getitem__, self.repository.wanted):
            if record.state == "waiting" or (record.state == "failed" and not self._expected):
                lines = self.unexpected_faults() or [f"{record.id} is waiting: {record.problem}"]
                raise ModError("\n".join(lines))


def _as_list(texts: Collection[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
