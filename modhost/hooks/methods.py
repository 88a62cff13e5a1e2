"""`@hookable`: hooks before and after a method, for a class with no base class or spec class."""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any, Final, TypeVar, cast

from modhost.core.dispatch.codegen import define
from modhost.core.errors import ModError
from modhost.core.exposure.expose import forget_members
from modhost.core.exposure.introspection import signature_of
from modhost.core.text import did_you_mean
from modhost.hooks.attaching import HookMethods
from modhost.hooks.hook_set import (
    HOOK_SET,
    METHOD_SPECS,
    family_of,
    has_hooks,
    hook_set_of,
    method_specs_of,
    remove_hook_set,
)
from modhost.hooks.method_specs import MethodSpecs, named_parameters
from modhost.hooks.object_relays import relay_of

F = TypeVar("F", bound=Callable[..., object])

_WRAPPER: Final = """\
{async_}def wrapper{signature}:
    if not _uses[0] or _type({self}).__hook_set__.methods.get({name!r}) is not _wrapper[0]:
        return {await_}_method({call})
    if (_arguments := _relay_of({self}).before_{name}({self}, {names})) is None:
        return None
    [{names}] = _arguments
    _result = {await_}_method({call})
    return _relay_of({self}).after_{name}({self}, _result, {names})
"""
_ADDED: Final = ("add_hook", "remove_hook")
_TRACKS_SUBCLASSES: Final = "__modhost_tracks_subclasses__"


def hookable(method: F) -> F:
    """Let mods hook a method as `before_NAME` and `after_NAME`, and give instances `add_hook`."""
    _check_method(method, getattr(method, "__qualname__", repr(method)))
    return cast(F, _Pending(method))


