"""A mod's `spawn`, `after`, `every` and `keep`."""

import math
from collections.abc import Callable
from typing import Any, Final

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.ownership.calls import Call, Scope, is_gone, weakly
from modhost.core.ownership.owner import Owner, Registration
from modhost.core.ownership.restorable import Restorable
from modhost.core.scheduling.alarms import EPSILON, Alarm
from modhost.core.scheduling.clock import Clock, checked_seconds
from modhost.core.scheduling.task import Task
from modhost.core.state.referents import GameObjects
from modhost.hooks.hookable import Hookable

SPAWN, AFTER, EVERY, KEEP = "mod.spawn", "mod.after", "mod.every", "mod.keep"
TIMERS: Final = (AFTER, EVERY, KEEP)
"""The calls that are saved with their functions."""


class _TimerCallback(Callback):
    """A timer's function."""

    __slots__ = ()

    @property
    def is_rerun(self) -> bool:
        assert self.call is not None
        scope = self.call.scope.root
        if self.name == SPAWN:
            return scope.kind != "play"
        return self.name == AFTER and self.call.is_early and scope.kind == "start-up"


class Timer(Restorable):
    """A callback that runs now, later or repeatedly. `cancel()` also ends a run that is waiting."""

    # A timer that a save has only promised has these until its mod has started.
    callback: Callback | None = None
    """Internal: what it runs."""
    task: Task[Any] | None = None
    """Internal: the rest of its last run."""
    alarm: Alarm | None = None
    """Internal: its next run."""

    __noun__ = "timer"

    def __init__(self, clock: Clock, callback: Callback, period: float | None = None) -> None:
        super().__init__()
        self.callback, self.task, self.alarm = callback, None, None
        self._clock, self._period = clock, period
        self.hold(pin=True)

    @property
    @expose
    def seconds_left(self) -> float | None:
        """The game time until it next runs or, for a keep, ends. None if no such time is set."""
        if not self.active and isinstance(self.successor, Timer):
            return self.successor.seconds_left
        if self.alarm is None or self.alarm.is_over:
            return None
        return max(0.0, round(self.alarm.due - self._clock.now, 6))

    @property
    def has_fired(self) -> bool:
        """Internal: whether its last run has begun."""
        return self.alarm is not None and self.alarm.is_over

    def set(self, delay: float | None) -> None:
        """Internal: run after `delay` seconds or, with None, once the running code is done."""
        if self.alarm is not None:
            self.alarm.cancel()
        if delay is None:
            self._clock.soon(self._run)
        else:
            self._set_due(self._clock.now + delay)

    def release(self) -> None:
        for each in (self.callback, self.alarm, self.task):
            if each is not None:
                each.cancel()

    def _set_due(self, due: float) -> None:
        self.alarm = self._clock.at(due, self._run, self.owner)
        self._note_change()

    def _note_change(self) -> None:
        if self.call is not None and self.call.handle is self:
            self.owner.calls.note_change(self.call)

    def _run(self) -> None:
        if not self.active or self.callback is None:
            return
        if self._period is None or self.alarm is None:
            self._note_change()
        else:
            self._set_due(self._next_due(self.alarm.due, self._period))
        if self.task is None or self.task.done:
            self.task = self.callback.start()
        if not self.active:
            self.release()  # It cancelled itself, and then began to wait.
        elif self._period is None:
            self._finish() if self.task is None else self.task.then(self._finish)

    def _finish(self) -> None:
        if self.active and (self.alarm is None or self.has_fired):  # An undo may have set it again.
            self.cancel()

    def _next_due(self, last: float, period: float) -> float:
        """Return the next run's time, without drift. Runs that a long tick skipped are dropped."""
        now = self._clock.now
        periods = math.floor((now + EPSILON - last) / period) + 1 if period > EPSILON else 0
        return last + periods * period if periods else now


