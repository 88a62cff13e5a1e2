"""Plays a recording against a fresh game, and checks each step against it."""

from __future__ import annotations

import contextlib
import os
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, Self

import anyio

from modhost.core.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.faults import Fault, summarize
from modhost.core.limits import Limits
from modhost.core.task import Task
from modhost.core.text import printable, shorten
from modhost.hooks.hookable import Hookable
from modhost.hooks.specs import hookspec
from modhost.host.host import STEP, Host
from modhost.host.replays import entries, state
from modhost.host.replays.recording import Recording
from modhost.host.replays.supplies import RecordedSupply, TodaysSupply
from modhost.loader.shelf import Shelf

GAME_ID: Final = "the game"


@dataclass(frozen=True)
class ReplayStep:
    """One command or operation. The first is the start, and the last is the end."""

    number: int
    title: str
    time: float

    def __str__(self) -> str:
        return f"step {self.number} ({self.title}, at {self.time:.2f} s)"


@dataclass(frozen=True)
class Mismatch:
    """The first step that faults, or after which the state is not what was recorded."""

    step: ReplayStep
    fault: Fault | None = None
    differences: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = (str(self.fault),) if self.fault else self.differences
        head = f"{self.step} {'faults' if self.fault else 'differs'}:"
        return printable("\n  ".join((head, *lines)))


class ReplayHooks:
    @hookspec
    async def on_step(self, replay: Replay, step: ReplayStep) -> None:
        """A step is about to be played. The replay goes on when every hook is done."""


