"""A sandboxed mod's functions and objects as the host holds them: by number."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable, Hashable, Mapping
from typing import Any, Final, NamedTuple, Protocol, Self

from modhost.bridge.arguments import argument_viewer
from modhost.bridge.references import HeapReference, HeapReferences
from modhost.bridge.suspended import SuspendedCall
from modhost.core.dispatch.callbacks import Callback, taking_keywords
from modhost.core.errors import ModError
from modhost.core.exposure.expose import expose
from modhost.core.exposure.foreign import ForeignFunction, ForeignObject, Returns
from modhost.core.ownership.owner import Owner
from modhost.core.scheduling.eager import need_task as __modhost_need_task__
from modhost.events.subsystem import custom_event, listener, scheduled
from modhost.exports.calls import share
from modhost.hooks.specs import hookimpl
from modhost.sandbox.wire import RETURNS, SHOWN, WAITS
from modhost.services.service import TableService

EXPORTS: Final = 8
"""A flag of a call, which the guest is told by the message's mark."""
_NUMBERS: Final = frozenset({int, float})
_RESULT_FLAGS: Final[dict[Returns, int]] = {"all": EXPORTS, "shown": SHOWN}
_DECORATORS: Final[dict[str, Any]] = {
    "hookimpl": hookimpl,
    "listener": listener,
    "custom_event": custom_event,
    "scheduled": scheduled,
}


class GuestCaller(Protocol):
    """The part of `SandboxVM` through which a reference calls into the guest."""

    @property
    def owner(self) -> Owner: ...

    def call(self, function: GuestFunction, flags: int, /, *args: Any, **keywords: Any) -> Any: ...

    def ask(self, expected: Any, operation: str, *args: Any) -> Any: ...

    def locate(self, place: str) -> str: ...

    def hints(self, function: GuestFunction) -> dict[str, Any]: ...


class GuestCode(NamedTuple):
    """What `code_of` gives for a sandboxed function: the number of its code in one guest."""

    guest: int
    number: int


class Reads:
    """The stored numbers that a function has read of one argument."""

    def __init__(self, can_be_disposed: bool) -> None:
        self.attributes: Final[dict[str, str]] = {}
        """By the names under which they are exposed."""
        self._can_be_disposed: Final = can_be_disposed

    def of(self, target: Any) -> dict[str, float]:
        numbers: dict[str, Any] = {}
        if not (self._can_be_disposed and target.disposed):
            for name, attribute in self.attributes.items():
                if type(value := getattr(target, attribute, None)) in _NUMBERS:
                    numbers[name] = value
        return numbers


class GuestReference(HeapReference[GuestCaller]):
    """A value that stays in the sandbox."""


async def _awaiting(function: GuestFunction, flags: int, /, *args: Any, **keywords: Any) -> Any:
    """Run an `async def`, which begins when this does, as it would with full rights."""
    result = function.vm.call(function, flags, *args, **keywords)
    if type(result) is not SuspendedCall:
        return result
    try:
        await __modhost_need_task__()
    except BaseException:
        result.close()
        raise
    return await result


_CODE_BY_KIND: Final = {
    "plain": (lambda: None).__code__,
    "async": _awaiting.__code__,
    "generator": (lambda: (yield)).__code__,
}


