"""Hook specs: the single source for validation, dispatch, the Lua bridge and the reference."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Final, TypeVar, overload

import pluggy

from modhost.core.dispatch.codegen import define
from modhost.core.exposure.foreign import ForeignFunction
from modhost.core.exposure.introspection import hints_of, signature_of
from modhost.core.exposure.old_names import RENAMED_FROM, OldNames, checked_old_names
from modhost.core.ownership.hosts import lock
from modhost.core.values.signatures import Parameter

F = TypeVar("F", bound=Callable[..., object])

PROJECT: Final = "modhost"
SPEC_MARK: Final = "__modhost_spec__"
"""The attribute of a spec's function that makes its `Spec`, if that is not an ordinary one."""

_HOOK_NAME: Final = re.compile(r"on_|[oO]n[A-Z]")
_METHOD_HOOK_NAME: Final = re.compile(r"(before|after)(_|[A-Z])")
_CHECKED: Final = """\
def checked({parameters}):
    _result = _hook({parameters})
    if _result is None or type(_result) in _exact and _result == _result:
        return _result
    return _check(_result, {parameters})
"""
_marker: Final = pluggy.HookspecMarker(PROJECT)

hookimpl: Final = pluggy.HookimplMarker(PROJECT)
"""pluggy's decorator for a hook's options, such as `tryfirst`. A hook needs no decorator."""


@overload
def hookspec(function: F, /) -> F: ...
@overload
def hookspec(
    *, fold: str | None = None, renamed_from: OldNames = (), **options: Any
) -> Callable[[F], F]: ...
def hookspec(
    function: Any = None, /, *, fold: str | None = None, renamed_from: OldNames = (), **options: Any
) -> Any:
    """Declare a hook in a spec class. It takes pluggy's options, such as `firstresult`.

    With `fold`, a hook's result becomes that argument of the next, and firing returns the last.
    `renamed_from` is an earlier name of the hook, or several, which go on working.
    """

    def declare(function: F) -> F:
        if fold is not None:
            setattr(function, SPEC_MARK, functools.partial(FoldSpec, folded=fold))
        setattr(function, RENAMED_FROM, checked_old_names(renamed_from))
        return _marker(function, **options)

    return declare if function is None else declare(function)


@dataclass(frozen=True, eq=False)
class Spec:
    """One hook that a game declared. Its hooks all run, or until the first has a result."""

    name: str
    parameters: tuple[str, ...]
    waits: bool
    first_result: bool
    function: Callable[..., Any]
    uses: list[int] = field(default_factory=lambda: [0], kw_only=True)
    """Holds the number of its hooks, so that a hookable method with none can skip dispatch."""
    on_use: Callable[[int], None] | None = field(default=None, kw_only=True)
    """Called with that number when it changes. Only a spec with no object to fire it has one."""

    @property
    def arguments(self) -> tuple[str, ...]:
        """Its parameters after the object that fires it."""
        return self.parameters if self.on_use else self.parameters[1:]

    def count_use(self, change: int) -> None:
        with lock:
            self.uses[0] += change
            if self.on_use is not None:
                self.on_use(self.uses[0])

    @property
    def returns(self) -> bool:
        """Whether a hook's result is read."""
        return self.first_result

    @property
    def editable(self) -> tuple[str, ...]:
        """The arguments that a hook of any language may change in place."""
        return ()

    @property
    def statements(self) -> tuple[str, str]:
        """The dispatch loop's statement for each hook, and the result if the loop ends."""
        if self.first_result:
            return "if (_result := _fn({arguments})) is not None: return _result", "None"
        return "_fn({arguments})", "None"

    def with_checked_result(self, hook: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a hook, so that a result which the annotation does not allow is its error."""
        source = _CHECKED.format(parameters=", ".join(self.parameters))
        return define(self.name, source, _hook=hook, _exact=self._exact, _check=self._check)

    @property
    def _exact(self) -> frozenset[type]:
        return self._result.exact

    def _check(self, result: Any, *arguments: Any) -> Any:
        return self._result.check(result, self.name)

    @cached_property
    def _result(self) -> Parameter:
        return Parameter("return", hints_of(self.function).get("return", Any))

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


@dataclass(frozen=True, eq=False)
class FoldSpec(Spec):
    """A spec whose hooks pass one argument on from each to the next."""

    folded: str

    def __post_init__(self) -> None:
        problem = None
        if self.waits or self.first_result:
            problem = "cannot fold, since it is async or firstresult."
        elif self.folded not in self.arguments:
            problem = f"has no parameter '{self.folded}' to fold."
        if problem:
            raise TypeError(f"the hook spec {self.function.__qualname__} {problem}")

    @property
    def returns(self) -> bool:
        return True

    @property
    def editable(self) -> tuple[str, ...]:
        return (self.folded,)

    @property
    def statements(self) -> tuple[str, str]:
        each = f"if (_result := _fn({{arguments}})) is not None: {self.folded} = _result"
        return each, self.folded

    @property
    def _exact(self) -> frozenset[type]:
        return frozenset() if self._result.is_untyped else self._result.exact

    def _check(self, result: Any, *arguments: Any) -> Any:
        old = arguments[self.parameters.index(self.folded)]
        return self._result.check_in_place_of(old, result, self.name)

    @cached_property
    def _result(self) -> Parameter:
        hints = hints_of(self.function)
        return Parameter.of("return", hints, self.folded if self.folded in hints else "return")


class SpecManager(pluggy.PluginManager):
    """The plugin manager of one spec class. A hook needs no marker, so misspellings are found."""

    def __init__(self, spec_class: type) -> None:
        super().__init__(PROJECT)
        self.spec_class: Final = spec_class
        self.add_hookspecs(spec_class)
        self.specs: Final = {
            name: _spec(caller.spec) for name, caller in vars(self.hook).items() if caller.spec
        }
        self.renamed: Final = {
            old: name
            for name, spec in self.specs.items()
            for old in getattr(spec.function, RENAMED_FROM, ())
            if old not in self.specs
        }
        """The new name for each old name of a hook."""
        self._has_method_hooks = any(hasattr(each, "method") for each in self.specs.values())

    def is_hook_name(self, name: str) -> bool:
        is_near = _HOOK_NAME.match(name) or (
            self._has_method_hooks and _METHOD_HOOK_NAME.match(name)
        )
        return name in self.specs or name in self.renamed or bool(is_near)

    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        # Static lookup first: a hook's properties must not run just because it is added.
        found = None if name.startswith("__") else inspect.getattr_static(plugin, name, None)
        if not (callable(found) or isinstance(found, classmethod)):
            return None
        options = super().parse_hookimpl_opts(plugin, name)
        if isinstance(found, ForeignFunction):  # pluggy reads the marks of Python's functions only.
            options = getattr(found, f"{PROJECT}_impl", None)
        if options is not None:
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
    elif not (parameters or hasattr(function, SPEC_MARK)) or any(
        p.kind is not p.POSITIONAL_OR_KEYWORD for p in parameters
    ):
        problem = "must take self, then the object that fires it, then plain parameters."
    if problem:
        raise TypeError(f"the hook spec {function.__qualname__} {problem}")
    make: Callable[..., Spec] = getattr(function, SPEC_MARK, Spec)
    return make(declared.name, tuple(p.name for p in parameters), waits, first_result, function)
