"""Making a running mod's calls what they were at a checkpoint."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Any, Final
from weakref import ref

from modhost.core.exposure.functions import code_of
from modhost.core.ownership.calls import Call, Checkpoint, Ended, is_gone, next_serial
from modhost.core.ownership.owner import Owner, Registration, acting_as


class Undo:
    """Takes back what a mod has begun since a checkpoint. `repeat` brings back what has ended."""

    def __init__(self, owner: Owner, checkpoint: Checkpoint, tasks: Iterable[Any]) -> None:
        calls = owner.calls
        kept, serial = calls.kept_checkpoints(), max(checkpoint.serial, calls.started)
        ended = (e for each in kept if each.serial >= checkpoint.serial for e in each.ended)
        self._owner: Final = owner
        self._wanted: Final = {
            each.call: each
            for each in ended
            if each.call.born < serial and each.call.method and each.target is not None
            if not any(scope.is_over for scope in each.call.scope)
        }
        self.has_keeps: Final = any(each.name == "mod.keep" for each in self._wanted)
        self._redone: Final[dict[Call | None, Call]] = {}
        """Each call that has been made again, and the call that now stands for it."""
        self._made: Final = defaultdict[object, deque[Call]](deque)
        """What the mod's code has registered during the undo, as a hook's `awake` does."""
        calls.checkpoints = [ref(each) for each in kept if each.serial <= checkpoint.serial]
        checkpoint.ended.clear()
        calls.log = []
        for task in list(tasks):
            if task not in checkpoint.tasks and not task.waits_for_caller():
                task.cancel()
        owner.release([e for e in owner.registrations if e.born > serial and not _is_start_ups(e)])
        self._begun: Final = next_serial()

    @property
    def is_done(self) -> bool:
        return not self._wanted

    def repeat(self, *, is_last: bool) -> None:
        """Repeat the calls that can be. The others need the game's objects to be back first."""
        if self.is_done:
            return
        live = [each for each in self._owner.calls.all_live() if each.parent is not None]
        redone = self._redone
        for call in sorted([*self._wanted, *live], key=lambda each: each.order):
            ended = self._wanted.get(call)
            if ended is None and call.parent not in redone:
                continue
            if twin := self._twin_of(call, ended):
                twin.born, twin.serial = call.born, call.serial
                twin.is_early, twin.scope = call.is_early, call.scope
                twin.take_over(call)
                for part in twin.parts:
                    part.reordered()
            elif ended is None or not self._repeat(ended, is_last=is_last):
                continue
            redone[call] = redone[twin or call] = twin or call
            self._wanted.pop(call, None)
        self._collect()
        for calls in self._made.values():
            for call in [each for each in calls if each.parent in redone]:
                call.cancel()  # Its like had ended before the checkpoint.

    def close(self) -> None:
        self._owner.calls.log = None

    def _repeat(self, ended: Ended, *, is_last: bool) -> bool:
        call = ended.call
        if is_gone(ended.target):
            return False
        call.args, call.keywords = ended.args, ended.keywords
        try:
            with acting_as(self._owner):
                call.repeat(ended.target)
        except Exception as error:
            if is_last:
                self._owner.report(error, where=call.where, hook="undo")
        return call.is_live

    def _twin_of(self, call: Call, ended: Ended | None) -> Call | None:
        self._collect()
        alike = self._made[self._identity(call, (ended or call).function)]
        return alike.popleft() if alike else None

    def _collect(self) -> None:
        log = self._owner.calls.log or []
        for call in dict.fromkeys(log):
            if call.is_live and call.serial > self._begun:
                self._made[self._identity(call, call.function)].append(call)
        log.clear()

    def _identity(self, call: Call, function: object) -> object:
        parent = self._redone.get(call.parent, call.parent)
        return parent, call.name, id(call.target()), code_of(function)


def _is_start_ups(registration: Registration) -> bool:
    """Return whether a library registered something for a mod that was starting."""
    call = registration.call
    return bool(call and call.is_early and call.born < call.scope.root.owner.calls.started)
