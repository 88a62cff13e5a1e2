"""One mod's guest: the host's calls into it, and its requests of the host."""

import contextlib
import functools
import inspect
import math
import threading
from collections.abc import Callable
from time import thread_time
from typing import Any, Final, NamedTuple

from modhost.bridge.runtime import Code
from modhost.bridge.suspended import SuspendedCall
from modhost.core.errors import ModError, StoppedError
from modhost.core.faults.fault import ends_the_game
from modhost.core.limits import MEGABYTE
from modhost.core.ownership.owner import acting_as
from modhost.core.scheduling.clock import clock_of
from modhost.core.scheduling.future import Future
from modhost.core.values.signatures import Parameter
from modhost.sandbox import wire
from modhost.sandbox.budget import UNCHECKED, SandboxBudget
from modhost.sandbox.declarations import Declarations
from modhost.sandbox.engine import Guest, Instance, TrapError
from modhost.sandbox.errors import GuestErrors
from modhost.sandbox.members import READS_OF_VIEWS, MemberAccess
from modhost.sandbox.references import EXPORTS, GuestFunction, GuestReferences
from modhost.sandbox.values import GuestValues, PendingResult
from modhost.sandbox.wire import FIELD_BITS, NAME_MASK, Tables, pack_number, unpack_number

_INTERPRETER_BYTES: Final = 32 * MEGABYTE
"""What the guest has before any mod's code runs. Mods share it until they change it."""
_WORK_SHARE: Final = 6
"""How many times `memory_bytes` the guest may have while it dumps or loads the mod's data."""
_SWEEP_AFTER: Final = 256
_READ_ONLY: Final = "nothing can be changed while the mod's data is saved or loaded."


class _Running(threading.local):
    """The innermost guest that is running on a thread."""

    instance: Instance | None = None


_running: Final = _Running()