class Replay(Hookable[ReplayHooks]):
    """`async with Replay(path, Game(), "mods") as replay: mismatch = await replay.play()`.

    With `as_recorded` it runs the recorded sources, and Python among them only with `trust`.
    A fault that the recording has too is then no mismatch.
    """

    def __init__(
        self,
        recording: str | os.PathLike[str] | Recording,
        game: Any,
        mods: str | os.PathLike[str] | None = "mods",
        *,
        as_recorded: bool = False,
        trust: bool = False,
        python: bool = True,
        only: Collection[str] | None = None,
        limits: Limits | None = None,
    ) -> None:
        limits = limits or Limits()
        if not isinstance(recording, Recording):
            recording = Recording(Path(recording), game, limits)
        if as_recorded and recording.python_mods and not (trust and python):
            ids = ", ".join(recording.python_mods)
            raise ModError(
                f"it holds Python that would run with your full rights: {ids}. "
                "If you trust whoever made it, add --trust.",
                where=str(recording.path),
            )
        self.recording: Final = recording
        self._supply = (
            RecordedSupply(recording)
            if as_recorded
            else TodaysSupply(
                recording, Shelf(None if mods is None else Path(mods), limits, only=only)
            )
        )
        # As recorded and with no trust, not even a Python mod without source may start.
        python = python and recording.heading.python and (trust or not as_recorded)
        self.host: Final = Host(
            game, self._supply, seed=recording.heading.seed, limits=limits, python=python
        )
        self.speed: float | None = None
        """Game seconds for each real one in `play`. None is as fast as it goes."""
        self.paused = False
        self.current = ReplayStep(1, "start", 0.0)
        self.mismatch: Mismatch | None = None
        self.on_fault: Final = CallbackList("on_fault")
        """Hears of each fault that counts as a mismatch, the later ones too."""
        self._as_recorded = as_recorded
        self._timeline = deque(recording.timeline)
        self._dt = STEP
        self._recorded: dict[str, Any] = {}
        self._recorded_ids = {None, *(copy.id for copy in recording.copies.values())}
        self._expected = {
            each.mod for each in recording.timeline if isinstance(each, entries.Faulted)
        }
        self._running: dict[int, tuple[ReplayStep, Task[None]]] = {}
        self._states: dict[int, state.Parts] = {}
        self._listening = self.host.on_fault.add(self._faulted)

    async def __aenter__(self) -> Self:
        start = next(each for each in self._timeline if isinstance(each, entries.Done))
        self._timeline.remove(start)
        self._supply.expect(start)
        await self.hooks.on_step(self, self.current)
        await self.host.__aenter__()
        self._compare(start, self.current, self._state())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._listening.cancel()
        await self.host.__aexit__(*exception)

    @property
    def done(self) -> bool:
        return not self._timeline

    def notes(self) -> list[str]:
        """What may explain a mismatch: how today's mods differ from the recorded ones."""
        notes = ["the recording is cut short, as by a crash."] * self.recording.is_cut_short
        versions = {
            copy.id: copy.manifest.get("version")
            for copy in self.recording.copies.values()
            if copy.problem is None
        }
        for id in sorted({*versions, *self._supply.ids}) if not self._as_recorded else ():
            record = self.host.stage.mods.known.get(id)
            if id not in self._supply.ids:
                notes.append(f"{id} was in the recording, and is missing now.")
            elif id not in versions:
                notes.append(f"{id} was not in the recording.")
            elif record and record.version not in (None, versions[id]):
                notes.append(f"{id} was version {versions[id]}, and is {record.version} now.")
        return notes

    def pause(self) -> None:
        self.paused = True

    def resume(self) -> None:
        self.paused = False

    async def play(self, *, to_the_end: bool = False) -> Mismatch | None:
        """Plays until the first mismatch, or the end. While it is paused, it waits."""
        while not self.done and (to_the_end or self.mismatch is None):
            if self.paused or self.speed:
                await anyio.sleep(self._dt / (self.speed or 1))
            if not self.paused:
                await self.advance()
        return self.mismatch

    async def step(self) -> None:
        """Plays the next step to its end, paused or not."""
        number = self.current.number
        while not self.done and (self.current.number == number or self._running):
            await self.advance()

    async def advance(self) -> None:
        """Plays what was done before the next tick or, if that is nothing, the tick."""
        try:
            if self._timeline and self._timeline[0].tick > self.host.clock.ticks:
                await self.host.tick(self._dt)
            elif self._timeline:
                await self._play(self._timeline.popleft())
        except Exception as error:  # A mod may have led the game's own code astray.
            self._faulted(Fault(GAME_ID, "", summarize(error)))

    async def _play(self, entry: entries.Timed) -> None:
        host = self.host
        match entry:
            case entries.Pace():
                self._dt = entry.dt
            case entries.Command():
                await self._begin(shorten(entry.line, 80))
                self._running[entry.number] = self.current, host.start(self._command, entry)
            case entries.Done():
                await self._begin(f"{entry.operation} {entry.id}".strip())
                await self._operate(entry)
                self._compare(entry, self.current, self._state())
            case entries.Finished() if entry.number in self._running:
                step, _ = self._running.pop(entry.number)
                self._compare(entry, step, self._states.pop(entry.number, None))
            case entries.Cancelled() if entry.number in self._running:
                self._running.pop(entry.number)[1].cancel()
            case entries.Faulted(is_stop=True) if self._as_recorded and entry.mod in host.mods:
                if (run := host.mods[entry.mod].run) is not None and not run.is_stopped:
                    run.stopped(ModError(entry.message, where=entry.where))
            case entries.End():
                await self._begin("end")
                self._compare(entry, self.current, self._state())
        await host.clock.settle()

    async def _begin(self, title: str) -> None:
        self.current = ReplayStep(self.current.number + 1, printable(title), self.host.clock.now)
        await self.hooks.on_step(self, self.current)

    async def _command(self, entry: entries.Command) -> None:
        if self.host.commands.is_play(entry.line):
            await self.host.commands.run(entry.line)
        self._states[entry.number] = self._state()

    async def _operate(self, entry: entries.Done) -> None:
        self._supply.expect(entry)
        arguments: dict[str, tuple[Any, ...]] = {
            "rescan": (),
            "install": (Path(),),
            "save": (None,),
            "restore": (entry.save, "the recorded save"),
        }
        with contextlib.suppress(ModError):  # If it was not refused then too, the state tells.
            if entry.operation != "start":
                await self.host.operations.do(
                    entry.operation, *arguments.get(entry.operation, (entry.id,))
                )

    def _state(self) -> state.Parts:
        """Less the data of mods that the recording never had: what they do to the game counts."""
        parts = state.parts_of(self.host.stage).items()
        return {name: value for name, value in parts if state.mod_of(name) in self._recorded_ids}

    def _compare(self, check: entries.Checked, step: ReplayStep, now: state.Parts | None) -> None:
        self._recorded.update(check.changes)
        self._recorded = {
            name: value for name, value in self._recorded.items() if value is not None
        }
        if now is None:
            differences = [f"it was over at {check.time:.2f} s, and now it takes longer"]
        else:
            differences = state.differences(self._recorded, now)
        if differences and self.mismatch is None:
            self.mismatch = Mismatch(step, differences=tuple(differences))

    def _faulted(self, fault: Fault) -> None:
        if not (self._as_recorded and fault.mod in self._expected):
            self.on_fault.fire(fault)
            self.mismatch = self.mismatch or Mismatch(self.current, fault)
