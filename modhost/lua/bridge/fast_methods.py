"""The way from Lua into an exposed method, made once for each method and count of arguments.

It is short when every argument is a scalar of just the type that the annotation names. All else
goes by `Bridge.invoke`, which also words the errors.
"""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any, Final

from modhost.core.dispatch.codegen import define
from modhost.lua.bridge.members import Method
from modhost.lua.budget import NOTICEABLE

if TYPE_CHECKING:
    from modhost.lua.runtime import Runtime

_SHORTCUT: Final = """\
def shortcut(number, {arguments}):
    handle = find(number)
    target = handle and (handle.held if handle.ref is None else handle.ref())
    if not (type(target) is cls and budget.error is None{checks}):
        return otherwise(number, {arguments})
    aside = budget.aside
    began = now()
    try:
        result = getattr(target, member)({converted})
        if budget.error is None and (result is None or {is_small_integer}):
            return result
        return runtime.bridge.deliver(member, result)
    except BaseException as error:
        return runtime.bridge.refusal(error)
    finally:
        if now() - began > NOTICEABLE:
            budget.end_host_call(began, aside)
"""


def make_shortcut(
    runtime: Runtime, method: Method, count: int, otherwise: Callable[..., Any]
) -> Callable[..., Any]:
    """A function of a handle and `count` scalars, which gives what `otherwise` would."""
    parameters = method.signature.filled_by(count)
    if parameters is None:
        return otherwise
    checks = [" and not target.disposed"] if hasattr(method.cls, "disposed") else []
    converted, accepted = [], {}
    for n, parameter in enumerate(parameters):
        # A nil may stand for a default, so it takes the long way.
        numeric = parameter.exact - {str, type(None)}
        is_text = str in parameter.exact and not numeric
        accepted[f"types{n}"] = {bytes} if is_text else numeric
        checks.append(f" and type(a{n}) in types{n}")
        converted.append(f"runtime.text(a{n})" if is_text else f"a{n}")
    source = _SHORTCUT.format(
        arguments=", ".join(f"a{n}" for n in range(count)),
        checks="".join(checks),
        converted=", ".join(converted),
        is_small_integer="type(result) is int and -0x3FFFFFFF <= result <= 0x3FFFFFFF",
    )
    return define(
        "shortcut",
        source,
        **accepted,
        NOTICEABLE=NOTICEABLE,
        now=perf_counter,
        runtime=runtime,
        budget=runtime.budget,
        find=runtime.handles.by_number.get,
        cls=method.cls,
        member=method.name,
        otherwise=otherwise,
    )
