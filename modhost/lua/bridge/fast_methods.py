"""The fast path from Lua into an exposed method, generated for each number of arguments.

It applies when every argument is a scalar of exactly the annotated type. Everything else goes
through `PythonCalls.invoke`, which also produces the error messages.
"""

from collections.abc import Callable
from typing import Any, Final

from modhost.core.dispatch.codegen import define
from modhost.lua.bridge.marshalling import Marshaller
from modhost.lua.bridge.members import Method

_FAST_METHOD: Final = """\
def fast_method(number, {arguments}):
    handle = find(number)
    target = handle and (handle.held if handle.ref is None else handle.ref())
    if not (type(target) is cls and budget.error is None{checks}):
        return otherwise(number, {arguments})
    try:
        result = getattr(target, member)({converted})
        if budget.error is None and not budget.is_due and (
            result is None or type(result) is int and -0x3FFFFFFF <= result <= 0x3FFFFFFF
        ):
            return result
        return marshaller.finish_call(member, result)
    except BaseException as error:
        return marshaller.encode_error(error)
"""


def make_fast_method(
    marshaller: Marshaller, method: Method, count: int, otherwise: Callable[..., Any]
) -> Callable[..., Any]:
    """Return a faster equivalent of `otherwise`, for a handle and `count` scalars."""
    parameters = method.signature.filled_by(count)
    if parameters is None:
        return otherwise
    checks = [" and not target.disposed"] if hasattr(method.cls, "disposed") else []
    converted, accepted = [], {}
    for n, parameter in enumerate(parameters):
        # A nil may stand for a default, so it takes the slow path.
        numeric = parameter.exact - {str, type(None)}
        is_text = str in parameter.exact and not numeric
        accepted[f"types{n}"] = {bytes} if is_text else numeric
        checks.append(f" and type(a{n}) in types{n}")
        converted.append(f"marshaller.text(a{n}, strict=True)" if is_text else f"a{n}")
    source = _FAST_METHOD.format(
        arguments=", ".join(f"a{n}" for n in range(count)),
        checks="".join(checks),
        converted=", ".join(converted),
    )
    return define(
        "fast_method",
        source,
        **accepted,
        marshaller=marshaller,
        budget=marshaller.budget,
        find=marshaller.handles.by_number.get,
        cls=method.cls,
        member=method.name,
        otherwise=otherwise,
    )
