"""Defining and playing scripts."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from contextlib import ExitStack
from typing import Final

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.ownership.owner import Owner, current_owner
from modhost.core.ownership.quota import Quota
from modhost.core.scheduling.clock import Clock
from modhost.core.text import did_you_mean, shorten
from modhost.scripts.actions import Actions, Trigger
from modhost.scripts.changes import FingerprintReader
from modhost.scripts.commands import ScriptCommands
from modhost.scripts.conversations import Conversations
from modhost.scripts.fast_forward import FastForwarder
from modhost.scripts.handlers import ActionHandler
from modhost.scripts.history import History, HistoryEntry
from modhost.scripts.positions import ScriptPosition
from modhost.scripts.run import ScriptRun
from modhost.scripts.script import Script
from modhost.scripts.waits import HandlerWait, TimerWait

PLAYING_SCRIPTS: Final = FixedLimit(256, "scripts of one mod playing at once", "Cancel some.")
_UNDO_LINES_PER_TICK: Final = 128
"""Each takes a snapshot. It exceeds what a fast-forward shows, and the default history."""


class Scripts:
    """`host.scripts`: scripts by name, and the runs that are playing."""

    def __init__(
        self,
        clock: Clock,
        find_handler: Callable[[Trigger], ActionHandler | None],
        history: History,
        fingerprint: Callable[[], object],
    ) -> None:
        self.clock: Final = clock
        self.find_handler: Final = find_handler
        self.history: Final = history
        self.state_reader: Final = FingerprintReader(fingerprint, clock)
        self.fast_forwarder: Final = FastForwarder(clock)
        self.running: Final[dict[str, ScriptRun]] = {}
        """The runs that are playing, by script name."""
        self.on_line: Final = CallbackList("on_line")
        """Fired with each run that shows a new line or menu, for a view to draw it."""
        self.conversations: Final = Conversations(self)
        """Internal: the lines of `mod.say` and `mod.ask`."""
        self._commands = ScriptCommands(self._current)
        self._has_own_commands = False
        self._looked_at = -math.inf
        self._by_name: dict[str, Script] = {}
        self._absent: dict[str, ScriptPosition] = {}
        self._expected: dict[str, ScriptPosition] = {}
        self._resumed_early: dict[str, Owner] = {}
        self._is_rewinding = False
        self._lines = Quota(lambda: clock.passes)

    @property
    def current(self) -> ScriptRun | None:
        """The run that the player controls: the newest with a line, or else the newest."""
        self._looked_at = self.clock.now
        return self._current()

    def _current(self) -> ScriptRun | None:
        runs = [run for run in reversed(self.running.values()) if run.line or not run.done]
        shown = next((run for run in runs if run.line), self.conversations.shown)
        return shown or next(iter(runs), None)

    @property
    def is_talking(self) -> bool:
        """Internal: whether a script shows a line, or pauses between two of its lines."""
        speaker = self._commands.speaker()
        waits = speaker.main_waits() if speaker else []
        is_pausing = bool(waits) and all(isinstance(each, TimerWait) for each in waits)
        return is_pausing or any(run.line for run in self.running.values())

    def is_watched(self, seconds: float) -> bool:
        """Internal: return whether the game has a dialogue, or has looked for a line lately."""
        has_looked = 0 <= self.clock.now - self._looked_at < seconds
        return self._has_own_commands or has_looked or bool(self.on_line)

    def add_commands(self, add: Callable[..., object]) -> None:
        """Add `next`, `choose`, `skip`, `hurry` and `back`. `add` is `context.commands.add`."""
        self._has_own_commands = True
        self._commands.register(add)

    def add_fallback_commands(self, add: Callable[..., object]) -> None:
        """Internal: add them for a game that has not, since any mod may show a line."""
        self._commands.register(functools.partial(add, fallback=True))

    def leave_conversation(self) -> None:
        """Stop `back` from returning to the last conversation. Raise `ModError` during one."""
        self._commands.leave_conversation()

    def define(self, name: str, actions: Actions) -> Script:
        """Define a script. It replaces any of the same name, and cancels a run of that."""
        script = Script(self, name, actions)
        script.hold()
        replaced, self._by_name[script.name] = self._by_name.get(script.name), script
        if replaced is not None:
            replaced.cancel()
        return script

    def can_go_on(self, position: ScriptPosition) -> bool:
        """Internal: return whether a script still has a position's place, or its label."""
        script = self._by_name.get(position.script)
        return bool(
            script and (position.found_in(script.code) or position.label in script.code.labels)
        )

    def find(self, name: str) -> Script:
        """Return a script by its full name, or the caller's own by its short name."""
        script = self._by_name.get(f"{current_owner().id}:{name}") or self._by_name.get(name)
        if script is None:
            hint = did_you_mean(name, (each.rpartition(":")[2] for each in self._by_name))
            raise ModError(f"there is no script '{shorten(name, 100)}'.{hint}")
        return script

    def play(self, name: str, position: ScriptPosition | None = None) -> ScriptRun:
        """Start a script and return its run. If it is already playing, return that run."""
        script = self.find(name)
        run = self.running.get(script.name)
        if run is not None and not run.done and position is None:
            return run
        PLAYING_SCRIPTS.check(1 + sum(each.owner is script.owner for each in self.running.values()))
        self._absent.pop(script.name, None)
        replaced = run
        run = self.running[script.name] = ScriptRun(script, self)
        if position is None and (position := self._expected.get(script.name)):
            self._resumed_early[script.name] = run.owner
        if replaced is not None:
            replaced.cancel()
        run.begin(position)
        return run

    def positions(self) -> list[ScriptPosition]:
        return [*self._absent.values(), *(run.position() for run in self.running.values())]

    def keep_positions(self, owner: Owner) -> list[str]:
        """Internal: note where the runs of a mod that stops are. Return those that cannot go on."""
        runs = [run for run in self.running.values() if run.owner is owner]
        ended = [run.name for run in runs if run.half_done()]
        self._absent |= {run.name: run.position() for run in runs if run.name not in ended}
        return ended

    def take_absent(self, mod_id: str) -> list[ScriptPosition]:
        """Internal: remove and return the positions that are kept for a mod's scripts."""
        names = [name for name in self._absent if name.startswith(f"{mod_id}:")]
        return [self._absent.pop(name) for name in names]

    def half_done(self) -> list[HandlerWait]:
        """Internal: return the handlers that have changed something and have not ended."""
        return [wait for run in list(self.running.values()) for wait in run.half_done()]

    def stop_all(self) -> None:
        self.conversations.cancel_all()
        for run in list(self.running.values()):
            run.cancel()
        self.history.entries.clear()
        self._absent.clear()

    def expect(self, positions: list[ScriptPosition]) -> None:
        """Internal: until `resume`, playing one of these scripts goes on from its position."""
        self._expected |= {each.script: each for each in positions}

    def abandon(self, position: ScriptPosition) -> None:
        """Internal: stop expecting a position."""
        self._expected.pop(position.script, None)
        self._resumed_early.pop(position.script, None)

    def resume(self, positions: list[ScriptPosition]) -> None:
        """Play from saved positions. One in an undefined script is kept for the next save."""
        with ExitStack() as stack:  # Resume the rest even if one of the game's raises.
            for position in reversed(positions):
                owner = self._resumed_early.get(position.script)
                self.abandon(position)
                if owner is None or not owner.alive:
                    stack.callback(self._resume, position)

    def _resume(self, position: ScriptPosition) -> None:
        if position.script in self._by_name:
            self.play(position.script, position)
        else:
            self._absent[position.script] = position

    def record(self, run: ScriptRun) -> bool:
        """Add a history entry unless something is half done, and return whether it did."""
        is_flood = run.owner.is_mod and self._lines.spend(1, run.owner.id) > _UNDO_LINES_PER_TICK
        if is_flood or self.conversations.is_unfinished or self.half_done():
            return False
        self.history.record(run, list({**self.running, run.name: run}.values()))
        return True

    def rewind(self, run: ScriptRun, entry: HistoryEntry) -> bool:
        """Restore the game to `entry`, along with every script that has moved since."""
        is_superseded = self.running.get(run.name, run) is not run
        if self._is_rewinding or is_superseded or not self.history.can_rewind(entry):
            return False
        then = {
            each: ScriptPosition.model_validate_json(at) for each, at in entry.positions.items()
        }
        moved = [
            each
            for each in then
            if each is run or each.position() != then[each] or each.half_done()
        ]
        self._is_rewinding = True
        try:
            # Cancel handlers first, so that whatever they do in response is undone too.
            for later in [each for each in self.running.values() if each not in then]:
                later.cancel()
            for each in moved:
                each.halt()
            self.history.rewind(entry)
        finally:
            self._is_rewinding = False
            with ExitStack() as stack:  # Restart the rest even if one of the game's raises.
                for each in reversed(moved):
                    stack.callback(each.begin, then[each], replaying=True)
        return True

    def update(self, run: ScriptRun, *, is_running: bool, shows_new: bool) -> None:
        if is_running:
            self.running[run.name] = run
        elif self.running.get(run.name) is run:
            del self.running[run.name]
        self.conversations.look_again()
        if shows_new:
            self.announce(run)

    def announce(self, run: ScriptRun) -> None:
        """Internal: tell the views of a new line."""
        self._commands.line_shown(run)
        self.on_line.fire(run)

    def forget(self, script: Script) -> None:
        if self._by_name.get(script.name) is script:
            del self._by_name[script.name]
        for run in [*self.running.values(), *(entry.run for entry in self.history.entries)]:
            if run.script is script:
                run.cancel()
