"""Deciding where the game stops, and keeping it there while an editor looks."""

import queue
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Final, TypeAlias

from modhost.bridge.debugging import Debuggee, LineReport, TracePlan
from modhost.bridge.runtime import Code, Runtime
from modhost.core.errors import ModError
from modhost.core.scheduling.watchdog import uptime_paused
from modhost.debug.breakpoints import Breakpoint, Breakpoints
from modhost.debug.rewind import Position, Reason, Rewind
from modhost.debug.sources import DebuggedMod, SourceFile
from modhost.debug.stepping import Direction, PendingStep
from modhost.debug.stop import Stop

THREAD: Final = 1
Job: TypeAlias = Callable[[Stop | None], None]


class Editor:
    """What one editor has asked for. It all ends when that editor leaves."""

    def __init__(self, tell: Callable[..., None]) -> None:
        self.tell: Final = tell
        """Sends an event."""
        self.breakpoints: Final = Breakpoints()
        self.stops_on_faults, self.wants_pause = True, False
        self.step: PendingStep | None = None


class Controller:
    """The mods that are being debugged. An editor's thread changes their plans, and no more."""

    def __init__(self, *, can_rewind: bool) -> None:
        self.can_rewind: Final = can_rewind
        self.rewind: Final = Rewind()
        self.editor: Editor | None = None
        self._lock: Final = threading.RLock()
        self._mods: dict[Debuggee, DebuggedMod] = {}
        self._started = 0
        self._held: Stop | None = None
        self._holding: Final = ExitStack()
        self.is_stopped = False
        self.expects_error = False
        """Whether the next error is the host's own way to unwind a call, and so no fault."""
        self._jobs: Final = queue.SimpleQueue[Job]()
        self._passed_on: list[tuple[str, str, int]] = []
        """The frames to which the last fault's error is on its way."""

    # For the editor's thread

    def attach(self, editor: Editor) -> None:
        with self._lock:
            if self.editor is not None:
                raise ModError("another editor is attached to this game. Disconnect that first.")
            self.editor = editor
            self.publish()

    def detach(self, editor: Editor) -> None:
        with self._lock:
            if self.editor is editor:
                self.editor = None
                self.publish()
                self.submit(lambda stop: self.resume() if stop else None)

    def files(self) -> list[SourceFile]:
        with self._lock:
            mods = (each for each in self._mods.values() if not each.debuggee.is_closed)
            return [file for mod in mods for file in mod.files.values()]

    def set_breakpoints(self, editor: Editor, source: Path | str, new: list[Breakpoint]) -> None:
        with self._lock:
            editor.breakpoints.by_source[source] = new
            self._place(editor)

    def submit(self, job: Job) -> None:
        """Run a job on the game's thread with the stop or, if there is none, now with None."""
        with self._lock:
            self._jobs.put(job) if self.is_stopped else job(None)

    def publish(self) -> None:
        """Give each mod the plan for what is asked of it now."""
        with self._lock:
            for mod in self._mods.values():
                mod.debuggee.follow(self._plan(mod))

    # For the game's thread

    def add(self, id: str, code: Code, runtime: Runtime, on_change: Callable[[str], None]) -> None:
        """Debug a mod that is about to run, if its language allows."""
        if (debuggee := runtime.debug(self._reached)) is None:
            return
        mod = DebuggedMod(id, self._started, debuggee, on_change)
        mod.files = {name: SourceFile(mod, code, name) for name in code.sources}
        with self._lock:
            self._started += 1
            self._mods = {k: v for k, v in self._mods.items() if not k.is_closed} | {debuggee: mod}
            if self.editor is None:
                debuggee.follow(self._plan(mod))
            else:
                self._place(self.editor)

    def resume(self, direction: Direction | None = None) -> None:
        """Let the game go on, from a job."""
        if self.editor is not None and self._held is not None:
            self.editor.step = direction and PendingStep(direction, self._held.stack)
        with self._lock:
            self.is_stopped = False

    def restart(self) -> bool:
        """Return whether a replay that has ended must be played again, and prepare for that."""
        with self._lock:
            self._started = 0
            for each in self.editor.breakpoints if self.editor else ():
                each.hits = 0
            return self.rewind.restart()

    def _place(self, editor: Editor) -> None:
        before = {each: each.state for each in editor.breakpoints if each.state}
        editor.breakpoints.place(self.files())
        self.publish()
        for each, state in before.items():
            if each.state != state:
                editor.tell("breakpoint", reason="changed", breakpoint=each.state)

    def _plan(self, mod: DebuggedMod) -> TracePlan:
        editor = self.editor
        if editor is None or self.rewind.wants_restart:
            return TracePlan(counts_lines=self.can_rewind)
        placed = editor.breakpoints.placed
        wants_all = editor.wants_pause or (editor.step and editor.step.goes_in)
        return TracePlan(
            {name: [*placed[file]] for name, file in mod.files.items() if file in placed},
            0 if wants_all else self.rewind.from_count(mod.number),
            counts_lines=self.can_rewind,
            faults=editor.stops_on_faults or self.rewind.is_active,
            is_exempt=self._held is None,
            is_held=self._held is not None,
        )

    def _reached(self, debuggee: Debuggee, event: LineReport) -> None:
        editor, mod = self.editor, self._mods[debuggee]
        if editor is None or self._held is not None or self.rewind.wants_restart:
            return
        position = Position(mod.number, event.lines_run, event.error is not None)
        stop = Stop(mod, position, self._mods, self._hold)
        with self._holding:
            find = self._at_line if event.error is None else self._at_fault
            if reason := self.rewind.reason(position, find(editor, stop, event)):
                self._stay(editor, stop, reason)
            elif self.rewind.wants_restart or (editor.step and editor.step.is_over):
                editor.step = None
                self._hold(stop)  # Its end gives every mod its new plan.

    def _at_line(self, editor: Editor, stop: Stop, event: LineReport) -> Reason | None:
        here = editor.breakpoints.placed.get(stop.mod.files[event.file], {}).get(event.line, ())
        if hit := tuple(each.id for each in here if self._is_hit(editor, stop, each)):
            return Reason("breakpoint", breakpoints=hit)
        if editor.wants_pause:
            self.rewind.cancel()
            return Reason("pause")
        is_step = editor.step is not None and editor.step.ends_at(stop, event)
        return Reason("step") if is_step else None

    def _is_hit(self, editor: Editor, stop: Stop, point: Breakpoint) -> bool:
        try:
            if not ((not point.condition or stop.is_true(point.condition)) and point.count_hit()):
                return False
        except ModError as error:
            self.show(f"The condition '{point.condition}' fails: {error.message}", "stderr")
            return True
        if point.log_message:
            self.show(stop.format(point.log_message), "console")
        return not point.log_message

    def _at_fault(self, editor: Editor, stop: Stop, event: LineReport) -> Reason | None:
        """Stop where an error is raised that no mod will catch, and not again on its way out."""
        if self.expects_error:
            self.expects_error = False
            return None
        places = [(mod.id, frame.file, frame.line) for mod, frame in stop.frames]
        is_old, self._passed_on = places == self._passed_on, []
        failed = stop.stack[0]
        if not failed.frames:
            return None
        self._passed_on = places[len(failed.frames) :] if failed.has_caller else []
        last = next((each for each in stop.stack if each.catches or not each.has_caller), None)
        if is_old or (last and last.catches) or not editor.stops_on_faults:
            return None
        return Reason("exception", event.error or "")

    def show(self, text: str, category: str) -> None:
        """Add a line to the editor's console, unless it is from a time that is played again."""
        if (editor := self.editor) and not self.rewind.is_active:
            editor.tell("output", category=category, output=text + "\n")

    def _hold(self, stop: Stop) -> None:
        """Keep the budgets' clock still, and every mod from reporting, until the stop is over."""
        if self._held is None:
            self._held = stop
            self._holding.enter_context(uptime_paused())
            self._holding.callback(self._release)
            self._apply()

    def _release(self) -> None:
        self._held = None
        for debuggee in self._mods:
            debuggee.forget(frames=True, marks=not (self.editor and self.editor.step))
        self._apply()

    def _apply(self) -> None:
        self.publish()
        for debuggee in self._mods:
            debuggee.apply()

    def _stay(self, editor: Editor, stop: Stop, reason: Reason) -> None:
        self._hold(stop)
        stop.reason, editor.wants_pause, editor.step = reason, False, None
        for debuggee in self._mods:
            debuggee.forget(frames=False, marks=True)
        with self._lock:
            self.is_stopped = self.editor is editor
        details: dict[str, Any] = {"text": reason.text, "hitBreakpointIds": reason.breakpoints}
        editor.tell(
            "stopped", reason=reason.name, threadId=THREAD, allThreadsStopped=True, **details
        )
        try:
            while self.is_stopped:
                self._jobs.get()(stop)
        finally:
            with self._lock:
                self.is_stopped = False
                while not self._jobs.empty():
                    self._jobs.get()(None)