class GuestFunction(GuestReference, ForeignFunction):
    """A sandboxed function. It has what `inspect` needs to take it for a Python function."""

    is_positional = False
    __defaults__ = __kwdefaults__ = None

    def __init__(self, references: GuestReferences, number: int, heading: Any) -> None:
        super().__init__(references, number)
        code, name, place, kind, parameters, marks = heading
        self.owner, self.where = self.vm.owner, self.vm.locate(place)
        self.__name__ = self.__qualname__ = str.__str__(name)[:200]
        self.__code__ = _CODE_BY_KIND[kind]
        self.__signature__, self.parameters = _signature(parameters)
        self.reads: Final[dict[tuple[int, type], Reads]] = {}
        """What it has read of each argument, by its place and class."""
        self._code = GuestCode(id(self.vm), int(code))
        for decorator, args, keywords in marks:
            _DECORATORS[decorator](*args, **keywords)(self)

    def __repr__(self) -> str:
        return f"<function {self.__name__} at {self.where or 'the sandbox'}>"

    def __get__(self, instance: object, owner: type | None = None) -> Self:
        """Stay as it is. Having this method makes it a routine."""
        return self

    @functools.cached_property
    def __annotations__(self) -> dict[str, Any]:  # type: ignore[override]
        return self.vm.hints(self)

    def entry(
        self, *, waits: bool, returns: Returns, given: int | None = None
    ) -> Callable[..., Any]:
        flags = WAITS * waits | RETURNS * bool(returns) | _RESULT_FLAGS.get(returns, 0)
        is_async = self.__code__ is _awaiting.__code__
        entry = functools.partial(_awaiting if is_async else self.vm.call, self, flags)
        vars(entry)["__signature__"] = self.__signature__
        return entry

    def sharing(self, name: str, annotation: Callable[[], Any]) -> Callable[[Any], Any]:
        return argument_viewer(name, annotation)

    def code(self) -> Hashable:
        return self._code

    def changes_only(self) -> GuestFunction:
        return self.vm.ask(GuestFunction, "changes_only", self) or self

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        waits = self.__code__ is _awaiting.__code__
        callback = Callback(
            self, "a callback", waits=waits, owner=self.owner, adapt=taking_keywords
        )
        result: Awaitable[Any] = callback.call_or_start(args, keywords)
        return result


class GuestObject(GuestReference, ForeignObject):
    """An object that stays in the guest, and whose methods the host can call."""

    __noun__ = "object of a sandboxed mod"

    def operator(self) -> Callable[..., Any]:
        return self.vm.ask(GuestFunction, "operator", self.is_data) or (lambda *_: None)

    def contents(self) -> Any:
        return self.vm.ask(object, "contents", self)

    def methods(self) -> dict[str, ForeignFunction]:
        return self.vm.ask(dict[str, GuestFunction], "methods", self) or {}

    def __str__(self) -> str:
        return self.vm.ask(str, "text", self) or ""


class GuestService(TableService):
    """The host's half of a `Service` that a sandboxed mod has made. Its attributes stay there."""

    _instance: GuestObject

    def __init__(self, instance: GuestObject) -> None:
        vars(self)["_instance"] = instance

    @functools.cached_property
    def functions(self) -> dict[str, ForeignFunction]:  # type: ignore[override]
        found = self._instance.methods().items()
        return {name: function for name, function in found if not name.startswith("_")}

    def __getitem__(self, name: str) -> Any:
        if name not in self.functions and not name.startswith("_"):
            attributes = share(self._instance, self._instance.vm.owner)
            if (value := Mapping.get(attributes, name)) is not None or name in list(attributes):
                return value
        return super().__getitem__(name)

    @expose
    def __setitem__(self, name: str, value: Any) -> None:
        share(self._instance, self._instance.vm.owner)[name] = value

    __setattr__ = __setitem__

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name) if name.startswith("_") else self[name]
        except ModError as error:
            raise AttributeError(error.message) from None


class GuestReferences(HeapReferences[GuestCaller]):
    """The functions and objects of one sandboxed mod."""

    def function(self, payload: Any) -> Any:
        number, *heading = payload
        if (function := self._live.get(number)) is None:
            function = self._live[number] = GuestFunction(self, int.__index__(number), heading)
        return function

    def object(self, number: int, *, is_data: bool = False) -> Any:
        if (found := self._live.get(number)) is None:
            found = self._live[number] = GuestObject(self, int.__index__(number))
            found.is_data = is_data
        return found

    def __len__(self) -> int:
        return len(self._live)

    def number_of(self, value: Any) -> int | None:
        """Return the number of a value that is this guest's own."""
        value = value._instance if type(value) is GuestService else value
        return value.number if isinstance(value, GuestReference) and value.vm is self.vm else None


@functools.lru_cache(maxsize=1024)
def _signature(text: str) -> tuple[inspect.Signature, tuple[str, ...]]:
    """Return the signature and the names for words such as "x,1,0": a name, a kind, a default."""
    parameters = []
    for name, kind, has_default in (each.split(",") for each in text[:10_000].split()):
        default = None if int(has_default) else inspect.Parameter.empty
        parameters.append(inspect.Parameter(name, int(kind), default=default))  # type: ignore[arg-type]
    return inspect.Signature(parameters), tuple(each.name for each in parameters)
