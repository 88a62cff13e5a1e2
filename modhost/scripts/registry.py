"""Scripts by name, and those that are playing."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import Final

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.expose import Exposed, expose
from modhost.core.owner import Registration, current_owner
from modhost.core.scheduling.clock import Clock
from modhost.core.text import did_you_mean, shorten
from modhost.scripts.actions import Actions
from modhost.scripts.commands import ScriptCommands
from modhost.scripts.compiler import ScriptCode
from modhost.scripts.fast_forward import Forwarder
from modhost.scripts.history import Entry, History
from modhost.scripts.positions import Position
from modhost.scripts.run import ScriptRun
from modhost.services.registry import Services
from modhost.services.service import checked_name

_MOST_PLAYING: Final = 256


class Script(Registration):
    """A mod's scripts are called `modid:name`. A bare name means the mod's own, else the game's."""

    name: Final[Exposed[str]]
    """Its full name, which `mod.play` takes from any mod."""

    def __init__(self, scripts: Scripts, name: str, actions: Actions) -> None:
        super().__init__()
        if ":" in checked_name(name, "a script"):
            raise ModError("a script's name cannot have a ':'. The host adds the mod's id itself.")
        self.name = f"{self.owner.id}:{name}" if self.owner.is_mod else name
        self.where: Final = self.owner.calling_line()
        self.code: Final = ScriptCode(actions)
        self._scripts = scripts

    @expose
    def play(self) -> ScriptRun:
        """Runs it up to its first wait. If it is playing already, that run is given."""
        return self._scripts.play(self.name)

    def release(self) -> None:
        self._scripts.forget(self)


class Scripts:
    def __init__(self, clock: Clock, services: Services, history: History) -> None:
        self.clock: Final = clock
        self.services: Final = services
        self.history: Final = history
        self.forwarder: Final = Forwarder(clock)
        self.running: Final[dict[str, ScriptRun]] = {}
        self.on_line: Final = CallbackList("on_line")
        """A view adds a function here, and it is given each run that shows a new line or menu."""
        self._commands = ScriptCommands(lambda: self.current)
        self._by_name: dict[str, Script] = {}
        self._absent: dict[str, Position] = {}
        self._is_rewinding = False
        self._turn = clock.turns
        self._recording_seconds: dict[str, float] = {}

    @property
    def current(self) -> ScriptRun | None:
        """The run that the player's keys are for: the newest with a line, or else the newest."""
        runs = [run for run in reversed(self.running.values()) if run.line or not run.done]
        return next((run for run in runs if run.line), runs[0] if runs else None)

    def add_commands(self, add: Callable[..., object]) -> None:
        """Add `next`, `choose`, `skip`, `hurry` and `back`. `add` is `context.commands.add`."""
        self._commands.register(add)

    def leave_conversation(self) -> None:
        """Stop `back` from returning to the last conversation. Raise `ModError` during one."""
        self._commands.leave_conversation()

    def define(self, name: str, actions: Actions) -> Script:
        """Defining a name again replaces the script, and cancels a run of the old one."""
        script = Script(self, name, actions)
        script.hold()
        replaced, self._by_name[script.name] = self._by_name.get(script.name), script
        if replaced is not None:
            replaced.cancel()
        return script

    def find(self, name: str) -> Script:
        script = self._by_name.get(f"{current_owner().id}:{name}") or self._by_name.get(name)
        if script is None:
            hint = did_you_mean(name, (each.rpartition(":")[2] for each in self._by_name))
            raise ModError(f"there is no script '{shorten(name, 100)}'.{hint}")
        return script

    def play(self, name: str, position: Position | None = None) -> ScriptRun:
        script = self.find(name)
        run = self.running.get(script.name)
        if run is not None and not run.done and position is None:
            return run
        if sum(each.owner is script.owner for each in self.running.values()) >= _MOST_PLAYING:
            raise ModError(f"{_MOST_PLAYING} of a mod's scripts may play at once. Cancel some.")
        self._absent.pop(script.name, None)
        replaced = run
        run = self.running[script.name] = ScriptRun(script, self)
        if replaced is not None:
            replaced.cancel()
        run.begin(position)
        return run

    def positions(self) -> list[Position]:
        return [*self._absent.values(), *(run.position() for run in self.running.values())]

    def stop_all(self) -> None:
        for run in list(self.running.values()):
            run.cancel()
        self.history.clear()
        self._absent.clear()

    def resume(self, positions: list[Position]) -> None:
        """A position in a script that is not defined now is kept for the next save."""
        for position in positions:
            if position.script in self._by_name:
                self.play(position.script, position)
            else:
                self._absent[position.script] = position

    def record(self, run: ScriptRun) -> None:
        """Each line costs a snapshot, on no Lua budget, so a mod's are timed here."""
        owner, spent = run.owner, self._recording_seconds
        if self._turn != self.clock.turns:
            self._turn = self.clock.turns
            spent.clear()
        if owner.is_mod and spent.get(owner.id, 0) > owner.limits.tick_seconds:
            raise owner.limits.exceeded("tick_seconds", "its scripts show too many lines in a tick")
        began = perf_counter()
        self.history.record(run, list({**self.running, run.name: run}.values()))
        spent[owner.id] = spent.get(owner.id, 0) + perf_counter() - began

    def rewind(self, run: ScriptRun, entry: Entry) -> bool:
        """Takes the game back, and with it every script that has moved since."""
        is_superseded = self.running.get(run.name, run) is not run
        if self._is_rewinding or is_superseded or not self.history.can_rewind(entry):
            return False
        then = {each: Position.model_validate_json(at) for each, at in entry.positions.items()}
        moved = [each for each in then if each is run or each.position() != then[each]]
        self._is_rewinding = True
        try:
            # Handlers are cancelled first, so that whatever they do about it is taken back too.
            for later in [each for each in self.running.values() if each not in then]:
                later.cancel()
            for each in moved:
                each.halt()
            self.history.rewind(entry)
        finally:
            self._is_rewinding = False
            for each in moved:
                each.begin(then[each], replaying=True)
        return True

    def update(self, run: ScriptRun, *, is_running: bool, shows_new: bool) -> None:
        if is_running:
            self.running[run.name] = run
        elif self.running.get(run.name) is run:
            del self.running[run.name]
        if shows_new:
            self._commands.line_shown(run)
            self.on_line.fire(run)

    def forget(self, script: Script) -> None:
        if self._by_name.get(script.name) is script:
            del self._by_name[script.name]
        for run in [*self.running.values(), *self.history.runs()]:
            if run.script is script:
                run.cancel()
