"""The fast path from Lua into an exposed method or field, generated for each number of arguments.

It applies when every argument is a scalar of exactly the annotated type. Everything else goes
through `PythonCalls.invoke`, which also produces the error messages.
"""

import keyword
from collections.abc import Callable
from typing import Any, Final

from modhost.bridge.field_views import as_read
from modhost.bridge.members import Getter, Method, Setter
from modhost.core.dispatch.codegen import define
from modhost.lua.bridge.marshalling import Marshaller

_FAST_METHOD: Final = """\
def fast_method(number, {arguments}):
    handle = find(number)
    target = handle and (handle.held if handle.ref is None else handle.ref())
    if not (type(target) is cls and budget.error is None{checks}):
        return otherwise(number, {arguments})
    try:
        {action}
        if budget.error is None and not budget.is_due and (
            result is None
            or type(result) is float
            or type(result) is int and -0x3FFFFFFF <= result <= 0x3FFFFFFF
        ):
            return result
        return marshaller.finish_call(member, {result})
    except BaseException as error:
        return marshaller.encode_error(error)
"""


def make_fast_method(
    marshaller: Marshaller,
    action: Method | Getter | Setter,
    count: int,
    otherwise: Callable[..., Any],
) -> Callable[..., Any]:
    """Return a faster equivalent of `otherwise`, for a handle and `count` scalars."""
    checks = [" and not target.disposed"] if hasattr(action.cls, "disposed") else []
    names: dict[str, Any] = {
        "member": action.name if isinstance(action, Method) else action.slot.name
    }
    name, result = names["member"], "result"
    # Python caches an attribute that is written out, and looks up one that is given as text.
    is_name = name.isidentifier() and name.isascii() and not keyword.iskeyword(name)
    attribute = f"target.{name}" if is_name else "getattr(target, member)"
    if isinstance(action, Getter):
        statement, result = f"result = {attribute}", "as_read(slot, target, result)"
        names |= {"as_read": as_read, "slot": action.slot}
    elif isinstance(action, Setter):
        statement = f"{attribute} = a0" if is_name else "setattr(target, member, a0)"
        statement += "; result = None"
        names["types"] = action.slot.plain_types
        checks.append(" and type(a0) in types and a0 == a0")
    elif (parameters := action.signature.filled_by(count)) is not None:
        converted = []
        for n, parameter in enumerate(parameters):
            # A nil may stand for a default, so it takes the slow path.
            numeric = parameter.exact - {str, type(None)}
            is_text = str in parameter.exact and not numeric
            names[f"types{n}"] = {bytes} if is_text else numeric
            checks.append(f" and type(a{n}) in types{n}")
            checks += [f" and a{n} == a{n}"] * (float in numeric)  # NaN is refused.
            converted.append(f"marshaller.text(a{n}, strict=True)" if is_text else f"a{n}")
        statement = f"result = {attribute}({', '.join(converted)})"
    else:
        return otherwise
    arguments = ", ".join(f"a{n}" for n in range(count))
    return define(
        "fast_method",
        _FAST_METHOD.format(
            arguments=arguments, checks="".join(checks), action=statement, result=result
        ),
        **names,
        marshaller=marshaller,
        budget=marshaller.budget,
        find=marshaller.handles.by_number.get,
        cls=action.cls,
        otherwise=otherwise,
    )