class _Pending(staticmethod):  # type: ignore[type-arg]
    """Stands for a hookable method until its class exists. pydantic ignores a `staticmethod`."""

    def __set_name__(self, cls: type, name: str) -> None:
        method = self.__func__
        # Decorators above this one, such as `expose`, have left their marks here.
        vars(method).update({k: v for k, v in vars(self).items() if k.startswith("__modhost_")})
        type.__setattr__(cls, name, method)
        make_hookable(cls, name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        raise ModError(f"@hookable must be the first decorator of {self.__func__.__qualname__}.")


def check_hookable(cls: type, name: str) -> None:
    """Raise `ModError` unless `make_hookable` will work."""
    if (method := inspect.getattr_static(cls, name, None)) is None:
        hint = did_you_mean(name, dir(cls))
        raise ModError(f"{cls.__name__} has no method '{name}' to hook.{hint}")
    _check_method(method, f"{cls.__name__}.{name}")


def make_hookable(cls: type, name: str) -> Callable[[], None]:
    """Make a method and its overrides fire hooks. Return a function that undoes that."""
    method, was_inherited = inspect.getattr_static(cls, name), name not in vars(cls)
    if method_specs_of(method) or _inherited_specs(cls, name, method):
        _refresh(cls)
        return lambda: None
    specs = MethodSpecs(cls, name, method)
    type.__setattr__(cls, name, _wrap(method, specs))
    for each in _ADDED:
        if not hasattr(cls, each):
            type.__setattr__(cls, each, vars(HookMethods)[each])
    _track_subclasses(cls)
    _refresh(cls)

    def undo() -> None:
        for each in family_of(cls):
            if method_specs_of(wrapper := vars(each).get(name)) is specs:
                type.__setattr__(each, name, wrapper.__wrapped__)  # type: ignore[union-attr]
        if was_inherited:
            type.__delattr__(cls, name)
        for added in () if has_hooks(cls) else _ADDED:
            if vars(cls).get(added) is vars(HookMethods)[added]:
                type.__delattr__(cls, added)
        _refresh(cls)

    return undo


def adopt_subclass(cls: type) -> None:
    """Give a class its own `HookSet`, and make its overrides of hookable methods fire hooks."""
    inherited = (item for base in cls.__mro__[1:] for item in vars(base).items())
    for name in [name for name, member in inherited if method_specs_of(member)]:
        member = inspect.getattr_static(cls, name)  # Its own, or a mixin's.
        is_plain = type(member) is FunctionType and not method_specs_of(member)
        if is_plain and (specs := _inherited_specs(cls, name, member)):
            type.__setattr__(cls, name, _wrap(member, specs))
    if not has_hooks(cls):
        remove_hook_set(cls)
    elif HOOK_SET in vars(cls):
        hook_set_of(cls).refresh()
    else:
        hook_set_of(cls)


def _refresh(cls: type) -> None:
    for each in family_of(cls):
        adopt_subclass(each)
    forget_members(cls)


def _inherited_specs(cls: type, name: str, override: Any) -> MethodSpecs | None:
    """Return the specs of the method that this overrides, if it can take that one's arguments."""
    found = (method_specs_of(vars(base).get(name)) for base in cls.__mro__[1:])
    specs = next(filter(None, found), None)
    if specs is None or len(named_parameters(override)) >= len(specs.parameters):
        return specs
    kinds = (each.kind for each in signature_of(override).parameters.values())
    return specs if inspect.Parameter.VAR_POSITIONAL in kinds else None


def _check_method(method: object, shown: str) -> None:
    if type(method) is not FunctionType or not signature_of(method).parameters:
        raise ModError(f"{shown} cannot be hookable, since it is not a plain Python method.")
    if inspect.isgeneratorfunction(method) or inspect.isasyncgenfunction(method):
        raise ModError(f"{shown} cannot be hookable, since it has a 'yield'.")


def _wrap(method: Callable[..., Any], specs: MethodSpecs) -> Callable[..., Any]:
    count = len(specs.parameters)
    named = method if len(named_parameters(method)) >= count else _with_rest(specs.method)
    parameters = list(signature_of(named).parameters.values())
    bare = [each.replace(annotation=each.empty, default=each.empty) for each in parameters]
    waits, itself = inspect.iscoroutinefunction(method), []  # type: ignore[var-annotated]
    source = _WRAPPER.format(
        signature=inspect.Signature(bare),
        call=", ".join(f"{p}={p}" if p.kind is p.KEYWORD_ONLY else str(p) for p in bare),
        self=bare[0].name,
        name=specs.name,
        names=", ".join(named_parameters(named)[:count]),
        async_="async " * waits,
        await_="await " * waits,
    )
    names = {"_method": method, "_uses": specs.uses, "_wrapper": itself}
    wrapper = define(specs.name, source, **names, _relay_of=relay_of, _type=type)
    defaults = [each for each in parameters if each.default is not each.empty]
    wrapper.__defaults__ = tuple(p.default for p in defaults if p.kind is not p.KEYWORD_ONLY)
    wrapper.__kwdefaults__ = {p.name: p.default for p in defaults if p.kind is p.KEYWORD_ONLY}
    itself.append(functools.update_wrapper(wrapper, method))
    setattr(wrapper, METHOD_SPECS, specs)
    return wrapper


def _with_rest(method: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function with a method's parameters, and then any others."""
    parameters = {each.name: each for each in signature_of(method).parameters.values()}
    kinds = {each.kind for each in parameters.values()}
    rest = {"_rest": inspect.Parameter.VAR_POSITIONAL, "_keywords": inspect.Parameter.VAR_KEYWORD}
    added = [inspect.Parameter(name, kind) for name, kind in rest.items() if kind not in kinds]

    def stub() -> None: ...

    in_order = sorted([*parameters.values(), *added], key=lambda each: each.kind)
    stub.__signature__ = inspect.Signature(in_order)  # type: ignore[attr-defined]
    return stub


def _track_subclasses(cls: type) -> None:
    if hasattr(cls, _TRACKS_SUBCLASSES):
        return
    original = vars(cls).get("__init_subclass__")

    def init_subclass(subclass: type, **options: Any) -> None:
        if original is None:
            # Not `cls`, since a dataclass with slots is a copy of the class that was written.
            holders = (e for e in subclass.__mro__ if vars(e).get("__init_subclass__") is tracker)
            super(next(holders), subclass).__init_subclass__(**options)  # type: ignore[arg-type]
        else:
            original.__get__(None, subclass)(**options)
        adopt_subclass(subclass)

    tracker: Any = classmethod(init_subclass)  # type: ignore[arg-type]
    type.__setattr__(cls, "__init_subclass__", tracker)
    type.__setattr__(cls, _TRACKS_SUBCLASSES, True)
