"""Running other code in place of a Python function, for every holder of that function.

Assigning to its module or class would miss whoever has imported it by name. So the function
itself is given other code, and gets its own back when the last layer is removed.
"""

import functools
import inspect
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from types import FunctionType
from typing import Any, Final, TypeAlias

from modhost.core.errors import ModError
from modhost.core.ownership.hosts import HostScope, current_host, lock

Layer: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]
"""Given the function below it, returns the one to call instead."""

_PLACEHOLDER: Final = "the interception"
_FORWARDER: Final = """\
def scope({closure}):
    {async_}def forward(*_arguments, **_keywords):
        if False: [{closure}]
        _interception = {placeholder!r}
        return {await_}_interception.call(*_arguments, **_keywords)
    return forward
"""

_active: Final[dict[FunctionType, "_Interception"]] = {}


class _Interception:
    """One function's own code, and the layers over it."""

    def __init__(self, function: FunctionType) -> None:
        self.original: Final = _copy(function)
        self.call: Callable[..., Any] = self.original
        self.layers: Final[list[Layer]] = []
        self._function = function
        self._was_wrapper = "__wrapped__" in vars(function)

    def update(self) -> None:
        function, self.call = self._function, self.original
        for layer in self.layers:
            self.call = layer(self.call)
        if not self.layers:
            function.__code__ = self.original.__code__
            if not self._was_wrapper:
                del function.__wrapped__  # type: ignore[attr-defined]
            del _active[function]
        elif function.__code__ is self.original.__code__:
            vars(function).setdefault("__wrapped__", self.original)  # For its signature.
            function.__code__ = self._forwarder()

    def _forwarder(self) -> Any:
        code, waits = self.original.__code__, inspect.iscoroutinefunction(self.original)
        # Code can only replace code that has as many free variables.
        closure = ", ".join(f"_{n}" for n in range(len(code.co_freevars)))
        source = _FORWARDER.format(
            closure=closure,
            placeholder=_PLACEHOLDER,
            async_="async " * waits,
            await_="await " * waits,
        )
        names: dict[str, Any] = {}
        exec(compile(source, f"<modhost {code.co_name}>", "exec"), names)
        made = names["scope"](*code.co_freevars).__code__
        constants = tuple(self if each == _PLACEHOLDER else each for each in made.co_consts)
        return made.replace(co_consts=constants, co_name=code.co_name, co_qualname=code.co_qualname)


def intercept(function: FunctionType, layer: Layer) -> Callable[[], None]:
    """Add a layer over a function, and return what removes it."""
    with lock:
        found = _active[function] = _active.get(function) or _Interception(function)
        found.layers.append(layer)
        found.update()

    def remove() -> None:
        with lock:
            found.layers.remove(layer)
            found.update()

    return remove


def own_code(function: FunctionType) -> FunctionType:
    """Return a copy of a function that no layer is ever over."""
    return _copy(_active[function].original if function in _active else function)


def replacing(replacement: Callable[..., Any], host: HostScope) -> Layer:
    """Return a layer that calls `replacement` for one host, unless that is itself the caller."""

    def layer(below: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **keywords: Any) -> Any:
            if is_running or is_awaited.get() or current_host() is not host:
                return below(*args, **keywords)
            is_running.append(True)
            try:
                result = replacement(*args, **keywords)
            finally:
                is_running.clear()
            return finish(result) if inspect.iscoroutinefunction(replacement) else result

        return call

    async def finish(coroutine: Awaitable[Any]) -> Any:
        token = is_awaited.set(True)
        try:
            return await coroutine
        finally:
            is_awaited.reset(token)

    # A plain call may run the host's own tasks, so its mark is not one task's.
    is_running: list[bool] = []
    is_awaited = ContextVar("modhost_intercepted", default=False)
    return layer


def python_function(found: object, shown: str, verb: str) -> FunctionType:
    """Return a function whose code can be replaced, or raise `ModError` with the cure."""
    function = getattr(found, "__func__", found)
    if type(function) is not FunctionType:
        what = "a class" if isinstance(found, type) else "not a function that is written in Python"
        raise ModError(
            f"{shown} cannot be {verb}, since it is {what}. "
            "Call it from a Python function of the game's, and name that one instead."
        )
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise ModError(
            f"{shown} cannot be {verb}, since it has a 'yield', and so runs after its call has "
            "returned. Name a function that it calls instead."
        )
    return function


def _copy(function: FunctionType) -> FunctionType:
    parts = function.__code__, function.__globals__, function.__name__, function.__defaults__
    copy = FunctionType(*parts, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    functools.update_wrapper(copy, function)
    copy.__dict__ = dict(vars(function))  # It wraps only what the function itself does.
    return copy
