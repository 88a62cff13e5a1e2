"""Generates the dispatch loop, once for each signature.

A call with named arguments is inlined by the interpreter and one with `*args` is not, which is
a fifth of the cost of a dispatch. Only Python parameter names are ever put into the source.
"""

import functools
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, Final

from modhost.core.dispatch.recursion_guard import admit
from modhost.core.ownership.running import this_thread

_LOOP: Final = """\
def loop(_list, /, {parameters}):
    _callbacks = _list.cached
    if _callbacks is None:
        _callbacks = _list.sort()
    _running = _this_thread.running
    _caller = _running.caller
    _depth = _running.depth
    if not _depth:
        _running.dispatches += 1
    if _depth >= _running.guard_depth:
        _callbacks = _admit(_running, _callbacks)
    {before}
    _running.depth = _depth + 1
    try:
        for _callback in _callbacks:
            _running.caller = _callback
            _fn = _callback.fn
            try:
                {call}
            except BaseException as _error:
                {on_error}
    finally:
        _running.outer_caller = _caller
        _running.depth = _depth
    return {result}
"""

ISOLATE: Final = "_callback.failed(_error)"
CALL_ALL: Final = "_fn({arguments})"


def make_loop(
    name: str,
    parameters: str,
    call: str = CALL_ALL,
    *,
    before: str = "",
    result: str = "None",
    on_error: str = ISOLATE,
    names: Mapping[str, object] | None = None,
) -> Callable[..., Any]:
    """Return a method for a `CallbackList` that runs the statement `call` for each callback."""
    call = call.format(arguments=parameters)
    source = _LOOP.format(
        parameters=parameters, call=call, before=before, result=result, on_error=on_error
    )
    return define(name, source, _this_thread=this_thread, _admit=admit, **(names or {}))


def define(name: str, source: str, **names: object) -> Callable[..., Any]:
    """Return the one function that `source` defines, which can use `names`."""
    function = _factory(source, name, tuple(names))(*names.values())
    function.__name__ = function.__qualname__ = name
    return function


@functools.lru_cache(maxsize=256)
def _factory(source: str, name: str, names: tuple[str, ...]) -> Callable[..., Callable[..., Any]]:
    """Return a function that makes closures.

    With globals instead, functions that share their code would defeat the interpreter's caches.
    """
    defined = source.partition("(")[0].split()[-1]
    text = f"def factory({', '.join(names)}):\n{textwrap.indent(source, ' ')}\n return {defined}"
    scope: dict[str, Any] = {"__name__": __name__}
    exec(compile(text, f"<modhost {name}>", "exec"), scope)
    factory: Callable[..., Callable[..., Any]] = scope["factory"]
    return factory
