"""One test's game and host."""

import contextlib
import logging
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Final, Self, TypeVar

from modhost import Fault, Limits, ModError, ModRecord, SyncHost
from modhost.host.diagnostics.leaks import LeakDetector
from modhost.host.game import host_options
from modhost.testing.repository import Subject

GameT = TypeVar("GameT")


class _Lines(logging.Handler):
    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self._lines = lines

    def emit(self, record: logging.LogRecord) -> None:
        self._lines += record.getMessage().splitlines()


class ModTest(SyncHost[GameT]):
    """A `SyncHost` with the mod that `file` tests, and what that depends on, from `folder`.

    The keywords are those of the marker `modhost`.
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
    ) -> None:
        options = host_options(game)
        limits = options.get("limits") or Limits()
        self.subject: Final = Subject(
            folder,
            file,
            id=mod,
            others=_listed(mods),
            settings=settings,
            limits=limits,
            entry_points=options.get("entry_points", False),
        )
        super().__init__(game, self.subject, seed=seed, limits=limits)
        self.log: Final[list[str]] = []
        """The mods' log lines so far, each as `[id] text`."""
        self.leftovers: Final = LeakDetector(self)
        self._expected = _listed(faults)
        self._seen: list[Fault] = []
        self._undo = contextlib.ExitStack()
        self.on_fault.add(self._seen.append)

    def __enter__(self) -> Self:
        logger, lines = logging.getLogger("modhost.mods"), _Lines(self.log)
        with contextlib.ExitStack() as undo:
            undo.callback(logger.setLevel, logger.level)
            undo.callback(logger.removeHandler, lines)
            logger.setLevel(logging.INFO)
            logger.addHandler(lines)
            undo.enter_context(self.leftovers)
            super().__enter__()
            undo.callback(super().__exit__)
            self._require_loaded()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._undo.close()

    @property
    def mod(self) -> ModRecord:
        """The mod under test: its `id`, `state` and `storage`."""
        return self.mods[self.subject.id]

    def wait(self, seconds: float) -> None:
        """Lets game time pass, in the game's fixed steps and without sleeping."""
        self.run(self.clock.wait, seconds)

    def expect_fault(self, text: str) -> None:
        """Faults that contain `text` no longer fail the test. It fails if there is none."""
        self._expected.append(text)

    def unexpected_faults(self) -> list[str]:
        return _told([each for each in self._seen if not self._is_expected(each)])

    def finish(self) -> None:
        """Unloads every mod, and raises `ModError` for a fault or a leftover."""
        if self._loop is None:
            return
        try:
            self._seen.extend(self.leftovers.unload_and_find())
        finally:
            self._undo.close()
        problems = self.unexpected_faults() + [
            f"no fault contains the expected {text!r}."
            for text in self._expected
            if not any(text in str(fault) for fault in self._seen)
        ]
        if problems:
            raise ModError("\n".join(problems))

    def _is_expected(self, fault: Fault) -> bool:
        return any(text in str(fault) for text in self._expected)

    def _require_loaded(self) -> None:
        for record in map(self.mods.__getitem__, self.subject.wanted):
            if record.state == "waiting" or (record.state == "failed" and not self._expected):
                lines = self.unexpected_faults() or [f"{record.id} is waiting: {record.problem}"]
                raise ModError("\n".join(lines))


def _listed(texts: Collection[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _told(faults: list[Fault]) -> list[str]:
    return ["\n    ".join([str(each), *each.trace.splitlines()]) for each in dict.fromkeys(faults)]