class Keep(Timer):
    """A piece of start-up that began in play. It is saved, and runs again after each restart.

    `cancel()` ends all that it has registered.
    """

    __noun__ = "keep"

    scope: Scope | None = None
    """Internal: what its function has registered, or None if that has yet to run."""
    _next_look: Alarm | None = None
    _hook: Registration | None = None

    def run(self) -> None:
        """Internal: run its function. If that raises, nothing of it stays registered."""
        assert self.call is not None
        assert self.callback is not None
        scope = Scope("keep", self.owner, self.call.scope, is_part=self.call.is_early)
        self.scope, scope.keep, scope.born = scope, self.call, self.call.born
        scope.is_running = True
        try:
            with self.owner.calls.inside(scope):
                self.callback.invoke()
        except BaseException:
            self.scope = None
            raise
        finally:
            scope.is_running = False
            if self.scope is None:
                scope.take_back()

    def tie_to(self, target: object, game_objects: GameObjects) -> None:
        """Internal: end it when a game object is disposed or, if it has a key, loses that."""
        find, has_key = weakly(target), game_objects.key_of(target) is not None

        def look() -> None:
            if is_gone(found := find()) or (has_key and game_objects.key_of(found) is None):
                self.cancel()
            else:
                self._next_look = self._clock.at(self._clock.now, look, self.owner)

        look()
        if isinstance(target, Hookable):  # It ends at once then, and not in the next tick.
            self._hook = target.add_hook(destroy=lambda: self.cancel())

    def release(self) -> None:
        scope, self.scope = self.scope, None
        if scope is not None:
            scope.take_back()
        for each in (self._next_look, self._hook):
            if each is not None:
                each.cancel()
        super().release()

    def _run(self) -> None:
        self.cancel()


class Timers:
    """Makes one mod's timers. It is the target of their calls."""

    def __init__(self, clock: Clock, owner: Owner, game_objects: GameObjects) -> None:
        self._clock: Final = clock
        self._owner: Final = owner
        self._game_objects: Final = game_objects
        self.methods: Final[dict[str, Callable[..., Timer]]] = {
            SPAWN: self._spawn,
            AFTER: self._after,
            EVERY: self._every,
            KEEP: self._keep,
        }
        """What makes each kind from a target, its seconds and its function."""

    @property
    def now(self) -> float:
        return self._clock.now

    def start(
        self,
        name: str,
        fn: Callable[[], object],
        seconds: float | None,
        *,
        transient: bool = False,
        target: object = None,
    ) -> Timer:
        target = self if target is None else target
        call = Call(self._owner, name, self.methods[name], target, (seconds, fn))
        call.is_quiet |= transient
        if name != SPAWN:
            self._owner.calls.give_id(call)
        timer: Timer = call.make(target)
        if not call.id and name != KEEP:
            call.method = None  # Nothing knows how much of its time was left.
        return timer

    def keep(self, fn: Callable[[], object], seconds: float | None, tied_to: object) -> Keep:
        if tied_to is not None and not self._game_objects.includes(tied_to):
            raise ModError("mod.keep: 'tied_to' must be a game object, such as an enemy.")
        keep = self.start(KEEP, fn, seconds, target=tied_to)
        assert isinstance(keep, Keep)
        try:
            if keep.active:
                keep.run()
        except BaseException:
            keep.cancel()
            raise
        return keep

    def _spawn(self, _: object, seconds: None, fn: Callable[[], object]) -> Timer:
        return self._timer(SPAWN, fn, None, None)

    def _after(self, _: object, seconds: float, fn: Callable[[], object]) -> Timer:
        return self._timer(AFTER, fn, checked_seconds(seconds), None)

    def _every(self, _: object, seconds: float, fn: Callable[[], object]) -> Timer:
        return self._timer(EVERY, fn, checked_seconds(seconds), seconds)

    def _timer(self, name: str, fn: Any, delay: float | None, period: float | None) -> Timer:
        timer = Timer(self._clock, _TimerCallback(fn, name, waits=True, returns=False), period)
        timer.set(delay)
        return timer

    def _keep(self, target: object, seconds: float | None, fn: Callable[[], object]) -> Timer:
        seconds = seconds if seconds is None else checked_seconds(seconds)
        keep = Keep(self._clock, Callback(fn, KEEP, returns=False))
        if seconds is not None:
            keep.set(seconds)
        if is_gone(target):
            keep.cancel()
        elif target is not self:
            keep.tie_to(target, self._game_objects)
        return keep
