"""One call from a mod into another, and the functions and tables that cross in it by reference.

Plain data is copied, and what the call changes in its copies is brought back. A function, or a
table with methods, stays with its mod, and the other mod gets the same stand-in for it each time.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Final
from weakref import WeakKeyDictionary, WeakValueDictionary

from modhost.bridge.changes import Deliver, ModFunction, changes_in, entries, to_python
from modhost.core.dispatch.callbacks import Callback, taking_keywords
from modhost.core.errors import ModError
from modhost.core.exposure.foreign import (
    REMOVED,
    Changed,
    ForeignFunction,
    ForeignObject,
    Results,
    TableChange,
)
from modhost.core.exposure.functions import is_function, is_positional
from modhost.core.faults.fault import blame, blamed
from modhost.core.ownership.owner import Owner, current_owner
from modhost.core.scheduling.clock import ambient_clock, clock_of
from modhost.core.scheduling.future import Future
from modhost.core.scheduling.task import Task
from modhost.core.values.data import deep_copy
from modhost.exports.callers import call_as_export, note_caller
from modhost.exports.python_tables import MAPPINGS, PythonTable
from modhost.exports.replacements import EditedTable, Replacement
from modhost.exports.shared_tables import Shared, SharedTable, SharedView, value_of

_ATOMS: Final = frozenset({type(None), bool, int, float, str, bytes})

_shared: Final[WeakKeyDictionary[Owner, WeakValueDictionary[Hashable, Any]]] = WeakKeyDictionary()
"""The stand-ins that other mods hold for each mod's functions and tables."""


class CallState:
    """What the functions that were passed to a call know of it. They may outlive both mods."""

    __slots__ = ("error", "is_running")

    def __init__(self) -> None:
        self.is_running = True
        self.error: Exception | None = None
        """The last error of such a function, which a guest in between can only hand on as text."""


