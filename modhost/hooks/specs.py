"""Hook specs: the single source for validation, dispatch, the Lua bridge and the reference."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import pluggy

from modhost.core.dispatch.codegen import define
from modhost.core.introspection import hints_of, signature_of
from modhost.core.values.signatures import Parameter

PROJECT: Final = "modhost"

hookspec: Final = pluggy.HookspecMarker(PROJECT)
"""pluggy's decorator that declares a hook in a spec class."""
hookimpl: Final = pluggy.HookimplMarker(PROJECT)
"""pluggy's decorator for a hook's options, such as `tryfirst`. A hook needs no decorator."""

_HOOK_NAME: Final = re.compile(r"on_|[oO]n[A-Z]")
_CHECKED: Final = """\
def checked({parameters}):
    _result = _hook({parameters})
    return _result if _result is None or type(_result) in _exact else _check(_result)
"""


@dataclass(frozen=True, eq=False)
class Spec:
    """One hook that a game declared."""

    name: str
    parameters: tuple[str, ...]
    waits: bool
    first_result: bool
    function: Callable[..., Any]

    def with_checked_result(self, hook: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a mod's hook, so that a result which the annotation does not allow is its error."""
        parameters = ", ".join(self.parameters)
        source = _CHECKED.format(parameters=parameters)
        return define(self.name, source, _hook=hook, _exact=self._result.exact, _check=self._check)

    def _check(self, result: object) -> Any:
        return self._result.check(result, self.name)

    @cached_property
    def _result(self) -> Parameter:
        return Parameter("return", hints_of(self.function).get("return", Any))

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


class SpecManager(pluggy.PluginManager):
    """The plugin manager of one spec class. A hook needs no marker, so misspellings are found."""

    def __init__(self, spec_class: type) -> None:
        super().__init__(PROJECT)
        self.spec_class: Final = spec_class
        self.add_hookspecs(spec_class)
        self.specs: Final = {
            name: _spec(caller.spec) for name, caller in vars(self.hook).items() if caller.spec
        }

    def is_hook_name(self, name: str) -> bool:
        return name in self.specs or _HOOK_NAME.match(name) is not None

    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        # Static lookup first: a hook's properties must not run just because it is added.
        found = None if name.startswith("__") else inspect.getattr_static(plugin, name, None)
        if not (callable(found) or isinstance(found, classmethod)):
            return None
        if (options := super().parse_hookimpl_opts(plugin, name)) is not None:
            return options.copy()
        return {} if self.is_hook_name(name) and not inspect.isclass(found) else None  # type: ignore[return-value]


def _spec(declared: Any) -> Spec:
    function = declared.function
    parameters = list(signature_of(function).parameters.values())[1:]
    waits, first_result = inspect.iscoroutinefunction(function), declared.opts["firstresult"]
    problem = None
    if declared.opts["historic"]:
        problem = "cannot be historic. Use a LiveCollection for what mods that load later must see."
    elif waits and first_result:
        problem = "cannot be both async and firstresult, since async hooks run concurrently."
    elif not parameters or any(p.kind is not p.POSITIONAL_OR_KEYWORD for p in parameters):
        problem = "must take self, then the object that fires it, then plain parameters."
    if problem:
        raise TypeError(f"the hook spec {function.__qualname__} {problem}")
    return Spec(declared.name, tuple(p.name for p in parameters), waits, first_result, function)