class SandboxVM:
    """One mod's guest, with its budget and its bridge."""

    def __init__(self, guest: Guest, code: Code, budget: SandboxBudget) -> None:
        self.owner: Final = budget.owner
        self.budget: Final = budget
        self.may_go_on: Final = budget.may_go_on
        self.errors: Final = GuestErrors(code, budget)
        self.fail: Final = budget.fail
        self.references: Final = GuestReferences(self)
        self.values: Final = GuestValues(budget.limits, self.references)
        self.declarations: Final = Declarations(self.owner.id, self.values.classes)
        self._handles: Final = self.values.handles
        self._access: Final = MemberAccess(self._handles, self.values.classes.names)
        access = self._access
        self.reads: Final[dict[str, Callable[..., Any]]] = {
            "get": access.get,
            "get_item": access.get_item,
            "items": access.items,
            "contains": access.contains,
            "length": access.length,
            "text": access.text,
            "parameters": access.parameters,
            "operate": access.operate,
            "read_view": lambda handle, name, *args: (
                access.view(handle, name, *args) if name in READS_OF_VIEWS else None
            ),
            "class": self.values.classes.describe,
            "poll": budget.poll,
            "outcome": self._take_outcome,
        }
        """The requests that change nothing, which are all that is served during a dump."""
        self.actions: Final[dict[str, Callable[..., Any]]] = {
            "set": access.set,
            "call": access.call,
            "invoke": access.invoke,
            "view": access.view,
            "construct": self.values.classes.construct,
            "declare": self.declarations.model,
            "check": self.declarations.check,
        }
        self._clock: Final = clock_of(self.owner)
        self._memory_bytes: Final = _INTERPRETER_BYTES + budget.limits.memory_bytes
        self._called: tuple[GuestFunction, tuple[Any, ...]] | None = None
        """The innermost function that is running, with its arguments."""
        self._outcome = _Outcome()
        self._problem = "its sandbox has ended."
        self._sweep_at = _SWEEP_AFTER
        self._parked: set[int] = set()
        """The objects that the guest refers to only weakly, as `mod.data` does."""
        self._instance: Instance | None = None
        try:
            self._instance = Instance(guest, self, self._memory_bytes)
        except TrapError as error:
            self._problem = f"its sandbox cannot be started: {error}."

    @property
    def is_broken(self) -> bool:
        return self._instance is None or self._instance.is_broken

    def locate(self, place: str) -> str:
        return self.errors.locate(place)

    def note_stack_base(self) -> None:
        if self._instance is not None:
            self._instance.note_stack_base()

    def close(self) -> None:
        """Free the guest now, even if something still holds one of its functions."""
        self.budget.error = self.budget.error or ModError("the mod is unloaded")
        self.budget.close()
        if self._instance is not None:
            self._instance.close()
        self._instance, self._outcome = None, _Outcome()
        self.declarations.close()
        for each in (self._handles, self.reads, self.actions, self.values.proxied):
            each.clear()
        self._access.forget_members(object)
        self.values.classes.numbers.clear()
        self.values.classes.by_number.clear()

    # Calls into the guest

    def call(self, function: GuestFunction, flags: int, /, *args: Any, **keywords: Any) -> Any:
        """Run one of the mod's functions. Return its result, or a `SuspendedCall`."""
        if self.budget.error is not None:
            return None
        if len(self._handles.by_number) >= self._sweep_at or (
            len(self.references.dropped) >= _SWEEP_AFTER and self.budget.call is None
        ):
            self.sweep()
        tables = Tables() if flags & EXPORTS else None
        if keywords or tables or not (message := self.values.quick_call(function, flags, args)):
            mark, encoder = wire.BETWEEN_MODS if tables else "", self.values.encoder_for(tables)
            named = f",{encoder.tagged('d', sum(keywords.items(), ()), 0)}" if keywords else ""
            message = f'{mark}["call",{function.number},{flags},{encoder.encode_all(args)}{named}]'
        outer, self._called = self._called, (function, args)
        try:
            reply = self._enter(message)
        finally:
            self._called = outer
        if not reply and self.budget.error is None:
            return None
        return self._result(reply, function.where, tables)

    def run(self, operation: str, *args: Any, where: str = "", tables: Tables | None = None) -> Any:
        """Do an operation that runs the mod's code, and return what `call` would."""
        if self.budget.error is not None:
            return None
        reply = self._enter(self.values.encoder.encode_all((operation, *args)))
        return self._result(reply, where, tables)

    def ask(self, expected: Any, operation: str, *args: Any) -> Any:
        """Do such an operation as the mod, and check its result. Return None if it is stopped."""
        with acting_as(self.owner):
            result = self.run(operation, *args)
        return None if result is None else _checked(expected, result)

    def hints(self, function: GuestFunction) -> dict[str, Any]:
        written = self.ask(dict[str, list[Any]], "hints", function) or {}
        try:
            return {name: self.declarations.annotation(each) for name, each in written.items()}
        except (ValueError, TypeError, LookupError) as error:
            raise ModError(
                f"its annotations are not valid: {error}.", where=function.where
            ) from None

    def work(self, operation: str, *args: Any, text: str = "") -> str:
        """Do the host's own work in the guest, even after a stop, and return its text.

        `text` follows the message, and may be as large as a save. Raise `ModError` if it fails.
        """
        budget, instance = self.budget, self._instance
        if instance is None or instance.is_broken:
            raise StoppedError(self._problem, mod=self.owner.id)
        message = self.values.encoder.encode_all((operation, *args)) + text
        outer = budget.work_deadline
        try:
            budget.work_deadline = thread_time() + budget.limits.lifecycle_seconds
            instance.limit_memory(_INTERPRETER_BYTES + _WORK_SHARE * budget.limits.memory_bytes)
            reply = self._enter(message)
        finally:
            budget.work_deadline = outer
            if outer is None:
                instance.limit_memory(self._memory_bytes)
        if instance.is_broken or not isinstance(budget.error, Exception | None):
            self._result(reply, "", None)
            raise StoppedError(self._problem, mod=self.owner.id)
        if reply.startswith(wire.FAILED):
            raise self._error(reply, "")
        budget.limits.check("save_bytes", len(reply), "its stored data is too large")
        return reply

    def try_work(self, expected: Any, operation: str, *args: Any, text: str = "") -> Any:
        """Do work that cannot fail unless the mod has meddled. If it does, stop the mod."""
        try:
            reply = self.work(operation, *args, text=text)
            return _checked(expected, self.values.decode(reply) if reply else None)
        except ModError as error:
            if not self.is_broken:
                self.budget.fail(ModError(f"stopped: {error.message}", where=error.where))
                self._result("", "", None)
            return None

    def sweep(self) -> None:
        """Release what either side has dropped."""
        handles, limits, budget = self._handles, self.budget.limits, self.budget
        count = len(handles.by_number)
        thoroughly = count >= limits.handles or handles.weight > limits.memory_bytes
        # While it runs, it may be writing a message that has one of these numbers again.
        dropped = self.references.take_dropped() if budget.call is None else []
        self._sweep_at = 1 << 62  # The work below must not start another.
        for _ in range(2):  # The second round tells it of what the first has freed.
            freed = self._parked - handles.by_number.keys()
            self._parked -= freed
            result = self.try_work(tuple[list[int], list[int]], "sweep", dropped, freed, thoroughly)
            released, parked = result or ((), ())
            self._parked.update(parked)
            for number in released:
                handles.release(number)
            for number in parked:
                if (handle := handles.by_number.get(number)) and handle.ref is not None:
                    handles.release(number)
            if self._parked <= handles.by_number.keys():
                break
            dropped = []
        count = len(handles.by_number)
        self._sweep_at = min(count + max(_SWEEP_AFTER, count // 2), limits.handles)
        if handles.weight > limits.memory_bytes:
            self.errors.note_out_of_memory()
        limits.check("handles", count + 1, "it holds too many game objects")

    def _enter(self, message: str) -> str:
        budget, instance, below = self.budget, self._instance, _running.instance
        if instance is None:
            raise ModError(self._problem)
        if below is not None and below is not instance and below.is_deep:
            raise RecursionError("a sandboxed mod was called from too deep inside another")
        outer, _running.instance = budget.call, instance
        budget.call = outer or UNCHECKED
        try:
            return instance.run(message)
        except TrapError as trap:
            self.errors.note_trap(str(trap))
            return ""
        finally:
            budget.call, _running.instance = outer, below

    def _result(self, reply: str, where: str, tables: Tables | None) -> Any:
        """Return the value, or raise the error, that a reply stands for."""
        error = self._error(reply, where) if reply.startswith(wire.FAILED) else None
        if self.budget.error is not None:
            return self._report_stop(error or ModError("", where=where))
        if error is not None:
            raise error
        if reply.startswith(wire.WAITING):
            number, handle, place = _checked(tuple[int, int, str], self.values.decode(reply, 1))
            pending = self._pending(handle)
            waiting = _Waiting(self, number, self.errors.locate(place) or where, tables, pending)
            return SuspendedCall(self.owner, waiting, pending.awaitable)
        result: Any = self.values.decode(reply, 0, tables) if reply else None
        if tables is None:
            return result
        try:
            result, changes = result
            tables.apply(changes)
        except (ValueError, TypeError, LookupError):
            raise ModError("its reply is malformed.", where=where) from None
        return result

    def resume(self, waiting: "_Waiting", value: Any, error: Exception | None) -> Any:
        """Go on with a call. The guest asks for the outcome of what it has waited for."""
        self._outcome = _Outcome(value, error, waiting.pending.tables)
        return self.run("resume", waiting.number, where=waiting.where, tables=waiting.tables)

    def _pending(self, handle: int) -> PendingResult:
        if isinstance(found := self._handles.usable(handle), PendingResult):
            return found
        if not inspect.isawaitable(found):
            raise ModError("this object cannot be awaited.")
        return PendingResult(found)

    def _error(self, reply: str, where: str) -> ModError:
        details = _checked(tuple[str, str, str, str, int], self.values.decode(reply, 1))
        return self.errors.from_guest(details, where)

    def _report_stop(self, place: ModError) -> None:
        error = self.budget.error
        if not isinstance(error, Exception):
            if self.budget.call is None and not self.is_broken:  # An exit is no fault.
                self.budget.error = None
            raise error  # type: ignore[misc]
        if isinstance(error, ModError) and not error.where:
            error.where, error.trace = place.where, place.trace
        if self.budget.call is None:  # Or else the outer call has yet to give its line.
            self.budget.stop(error)

    # The guest's requests

    def now(self) -> float:
        return self._clock.now if self._clock else 0.0

    def request(self, message: str) -> str:
        budget = self.budget
        try:
            if budget.is_due:
                budget.count()
            if budget.error is not None and budget.work_deadline is None:
                return wire.STOP
            tables = Tables() if message.startswith(wire.BETWEEN_MODS) else None
            operation, *args = self.values.decode(message, tables is not None, tables)
            if (serve := self.reads.get(operation)) is None:
                if budget.work_deadline is not None:
                    raise ModError(_READ_ONLY)
                serve = self.actions[operation]
            if type(result := serve(*args)) is _Outcome:
                return self._reply(result.value, result.tables)
            if tables is not None and isinstance(result, Future):
                result = PendingResult(result, tables)  # Its changes follow the await.
            return self._reply(result, tables)
        except BaseException as error:
            return self.encode_error(error)

    def call_method(self, method: int, args: list[int]) -> str:
        """Do the request "call" for a short cut."""
        budget = self.budget
        try:
            if budget.is_due:
                budget.count()
            if budget.error is not None or budget.work_deadline is not None:
                raise ModError(_READ_ONLY)
            name = self.values.classes.names[method & NAME_MASK]
            return self._reply(self._access.call(method >> FIELD_BITS, name, args), None)
        except BaseException as error:
            return self.encode_error(error)

    def _reply(self, result: Any, tables: Tables | None) -> str:
        handles, budget = self._handles, self.budget
        if budget.work_deadline is None:
            if len(handles.by_number) >= self._sweep_at or (
                handles.weight > budget.limits.memory_bytes
            ):
                self.sweep()
            if budget.error is not None:
                return wire.STOP
        if tables is None:
            return "" if result is None else self.values.encoder.encode(result)
        return self.values.encoder_for(tables).encode_all([result, tables.changes()])

    def read(self, field: int) -> float:
        """Return a field's number or, if the guest is to ask for the outcome, NaN."""
        try:
            if self.budget.error is not None and self.budget.work_deadline is None:
                return math.nan
            value = self._access.read(field)
            if (number := pack_number(value)) != number:
                self._outcome = _Outcome(value)
            elif self._called is not None and self._called[1]:
                self._access.note_read(field, *self._called)
            return number
        except BaseException as error:
            self._outcome = _Outcome(error=error)
            return math.nan

    def write(self, field: int, number: float) -> float:
        """Assign a number to a field. Return NaN if the guest is to ask for the outcome."""
        try:
            if self.budget.error is not None or self.budget.work_deadline is not None:
                raise ModError(_READ_ONLY)
            self._access.write(field, unpack_number(number))
            return 0.0
        except BaseException as error:
            self._outcome = _Outcome(error=error)
            return math.nan

    def _take_outcome(self) -> "_Outcome":
        outcome, self._outcome = self._outcome, _Outcome()
        if outcome.error is not None:
            raise outcome.error
        return outcome

    def encode_error(self, error: BaseException) -> str:
        if ends_the_game(error):
            self.budget.fail(error)
        if self.budget.error is not None and self.budget.work_deadline is None:
            return wire.STOP
        return wire.FAILED + self.values.encoder.encode_all(self.errors.for_guest(error))


class _Outcome(NamedTuple):
    """What the guest has waited for, or what a short cut could not carry."""

    value: Any = None
    error: BaseException | None = None
    tables: Tables | None = None


class _Waiting(NamedTuple):
    """The `GuestCoroutine` of a call, by its number in the guest."""

    vm: SandboxVM
    number: int
    where: str
    tables: Tables | None
    pending: PendingResult

    def resume(self, value: Any = None, error: Exception | None = None) -> Any:
        return self.vm.resume(self, value, error)

    def close(self) -> None:
        with contextlib.suppress(StoppedError), acting_as(self.vm.owner):
            self.vm.run("cancel", self.number, where=self.where)


@functools.cache
def _parameter(expected: Any) -> Parameter:
    return Parameter("return", expected)


def _checked(expected: Any, value: Any) -> Any:
    return _parameter(expected).check(value, "the sandbox")
