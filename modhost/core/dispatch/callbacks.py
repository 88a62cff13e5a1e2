"""Callbacks, which run as their owner with their errors isolated, and ordered lists of them."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable, Iterator
from enum import IntEnum
from typing import Any, Final

from modhost.core.dispatch import recursion_guard
from modhost.core.dispatch.codegen import make_loop
from modhost.core.errors import ModError, StoppedError
from modhost.core.exposure.foreign import ForeignFunction, Returns
from modhost.core.exposure.functions import defined_at, may_return_unawaited, refuse_unawaited
from modhost.core.exposure.introspection import signature_of
from modhost.core.faults.fault import logger
from modhost.core.ownership.owner import Owner, Registration, current_owner
from modhost.core.ownership.restorable import repeatable
from modhost.core.ownership.running import this_thread
from modhost.core.scheduling.clock import Clock, ambient_clock, clock_of
from modhost.core.scheduling.task import Task

MAX_FAILURES: Final = 5
WATCHER_NAME: Final = "each"
_RERUN: Final = (WATCHER_NAME, "on_mod_loaded")
_YIELDS: Final = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR


class Priority(IntEnum):
    """pluggy's priorities. Any other integer is a valid priority too: lower runs first."""

    FIRST = -1
    NORMAL = 0
    LAST = 1


def optional_argument(function: Callable[..., Any], after: int = 0) -> Callable[..., Any]:
    """Adapt a callback that may omit its last argument, which follows `after` others."""
    try:
        kinds = [each.kind for each in signature_of(function).parameters.values()]
    except ValueError:
        kinds = []
    positional = sum(kind < inspect.Parameter.VAR_POSITIONAL for kind in kinds)
    if positional > after or inspect.Parameter.VAR_POSITIONAL in kinds:
        return function
    return lambda *args: function(*args[:after])


