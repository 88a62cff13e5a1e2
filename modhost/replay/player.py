"""Plays a recording against a fresh game, and checks each step against it."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections import deque
from collections.abc import Awaitable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Self

import anyio

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault, summarize
from modhost.core.limits import Limits
from modhost.core.scheduling.task import Task
from modhost.core.text import did_you_mean, it_has, printable, shorten
from modhost.hooks.hookable import Hookable
from modhost.hooks.specs import hookspec
from modhost.host.base import runner_of, state_of
from modhost.host.game import game_version
from modhost.host.host import Host
from modhost.host.lifecycle.rights import PythonRule
from modhost.host.operations import OPERATIONS, Start
from modhost.host.recording import entries, state_parts
from modhost.host.requests.runner import STEP
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.repositories.folder import FolderRepository
from modhost.loader.repositories.install import read_for_install
from modhost.loader.repositories.trust import is_trusted
from modhost.replay.comparison import RecordedState, other_release
from modhost.replay.recording import Recording
from modhost.replay.repositories import CurrentRepository, RecordedRepository
from modhost.replay.stops import RecordedStops

if TYPE_CHECKING:
    from modhost.debug.debugger import Debugger

GAME_ID: Final = "the game"

_TICKS_BETWEEN_YIELDS: Final = 16
_TICKS_AFTER_TRUNCATION: Final = 600
"""Extra ticks for a command that was running when a recording ended: it may be what crashed."""
_LONGEST_CATCH_UP: Final = 0.25
_FAULTS_NOTED: Final = 5


@dataclass(frozen=True)
class ReplayStep:
    """One command or operation of a replay. The first is the start, and the last is the end."""

    number: int
    """Its position, from 1."""
    title: str
    """The command's line, or the operation's name."""
    time: float
    """The game time at which it began."""

    def __str__(self) -> str:
        return f"step {self.number} ({self.title}, at {self.time:.2f} s)"


@dataclass(frozen=True)
class Mismatch:
    """The first step that faults, or after which the state is not what was recorded."""

    step: ReplayStep
    """The step at which it happened."""
    fault: Fault | None = None
    """The fault, if there was one."""
    differences: tuple[str, ...] = ()
    """Otherwise, a line for each part of the state that differs."""

    def __str__(self) -> str:
        lines = (str(self.fault),) if self.fault else self.differences
        head = f"{self.step} {'faults' if self.fault else 'differs'}:"
        return printable("\n  ".join((head, *lines)))


class ReplayHooks:
    """The hooks of a `Replay`."""

    @hookspec
    async def on_step(self, replay: Replay, step: ReplayStep) -> None:
        """A step is about to be played. The replay continues when every hook is done."""


class Replay(Hookable[ReplayHooks]):
    """Plays a recording against a new game. Enter it with `async with`, and await `play()`.

    With `as_recorded` it runs the recorded sources, Python sandboxed unless `trust` is given.
    A fault that was also recorded is then not a mismatch. `replace` names mods, by path, to run in
    place of the recorded ones. The state may then differ, and any fault is a mismatch.
    `debug` is the host's.
    """

    def __init__(
        self,
        recording: str | os.PathLike[str] | Recording,
        game: Any,
        mods: str | os.PathLike[str] | None = "mods",
        *,
        as_recorded: bool = False,
        trust: bool = False,
        python: PythonRule = True,
        only: Collection[str] | None = None,
        limits: Limits | None = None,
        replace: Collection[str | os.PathLike[str]] = (),
        debug: int | Debugger | None = None,
    ) -> None:
        limits = limits or Limits()
        if not isinstance(recording, Recording):
            recording = Recording(Path(recording), game, limits)
        replacements = [_replacement(Path(each), recording, limits, trust) for each in replace]
        replaced, as_recorded = {each.id for each in replacements}, as_recorded or bool(replace)
        strangers = [id for id in recording.needing_trust if id not in replaced]
        if as_recorded and python is True and strangers and not trust:
            ids = ", ".join(strangers)
            raise ModError(
                f"it holds Python that would run with your full rights: {ids}. "
                "If you trust whoever made it, add --trust.",
                where=str(recording.path),
            )
        self.recording: Final = recording
        """Internal: the parsed recording."""
        self._game_version = version = game_version(game)
        if as_recorded and not replace:  # The same mods must run, and the same ones wait.
            version = recording.game_version or version
        folder = None if mods is None else Path(mods)
        self._repository = (
            RecordedRepository(recording, version, only, replacements, trust=trust)
            if as_recorded
            else CurrentRepository(
                recording, FolderRepository(folder, limits, game_version=version, only=only)
            )
        )
        self.host: Final = Host(
            game,
            self._repository,
            seed=recording.heading.seed,
            limits=limits,
            python=recording.heading.python
            and (recording.heading.python if python is True else python),
            in_game=recording.heading.in_game,
            debug=debug,
        )
        """The host that it plays on."""
        state_of(self.host).inputs.are_replayed = True
        state_of(self.host).persistent.recorded.update(recording.persistent)
        self.speed: float | None = None
        """Game seconds for each real one in `play`. None is as fast as it goes."""
        self.paused = False
        """Whether `play` is waiting for `resume`."""
        self.current = ReplayStep(1, "start", 0.0)
        """The step that began last."""
        self.mismatch: Mismatch | None = None
        """The first mismatch so far."""
        self.on_fault: Final = CallbackList("on_fault")
        """Functions to call with each fault that counts as a mismatch, not only the first."""
        is_faithful = as_recorded and not replace and only is None
        self._stops = (
            RecordedStops(state_of(self.host), recording.timeline) if is_faithful else None
        )
        self.first_difference: Mismatch | None = None
        """With `replace`, the first step after which the state differs."""
        self._may_differ = bool(replace)
        self._timeline = deque(recording.timeline)
        self._dt = STEP
        self._dts: Iterator[float] = iter(())
        """The lengths of the next ticks, after which the last one holds."""
        self._state_reader = state_parts.StateReader(state_of(self.host))
        self._recorded_state = RecordedState(recording)
        self._known_to_fault = {
            fault.mod for fault in recording.faults if as_recorded and not replace
        }
        self._seen: set[tuple[str, str]] = set()
        self._running: dict[int, tuple[ReplayStep, Task[None]]] = {}
        self._states: dict[int, state_parts.Parts] = {}
        self.debugged: Final = {
            each.mod: None for each in recording.timeline if isinstance(each, entries.Debugged)
        }
        """The mods in which a debugger has run code, then or now. It may have changed the run."""
        state_of(self.host).on_debugged.add(self.debugged.setdefault)
        self._listening = self.host.on_fault.add(self._faulted)

    async def __aenter__(self) -> Self:
        start = self.recording.operations[0]
        self._timeline.remove(start)
        self._repository.expect(start)
        await self.hooks.on_step(self, self.current)
        await self.host.__aenter__()
        with self._catching_game_errors():
            self._compare_now(start)
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._listening.cancel()
        with self._catching_game_errors():
            await self.host.__aexit__(*exception)

    @property
    def done(self) -> bool:
        """Whether everything has been played."""
        debugger = state_of(self.host).debugger
        if debugger is not None and debugger.controller.rewind.wants_restart:
            return True
        return not (self._timeline or self._has_ticks_left)

    def notes(self) -> list[str]:
        """Return what may explain the result, such as changed mods. `missing` has the absent."""
        cut = ["the recording is cut short, as by a crash."] if self.recording.is_cut_short else []
        if self.mismatch and (release := other_release(self.recording.heading)):
            cause = "A fault that has been mended since can make it differ."
            cut.append(f"modhost {printable(shorten(release, 40))} recorded it. {cause}")
        if (then := self.recording.game_version) and then != self._game_version:
            cut.append(f"the game's API was version {then}, and is {self._game_version} now.")
        if self.debugged:
            cut.append(f"a debugger ran code in {printable(', '.join(self.debugged))}.")
        return [*cut, *self._repository.notes(), *self._faults_that_did_not_recur()]

    @property
    def missing(self) -> list[str]:
        """The mods that ran in the recording, and are not among the current ones."""
        return self._repository.missing()

    async def play_until(self, step: int) -> None:
        """Play to the end of this step, past any mismatch, and let the host take live input."""
        while not self.done and (self.current.number < step or self._is_in_step(step)):
            await self.advance()
        state_of(self.host).inputs.are_replayed = False

    def _is_in_step(self, step: int) -> bool:
        """Return whether a step's command is running, and the next step is not due to begin."""
        starts = entries.CommandStarted | entries.OperationDone | entries.Check | entries.End
        is_next_due = (
            self._timeline
            and isinstance(self._timeline[0], starts)
            and self._timeline[0].tick <= self.host.clock.ticks
        )
        return bool(self._running) and self.current.number == step and not is_next_due

    def pause(self) -> None:
        """Make `play` wait."""
        self.paused = True

    def resume(self) -> None:
        """Let `play` continue."""
        self.paused = False

    async def play(self, *, to_the_end: bool = False) -> Mismatch | None:
        """Play until the first mismatch or the end, and return that mismatch. Wait while paused."""
        due = anyio.current_time()
        while not self.done and (to_the_end or self.mismatch is None):
            if self.paused:
                await anyio.sleep(STEP)
                due = anyio.current_time()
                continue
            ticks = self.host.clock.ticks
            await self.advance()
            if self.speed and self.host.clock.ticks > ticks:
                due = max(due + self._dt / self.speed, anyio.current_time() - _LONGEST_CATCH_UP)
                await anyio.sleep_until(due)
        return self.mismatch

    async def step(self) -> None:
        """Play the next step to its end, paused or not."""
        number = self.current.number
        while not self.done and (self.current.number == number or self._running):
            await self.advance()

    async def advance(self) -> None:
        """Play the next entry that is due or, if there is none, one tick."""
        try:
            if self._timeline and self._timeline[0].tick <= self.host.clock.ticks:
                await self._play(self._timeline.popleft())
            elif not self.done:
                await self._tick()
        except Exception as error:  # A context manager is too slow for every tick.
            self._game_failed(error)

    @property
    def _has_ticks_left(self) -> bool:
        """Whether a recording that is cut short goes on after its last line."""
        if not self.recording.is_cut_short:
            return False
        is_running = not all(task.done for _, task in self._running.values())
        last = self.recording.last_tick + _TICKS_AFTER_TRUNCATION * is_running
        return self.host.clock.ticks < last

    @contextlib.contextmanager
    def _catching_game_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._game_failed(error)

    def _game_failed(self, error: Exception) -> None:
        """Treat the game's error as a fault: a mod may have caused it, so it is a result too."""
        self._faulted(Fault(GAME_ID, "", summarize(error)))

    def _tick(self) -> Awaitable[None]:
        """Tick, seldom yielding to the event loop, which would be half the cost of an idle tick."""
        self._dt = next(self._dts, self._dt)
        should_yield = self.host.clock.ticks % _TICKS_BETWEEN_YIELDS == 0
        return (self.host.tick if should_yield else state_of(self.host).tick)(self._dt)

    async def _play(self, entry: entries.Timed) -> None:
        host = self.host
        match entry:
            case entries.Pace():
                self._dts = iter([entry.dt])
            case entries.Paces():
                self._dts = entry.lengths()
            case entries.InputChanged():
                state_of(host).inputs.load(entry.name, entry.dump())
            case entries.Check() | entries.End():
                await self._begin(entry.kind)
                self._compare_now(entry)
            case entries.CommandStarted():
                await self._begin(shorten(entry.line, 80))
                self._running[entry.number] = self.current, host.start(self._command, entry)
            case entries.OperationDone():
                await self._begin(f"{entry.operation} {entry.id}".strip())
                await self._operate(entry)
            case entries.CommandFinished() if entry.number in self._running:
                step, _ = self._running.pop(entry.number)
                self._compare(entry, step, self._states.pop(entry.number, None))
            case entries.CommandCancelled() if entry.number in self._running:
                self._running.pop(entry.number)[1].cancel()
                self._states.pop(entry.number, None)
            case entries.Faulted(is_stop=True) if self._stops:
                self._stops.play(entry)
            case entries.Correction() if self._stops:
                await self._stops.correct(entry)
        await host.clock.run_pending()
        await host.clock.settle()

    async def _begin(self, title: str) -> None:
        self.current = ReplayStep(self.current.number + 1, printable(title), self.host.clock.now)
        await self.hooks.on_step(self, self.current)

    async def _command(self, entry: entries.CommandStarted) -> None:
        with self._catching_game_errors():
            if self.host.commands.is_gameplay(entry.line):  # A forged `save` or `install` is not.
                await self.host.commands.run(entry.line)
            self._states[entry.number] = self._state_reader.parts(entry.number)

    async def _operate(self, entry: entries.OperationDone) -> None:
        self._repository.expect(entry)
        if entry.operation == Start.name:
            return
        with contextlib.suppress(ModError):  # If it succeeded when recorded, the state differs.
            operation = OPERATIONS[entry.operation].from_entry(entry.id, entry.save)
            await runner_of(self.host).do(operation, lambda: self._compare_now(entry))

    def _compare_now(self, check: entries.Checked) -> None:
        self._compare(check, self.current, self._state_reader.parts())

    def _compare(
        self, check: entries.Checked, step: ReplayStep, now: state_parts.Parts | None
    ) -> None:
        self._recorded_state.update(check.changes)
        if self._stops and self._stops.is_uncertain(check):
            return
        if now is None:
            differences = [f"it was over at {check.time:.2f} s, and now it takes longer"]
        else:
            is_command = isinstance(check, entries.CommandFinished)
            differences = self._recorded_state.differences(now, is_command=is_command)
        if not differences:
            return
        mismatch = Mismatch(step, differences=tuple(differences))
        if self._may_differ:
            self.first_difference = self.first_difference or mismatch
        else:
            self.mismatch = self.mismatch or mismatch

    def _faults_that_did_not_recur(self) -> list[str]:
        played = (e for e in self.recording.faults if self.done or e.tick < self.host.clock.ticks)
        missed = {
            (each.mod, each.where): Fault(each.mod, each.where, each.message)
            for each in played
            if each.where and self._seen.isdisjoint(_marks_of(each))
        }
        shown = list(missed.values())[:_FAULTS_NOTED]
        return [f"a recorded fault did not recur: {each}" for each in shown]

    def _faulted(self, fault: Fault) -> None:
        self._seen.update(_marks_of(fault))
        if fault.mod not in self._known_to_fault:
            self.on_fault.fire(fault)
            self.mismatch = self.mismatch or Mismatch(self.current, fault)


def _replacement(path: Path, recording: Recording, limits: Limits, trust: bool) -> ModSource:
    source = read_for_install(path, limits)
    if source.id not in (ids := {each.id for each in recording.copies.values()}):
        hint = did_you_mean(source.id, ids) or it_has(ids)
        raise ModError(f"the recording has no mod '{source.id}' to replace.{hint}", where=str(path))
    if not source.trust_hash or trust or is_trusted(source.trust_hash):
        return dataclasses.replace(source, trust_hash=None)
    if not source.language.confines(source.manifest.rights):
        problem = "this is Python in a zip, which would run with your full rights."
        raise ModError(f"{problem} If you trust its author, add --trust.", where=str(path))
    return source


def _marks_of(fault: Fault | entries.Faulted) -> list[tuple[str, str]]:
    """Return what identifies a fault after an edit, or in another folder: its line or its text."""
    line = fault.where.replace("\\", "/").rpartition("/")[2]
    return [(fault.mod, line), (fault.mod, fault.message)]
