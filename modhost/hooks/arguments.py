"""Passing arguments to a hook: by name, as in pluggy, or to a foreign one by position."""

import functools
import inspect
import itertools
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any, Final, TypeAlias

import pluggy

from modhost.core.dispatch.codegen import define
from modhost.core.errors import HookError
from modhost.core.exposure.foreign import ForeignFunction
from modhost.core.exposure.introspection import hints_of, signature_of
from modhost.core.values.data import SCALARS
from modhost.hooks.specs import Spec, SpecManager

Function: TypeAlias = Callable[..., Any]
Adapter: TypeAlias = Callable[[Function], Function]

_PLAIN: Final = frozenset({*SCALARS, str})


def adapter_for(spec: Spec, function: Function, manager: SpecManager) -> Adapter | None:
    """Return a wrapper that lets `function` take the spec's arguments, or None if it needs none."""
    if not isinstance(function, ForeignFunction):
        return _by_name(spec, function, manager)
    share = _sharing(spec, function) if spec.editable else None
    if function.is_positional:
        _check_positions(spec, function.parameters)
        return share
    by_name = _by_name(spec, function, manager)
    return (lambda fn: share(by_name(fn))) if share and by_name else share or by_name


def _by_name(spec: Spec, function: Function, manager: SpecManager) -> Adapter | None:
    if inspect.iscoroutinefunction(function) and not spec.waits:
        raise HookError(
            f"{spec.name} is a sync hook and cannot wait, so it cannot be an 'async def'. "
            "Make it a plain 'def', and start what waits with mod.spawn."
        )
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise HookError(f"{spec.name} has a 'yield', so its body would never run. Remove it.")
    try:
        parameters = signature_of(function).parameters.values()
    except ValueError:
        return None
    shape = tuple((p.name, p.kind, p.default is p.empty) for p in parameters)
    return _adapter(spec, shape, manager)


def _sharing(spec: Spec, function: ForeignFunction) -> Adapter:
    """Return a wrapper through which the function's edits of its arguments land, as Python's do."""

    def annotation(name: str) -> Any:
        return hints_of(spec.function).get(name, Any)

    names = {
        f"_share_{n}": function.sharing(n, functools.partial(annotation, n)) for n in spec.editable
    }
    arguments = (
        f"{name} if _type({name}) in _PLAIN else _share_{name}({name})"
        if name in spec.editable
        else name
        for name in spec.parameters
    )
    return _passing(spec, arguments, _type=type, _PLAIN=_PLAIN, **names)


def _passing(spec: Spec, arguments: Iterable[str], **names: object) -> Adapter:
    """Return a wrapper that takes the spec's arguments, and passes these expressions on."""
    call = f"lambda {', '.join(spec.parameters)}: _fn({', '.join(arguments)})"
    return define(spec.name, f"def adapt(_fn): return {call}", **names)


def _check_positions(spec: Spec, names: tuple[str, ...]) -> None:
    cure = f"Its arguments arrive by position: write {spec}."
    if len(names) > len(spec.parameters):
        raise HookError(f"{spec.name} has no argument for '{names[-1]}'. {cure}")
    for name, expected in zip(names, spec.parameters, strict=False):
        if name != expected and name in spec.parameters:
            raise HookError(f"{spec.name} has '{name}' where '{expected}' arrives. {cure}")


@functools.lru_cache(maxsize=1024)
def _adapter(
    spec: Spec, shape: tuple[tuple[str, Any, bool], ...], manager: SpecManager
) -> Adapter | None:
    kinds = inspect.Parameter
    named = [entry for entry in shape if entry[1] not in (kinds.VAR_POSITIONAL, kinds.VAR_KEYWORD)]
    _validate(spec, [name for name, _, required in named if required], manager)
    taken = [name for name, _, _ in named if name in spec.parameters]
    rest = [name for name in spec.parameters if name not in taken]
    positional = [name for name, kind, _ in named if kind is not kinds.KEYWORD_ONLY]
    leading = list(itertools.takewhile(taken.__contains__, positional))
    arguments = leading + [f"{name}={name}" for name in taken if name not in leading]
    if any(kind is kinds.VAR_POSITIONAL for _, kind, _ in shape) and arguments == taken:
        arguments += rest
    elif any(kind is kinds.VAR_KEYWORD for _, kind, _ in shape):
        arguments += [f"{name}={name}" for name in rest]
    return None if tuple(arguments) == spec.parameters else _passing(spec, arguments)


def _validate(spec: Spec, required: list[str], manager: SpecManager) -> None:
    """Have pluggy validate a stub with the hook's parameters, so it never refers to the hook."""
    stub = define(spec.name, f"def hook({', '.join(required)}): pass")
    try:
        manager.register(SimpleNamespace(**{spec.name: stub}), name=spec.name)
    except pluggy.PluginValidationError:
        unknown = ", ".join(f"'{name}'" for name in required if name not in spec.parameters)
        raise HookError(
            f"{spec.name} has no argument {unknown}. Take any of these, by name: {spec}."
        ) from None
    finally:
        manager.unregister(name=spec.name)