def taking_keywords(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a callback to take `args` and `keywords` as two values, as dispatch has no keywords."""
    return lambda args, keywords: function(*args, **keywords)


def _refusing_unawaited(
    adapt: Callable[[Callable[..., Any]], Callable[..., Any]] | None, function: Callable[..., Any]
) -> Callable[..., Any]:
    adapted = adapt(function) if adapt else function
    return lambda *args: refuse_unawaited(adapted(*args))


def _no_op(*args: object, **kwargs: object) -> None:
    """Stand in for a removed or failing callback, so that dispatch needs no check of its own."""


class Callback(Registration):
    """A function of either language, bound to the owner that passed it.

    It does nothing once that owner has unloaded. It may wait only with `waits`, and is then run
    with `start` or `run`. Turn `returns` off if nothing reads the result, and say how many
    arguments it is `given` if that is fixed: both make Lua faster. `adapt` wraps the
    function for callers whose arguments differ from its own.
    """

    __slots__ = (
        "_failures",
        "_list",
        "_target",
        "fn",
        "function",
        "is_async",
        "name",
        "priority",
        "waits",
        "where",
    )

    def __init__(
        self,
        function: Callable[..., Any],
        name: str,
        *,
        waits: bool = False,
        returns: Returns = True,
        priority: int = Priority.NORMAL,
        given: int | None = None,
        owner: Owner | None = None,
        adapt: Callable[[Callable[..., Any]], Callable[..., Any]] | None = None,
    ) -> None:
        target = function
        if isinstance(function, ForeignFunction):
            owner, author = owner or current_owner(), function.owner
            if owner.is_mod and owner is not author:
                # A borrowed function runs as its author, but is registered to the borrower.
                target = Callback(
                    function, name, waits=waits, returns=returns, owner=author
                ).call_or_start
            else:
                owner, target = author, function.entry(waits=waits, returns=returns, given=given)
        super().__init__(owner)
        self.name: Final = name
        """What faults and the profiler call it."""
        self.where: Final = defined_at(function)
        """`file:line` of its definition."""
        if not callable(function):
            if inspect.iscoroutine(function):
                function.close()
            raise ModError(
                f"{name} needs a function, not {type(function).__name__}. "
                "Pass the function itself, without calling it."
            )
        self.is_async: Final = inspect.iscoroutinefunction(function)
        """Internal: whether calling it runs none of its body yet."""
        if not waits and self.is_async:
            raise ModError(
                f"{name} cannot wait, so it cannot be an 'async def'. "
                "Make it a plain function, and start what waits with mod.spawn.",
                where=self.where,
            )
        if not returns and getattr(getattr(function, "__code__", None), "co_flags", 0) & _YIELDS:
            raise ModError(
                f"the function for {name} has a 'yield', so its body would never run. "
                "To wait, use 'await mod.wait(seconds)' in an 'async def'.",
                where=self.where,
            )
        if not waits and self.owner.is_mod and may_return_unawaited(function):
            adapt = functools.partial(_refusing_unawaited, adapt)
        self.waits: Final = waits
        """Whether it may wait."""
        self.priority: Final = priority
        """Lower runs first."""
        self.function = function
        """The function as it was passed."""
        self.fn = self._target = adapt(target) if adapt else target
        """Internal: what dispatch calls."""
        self._failures = 0
        self._list: CallbackList | None = None
        if (call := self.call) is not None and call.function is None:
            call.function = function

    def invoke(self, *args: Any) -> Any:
        """Run it as its owner, and raise its error."""
        if not self.owner.alive:
            return None
        running = this_thread.running
        caller, depth = running.caller, running.depth
        if not depth:
            running.dispatches += 1
        if depth >= running.guard_depth and not recursion_guard.admit(running, (self,)):
            return None
        running.caller, running.depth = self, depth + 1
        try:
            return self.fn(*args)
        except StoppedError as error:
            if not self.owner.faults.is_stop(error):
                raise
            return None
        finally:
            running.outer_caller, running.depth = caller, depth

    def __call__(self, *args: Any) -> Any:
        """Run it as its owner. If a mod's callback raises, record a fault and return None."""
        try:
            return self.invoke(*args)
        except BaseException as error:
            self.failed(error)
            return None

    def start(self, *args: Any) -> Task[Any] | None:
        """Run it. If it has to wait, return the task that finishes it."""
        result = self(*args)
        return self.resume(result) if inspect.isawaitable(result) else None

    def call_or_start(self, *args: Any) -> Any:
        """Run it and return its result or, if it has to wait, its owner's task for the rest."""
        result = self(*args)
        return self.resume(result) if inspect.isawaitable(result) else result

    async def run(self, *args: Any) -> Any:
        """Run it to the end, including waits. Return None after a fault or an unload."""
        result = self(*args)
        return await self.finish(result) if inspect.isawaitable(result) else result

    async def finish(self, rest: Awaitable[Any]) -> Any:
        """Internal: wait for the awaitable that a call returned, in a task of the owner's."""
        if (task := self.resume(rest)) is None:
            return None
        task.holds_game = True
        return await task.join()

    def resume(self, rest: Awaitable[Any], clock: Clock | None = None) -> Task[Any] | None:
        """Internal: start a task for the awaitable that a call returned. Its error is a fault."""
        try:
            return Task(rest, self, clock_of(self.owner) or clock or ambient_clock(), isolate=self)
        except ModError as error:
            self.failed(error)
            return None

    def failed(self, error: BaseException) -> None:
        """Report its error. After several failures in a row, switch it off."""
        self.owner.report(error, where=self.where, hook=self.name)
        if self.fn is _no_op or self.owner.stopped:
            return
        self._failures += 1
        self.fn = self._call_after_failure
        if self._failures >= MAX_FAILURES:
            self.fn = _no_op
            logger.warning(
                "%s: %s: %s failed %d times in a row, and is switched off until the mod reloads",
                self.owner.id,
                self.where,
                self.name,
                MAX_FAILURES,
            )

    def succeeded(self) -> None:
        """Internal: reset the count of failures."""
        if self.fn is not _no_op:
            self._failures, self.fn = 0, self._target

    @property
    def cause(self) -> Callback:
        """Internal: itself, so that it can be a `Caller`."""
        return self

    @property
    def is_rerun(self) -> bool:
        """Internal: whether each restart calls it again, so that its calls are in its own scope."""
        return self.name in _RERUN

    @property
    def working(self) -> bool:
        """False once it is cancelled or switched off."""
        return self.fn is not _no_op

    def release(self) -> None:
        self.fn = self._target = self.function = _no_op
        if self._list is not None:
            self._list._remove(self)
            self._list = None

    def reordered(self) -> None:
        if self._list is not None:
            self._list.invalidate()

    def _call_after_failure(self, *args: Any) -> Any:
        # Only a callback that has failed pays for noticing a success.
        result = self._target(*args)
        if not inspect.isawaitable(result):
            self.succeeded()
        return result


def load_order(callback: Callback) -> tuple[int, ...]:
    """Sort the game first; then by priority, load order and order of registration."""
    return callback.owner.is_mod, callback.priority, callback.owner.rank, callback.order


def reverse_load_order(callback: Callback) -> tuple[int, ...]:
    """Sort the game first; then by priority, with the last-loaded mod's newest callback first."""
    return callback.owner.is_mod, callback.priority, -callback.owner.rank, -callback.order


class CallbackList:
    """Owned callbacks in a fixed order, safe to change while they are being called.

    A removed callback is not called again, even by a call in progress. An added one first runs
    on the next call.
    """

    __slots__ = ("__weakref__", "_callbacks", "_order", "cached", "name", "on_add", "on_empty")

    def __init__(self, name: str, order: Callable[[Callback], Any] = load_order) -> None:
        self.name: Final = name
        """The name given to its callbacks."""
        self.cached: tuple[Callback, ...] | None = ()
        """Internal: the callbacks in order, or None if they must be sorted again."""
        self.on_add: Callable[[], object] | None = None
        """Called when a callback is added."""
        self.on_empty: Callable[[], object] | None = None
        """Called when the last callback is removed."""
        self._order = order
        self._callbacks: dict[Callback, None] = {}

    def __len__(self) -> int:
        return len(self._callbacks)

    def __iter__(self) -> Iterator[Callback]:
        return (callback for callback in self.cached or self.sort() if callback.active)

    @repeatable
    def add(
        self,
        function: Callable[..., Any],
        *,
        waits: bool = False,
        returns: bool = False,
        priority: int = Priority.NORMAL,
        adapt: Callable[[Callable[..., Any]], Callable[..., Any]] | None = None,
    ) -> Callback:
        """Add a function for the current owner, until that unloads or the result is cancelled."""
        callback = Callback(
            function, self.name, waits=waits, returns=returns, priority=priority, adapt=adapt
        )
        callback.hold()
        self.insert(callback)
        return callback

    def insert(self, callback: Callback) -> None:
        """Add a callback whose lifetime the caller manages."""
        callback._list = self
        self._callbacks[callback] = None
        self.invalidate()
        if self.on_add is not None:
            self.on_add()

    def invalidate(self) -> None:
        """Internal: have the callbacks sorted again."""
        self.cached = None

    def sort(self) -> tuple[Callback, ...]:
        """Internal: fill `cached` and return it."""
        self.cached = tuple(sorted(self._callbacks, key=self._order))
        return self.cached

    def clear(self) -> None:
        """Cancel every callback."""
        for callback in list(self._callbacks):
            callback.cancel()

    fire = make_loop("fire", "*args")
    """Call each callback with these arguments. A mod's error is a fault, and the rest run."""

    def _remove(self, callback: Callback) -> None:
        del self._callbacks[callback]
        self.invalidate()
        if not self._callbacks and self.on_empty is not None:
            self.on_empty()