class ExportCall:
    """One call of a mod's function by another mod.

    `passed_to` is the earlier call in which the function crossed as an argument, if it did.
    """

    def __init__(
        self, callback: Callback, deliver: Deliver, passed_to: CallState | None = None
    ) -> None:
        self.callback: Final = callback
        self.caller: Final = current_owner()
        self._deliver = deliver
        self._passed_to = passed_to
        self._state = CallState()
        self._arguments = _Copier(self.caller, callback.owner, self._state)
        self._before: list[tuple[Any, Any]] = []
        """Each copy that Python code was given, with a shallow copy of how it began."""

    def run(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Return what `deliver` makes of the result, or a future of that."""
        copier, callback = self._arguments, self.callback
        if not self.caller.is_mod:  # Nothing would check a change to the game's own data.
            args, keywords = deep_copy((args, keywords), lambda value: value)
        args = tuple([copier.copy(each) for each in args])
        keywords = {name: copier.copy(each) for name, each in keywords.items()}
        if not is_positional(callback.function):
            self._before = [(copy, copy.copy()) for _, copy in copier.containers]
        elif keywords:
            args, keywords = (*args, keywords), {}
        try:
            result = call_as_export(callback, self.caller, args, keywords)
        except (Exception, SystemExit) as error:
            return self.fail(error)
        if type(result) in _ATOMS or not inspect.isawaitable(result):
            return self.finish(result)
        return _Rest(self, Task(result, callback, clock_of(callback.owner) or ambient_clock()))

    def finish(self, result: Any) -> Any:
        self._state.is_running, self._state.error = False, None
        changes = [each for copy, old in self._before for each in changes_in(copy, old)]
        if type(result) is Changed:
            result, changes = result
        if changes or type(result) not in _ATOMS:
            back = _Copier(self.callback.owner, self.caller, self._passed_to)
            back.copies = {id(copy): original for original, copy in self._arguments.containers}
            result, changes = back.copy(result), [back.change(each) for each in changes]
        return self._deliver(result, changes)

    def fail(self, error: BaseException) -> Any:
        """Raise the function's error in the form that its caller is to see."""
        original, self._state.error, self._state.is_running = self._state.error, None, False
        if (fault := blamed(error)) is not None:
            raise (original if original and blamed(original) is fault else error) from None
        self.raise_own(error)

    def raise_own(self, error: BaseException) -> None:
        callback = self.callback
        raise callback.owner.faults.describe(error, where=callback.where).to_error() from None

    @property
    def is_isolated(self) -> bool:
        """Whether an error is the function's own fault at once, and its caller gets None."""
        return False


class _FunctionCall(ExportCall):
    """A call of a function that has crossed as a value. Who sees its error depends on when."""

    has_failed = False

    @property
    def is_isolated(self) -> bool:
        passed_to = self._passed_to
        return not self.caller.is_mod or not (passed_to is None or passed_to.is_running)

    def fail(self, error: BaseException) -> Any:
        if not self.is_isolated:
            return super().fail(error)
        self._state.is_running, self._state.error = False, None
        self.has_failed = True
        self.callback.failed(error)
        return None

    def raise_own(self, error: BaseException) -> None:
        if self._passed_to is None:
            return super().raise_own(error)
        fault = self.callback.owner.faults.describe(error, where=self.callback.where)
        is_plain = isinstance(error, Exception) and not isinstance(error, ModError)
        self._passed_to.error = raised = error if is_plain else fault.to_error()  # type: ignore[assignment]
        raise blame(raised, fault) from None


class _Rest(Future[Any]):
    """The rest of a call that has had to wait. It runs whether or not it is awaited."""

    def __init__(self, call: ExportCall, task: Task[Any]) -> None:
        super().__init__(task.clock)
        self._call, self._task = call, task
        note_caller(task, call.caller)
        task.then(self._end)

    def waits_for(self) -> Iterable[Future[Any]]:
        return (self._task,)

    async def wait(self) -> Any:
        try:
            return await super().wait()
        finally:
            self.close()

    def close(self) -> None:
        """End the call, since its caller has stopped waiting."""
        if not self._call.is_isolated:
            self._task.cancel()

    def _end(self) -> None:
        call, error = self._call, self._task.error
        try:
            self.finish(call.finish(self._task.result()) if error is None else call.fail(error))
        except Exception as raised:
            if self._listeners:
                self.fail(raised)
            else:
                call.callback.failed(error or raised)
                self.finish(None)
        except BaseException as interrupt:
            self._task.clock.crash(interrupt)
            self.finish(None)


class SharedFunction(ModFunction):
    """One mod's function as the others hold it. Once that mod has unloaded, it does nothing."""

    def __init__(self, function: Callable[..., Any], owner: Owner) -> None:
        self._callback: Final = as_callback(function, "a callback", owner)
        self.owner: Final = self._callback.owner
        self.where = self._callback.where
        self.parameters: Final[tuple[str, ...]] = getattr(function, "parameters", ())
        self.passed_to: CallState | None = None
        self.replacement: Replacement | None = None
        """What has put it into another mod's table, if anything has."""
        self._listener: Callable[..., Any] | None = None
        """Sees its results while a function that has replaced it is running."""

    @property
    def origin(self) -> Any:
        return self._callback.function

    def call(self, args: tuple[Any, ...], keywords: dict[str, Any], deliver: Deliver) -> Any:
        if self._listener is not None:
            deliver = functools.partial(self._listener, deliver)
        below = self.replacement and self.replacement.hidden
        if isinstance(below, SharedFunction):
            return self._call_in_place_of(below, args, keywords, deliver)
        if self._callback.active:
            return _FunctionCall(self._callback, deliver, self.passed_to).run(args, keywords)
        if args and isinstance(args[0], SharedTable) and self.replacement is None:
            bool(args[0])  # A method of a table that is gone raises as the table does.
        return None

    def _call_in_place_of(
        self, below: SharedFunction, args: tuple[Any, ...], keywords: dict[str, Any], to: Deliver
    ) -> Any:
        """Run a replacement. If it fails or is gone, the result is that of what it replaced."""
        if not self._callback.working or self.owner.stopped:
            return below.call(args, keywords, to)
        results = []

        def note(deliver: Deliver, result: Any, changes: list[TableChange]) -> Any:
            results.append(result)
            return deliver(result, changes)

        call = _FunctionCall(self._callback, to, self.passed_to)
        outer, below._listener = below._listener, note
        try:
            result = call.run(args, keywords)
        finally:
            below._listener = outer
        if not call.has_failed:
            return result
        # It may have called that already, and what that does must not happen twice.
        return to(results[-1], []) if results else below.call(args, keywords, to)

    def release(self) -> None:
        self._callback.cancel()


class TableView(SharedView):
    """A table with methods as other mods hold it. Each use of it runs in the mod that owns it."""

    def __init__(self, origin: ForeignObject, owner: Owner) -> None:
        self.origin: ForeignObject | None = origin
        self._identity: Final = origin.identity
        self.is_data = origin.is_data
        self._operator: Final = as_callback(origin.operator(), "a shared table", owner)
        self.owner: Final = self._operator.owner
        self.passed_to: CallState | None = None
        self.replacement: Replacement | None = None

    @property
    def identity(self) -> int:
        return self._identity

    def run(self, name: str, *args: Any) -> Any:
        self.table()
        call = ExportCall(self._operator, to_python, self.passed_to)
        return call.run((SharedTable(self), name, *args), {})

    def put(self, key: Any, value: Any, *, inserts: bool) -> None:
        writer = current_owner()
        is_guest = writer.is_mod and writer.id != self.owner.id
        if is_guest and not isinstance(value, ModFunction) and _stays_with_its_mod(value):
            find = functools.partial(_view_of, self.table().weakly(), self.owner)
            EditedTable(find, _new_stand_in).put(key, value, inserts)
        else:
            self.run("insert" if inserts else "newindex", key, value)

    def table(self) -> ForeignObject:
        if self.origin is None or not self.owner.alive:
            problem = f"this table belongs to {self.owner.id}, which has been unloaded since."
            raise ModError(f"{problem} Ask that mod for it again, or keep a copy of it.")
        return self.origin

    def methods(self) -> dict[str, Any]:
        copier = _Copier(self.owner, current_owner(), self.passed_to)
        found = self.table().methods().items()
        return {n: fn if isinstance(fn, ForeignFunction) else copier.copy(fn) for n, fn in found}

    def copy(self) -> Any:
        copier = _Copier(self.owner, current_owner(), self.passed_to, shares_tables=False)
        return copier.copy(self.table().contents())

    def release(self) -> None:
        self.origin = None


class _Copier:
    """Makes one mod's values into what another is given."""

    def __init__(
        self, giver: Owner, taker: Owner, passed_to: CallState | None, shares_tables: bool = True
    ) -> None:
        self._giver, self._taker, self._passed_to = giver, taker, passed_to
        self._shares_tables = shares_tables and giver.is_mod
        self.copies: dict[int, Any] = {}
        self.containers: list[tuple[Any, Any]] = []
        """Each dict, list and set, with its copy."""

    def copy(self, value: Any, depth: int = 0) -> Any:
        if (kind := type(value)) in _ATOMS:
            return value
        if (known := self.copies.get(id(value))) is not None:
            return known
        is_mapping = kind in MAPPINGS
        if not (is_mapping or kind in (list, set, tuple, Results)):
            return self._reference(value)
        if (depth := depth + 1) > self._giver.limits.value_depth + 1:
            return value  # Only Python can have made it, and a guest's bridge refuses it.
        if kind is tuple or kind is Results:
            return kind([self.copy(each, depth) for each in value])
        is_flat = kind is set or _ATOMS.issuperset(
            map(type, value.values() if is_mapping else value)
        )
        if not is_flat and self._shares_tables and _stays_with_its_mod(value):
            return self._reference(PythonTable(value))
        copy = self.copies[id(value)] = value.copy()
        self.containers.append((value, copy))
        if not is_flat:
            for key, item in value.items() if is_mapping else enumerate(value):
                if type(item) not in _ATOMS:
                    copy[key] = self.copy(item, depth)
        return copy

    def change(self, change: TableChange) -> TableChange:
        container, items = change
        if isinstance(container, set):  # Objects in a set have no order that two copies share.
            whole = entries(container)
            items = dict.fromkeys(entries(self.copy(container)), REMOVED) | whole | items
        copied = {key: item if item is REMOVED else self.copy(item) for key, item in items.items()}
        return TableChange(self.copies.get(id(container), container), copied)

    def _reference(self, value: Any) -> Any:
        if isinstance(value, Shared):
            shared: Any = value.__view__
        elif isinstance(value, SharedFunction):
            shared = value
        elif isinstance(value, ModFunction) or not _stays_with_its_mod(value):
            return value
        else:
            shared = _stand_in(value, self._giver, is_passed=self._passed_to is not None)
            shared.passed_to = shared.passed_to or self._passed_to
        if shared.owner is self._taker and shared.origin is not None and shared.owner.alive:
            origin = shared.origin
            return origin.value if isinstance(origin, PythonTable) else origin
        if shared.passed_to is not None and not shared.passed_to.is_running:
            shared.passed_to = self._passed_to or shared.passed_to
        return value if isinstance(value, Shared) else value_of(shared)


def as_callback(fn: Callable[..., Any], name: str, owner: Owner) -> Callback:
    return Callback(fn, name, waits=True, returns="all", owner=owner, adapt=taking_keywords)


def share(value: Any, owner: Owner) -> Any:
    """Return a function or a guest's table of `owner`'s, as its export would return it."""
    return value_of(_stand_in(value, owner, is_passed=False))


def release_shared(owner: Owner) -> None:
    """Let go of what other mods still hold of a mod that unloads."""
    for shared in list(_shared.pop(owner, {}).values()):
        shared.release()


def _stays_with_its_mod(value: Any) -> bool:
    if type(value) in MAPPINGS:
        return any(
            type(k) is str and type(v) not in _ATOMS and is_function(v) for k, v in value.items()
        )
    return isinstance(value, ForeignObject) or is_function(value)


def _stand_in(value: Any, giver: Owner, *, is_passed: bool) -> SharedFunction | TableView:
    owner = value.owner if isinstance(value, ForeignFunction) else giver
    if isinstance(value, ForeignObject):
        key: Hashable = value.identity, is_passed
    else:  # Python makes a new bound method each time that one is read.
        key = id(getattr(value, "__func__", value)), id(getattr(value, "__self__", None)), is_passed
    known = _shared.get(owner) or _shared.setdefault(owner, WeakValueDictionary())
    if (shared := known.get(key)) is None:
        kind = TableView if isinstance(value, ForeignObject) else SharedFunction
        shared = known[key] = kind(value, owner)
    return shared


def _new_stand_in(value: Any) -> SharedFunction | TableView:
    """Return a stand-in of the running mod's that nothing else holds, so that it can end alone."""
    owner, value = current_owner(), PythonTable(value) if isinstance(value, dict) else value
    shared = (TableView if isinstance(value, ForeignObject) else SharedFunction)(value, owner)
    shared.passed_to = CallState()
    shared.passed_to.is_running = False
    _shared.setdefault(owner, WeakValueDictionary())[object()] = shared
    return shared


def _view_of(find: Callable[[], ForeignObject | None], owner: Owner) -> SharedView | None:
    table = find() if owner.alive and not owner.is_stopping else None
    return TableView(table, owner) if table else None
