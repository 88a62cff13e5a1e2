"""Hooks on functions that have no object: a module's, a static method and a class method."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, Final

from modhost.core.exposure.introspection import signature_of
from modhost.hooks.hook_set import FUNCTION_SPECS, hook_set_of
from modhost.hooks.interception import intercept, own_code
from modhost.hooks.method_specs import MethodSpecs
from modhost.hooks.wrappers import generate

_WRAPPER: Final = """\
{async_}def wrapper{signature}:
    _relay = {holder}.__hook_set__.shared
    if (_arguments := _relay.before_{name}({names})) is None:
        return None
    [{names}] = _arguments
    _result = {await_}_method({call})
    return _relay.after_{name}(_result, {names})
"""


def hook_function(
    cls: type, name: str, function: FunctionType, *, takes_class: bool, old_names: tuple[str, ...]
) -> Callable[[], None]:
    """Give `cls` a function's hooks, and return what undoes that.

    The function is left as it is while it has no hook, and so costs nothing then.
    """
    own = vars(cls).get(FUNCTION_SPECS, {})
    if name in own:
        return lambda: None
    original, remove = own_code(function), None

    def layer(below: Callable[..., Any]) -> Callable[..., Any]:
        first = next(iter(signature_of(original).parameters), "")
        holder = first if takes_class else "_cls"
        fire = generate(_WRAPPER, original, specs, {"holder": holder}, _method=below, _cls=cls)
        if not hasattr(original, "__wrapped__"):
            return fire

        # A decorator may take other arguments than the function that it says it is.
        def call(*args: Any, **keywords: Any) -> Any:
            try:
                signature_of(original).bind(*args, **keywords)
            except TypeError:
                return below(*args, **keywords)
            return fire(*args, **keywords)

        return call

    def on_use(count: int) -> None:
        nonlocal remove
        if count and remove is None:
            remove = intercept(function, layer)
        elif remove is not None and not count:
            remove()
            remove = None

    specs = MethodSpecs(cls, name, original, skip=takes_class, on_use=on_use, old_names=old_names)
    type.__setattr__(cls, FUNCTION_SPECS, {**own, name: specs})
    hook_set_of(cls)

    def undo() -> None:
        on_use(0)
        del vars(cls)[FUNCTION_SPECS][name]

    return undo
