"""`@hookable`: hooks before and after a method or a property, with no base class or spec class."""

import inspect
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, Final, TypeVar, overload

from modhost.core.errors import ModError
from modhost.core.exposure.expose import forget_members
from modhost.core.exposure.introspection import signature_of
from modhost.core.exposure.old_names import (
    RENAMED_FROM,
    OldNames,
    checked_old_names,
    keep_old_names,
)
from modhost.core.text import did_you_mean
from modhost.hooks.attaching import HookMethods
from modhost.hooks.functions import hook_function
from modhost.hooks.hook_set import (
    HOOK_SET,
    METHOD_SPECS,
    accessors,
    family_of,
    has_hooks,
    has_object_hooks,
    hook_set_of,
    hookable_methods,
    method_specs_of,
    remove_hook_set,
)
from modhost.hooks.interception import python_function
from modhost.hooks.method_specs import MethodSpecs, named_parameters
from modhost.hooks.object_relays import relay_of
from modhost.hooks.wrappers import generate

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


@overload
def hookable(method: F, /) -> F: ...
@overload
def hookable(*, renamed_from: OldNames) -> Callable[[F], F]: ...
def hookable(method: Any = None, /, *, renamed_from: OldNames = ()) -> Any:
    """Let mods hook a method as `before_NAME` and `after_NAME`, and give instances `add_hook`.

    `renamed_from` is an earlier name of the method, or several, whose hooks go on working.
    """
    old_names = checked_old_names(renamed_from)

    def declare(method: Any) -> Any:
        shown = getattr(method, "__qualname__", repr(method))
        if isinstance(method, property | staticmethod | classmethod):
            cure = 'Name it in expose_type(cls, hooks=["name"]) instead.'
            raise ModError(f"a {type(method).__name__} cannot be @hookable. {cure}")
        _check_method(method, shown)
        keep_old_names(method, old_names, sys._getframe(1).f_locals if old_names else {})
        return _Pending(method)

    return declare if method is None else declare(method)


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
    shown = f"{cls.__name__}.{name}"
    if isinstance(method, staticmethod | classmethod):
        python_function(method, shown, "hooked")
        return
    for hook_name, function in accessors(name, method).items():
        _check_method(function, shown)
        if hook_name != name and method_specs_of(inspect.getattr_static(cls, hook_name, None)):
            raise ModError(f"{shown}'s hooks would have the names of {hook_name}'s. Hook only one.")


def make_hookable(cls: type, name: str, old_names: tuple[str, ...] = ()) -> Callable[[], None]:
    """Make a member and its overrides fire hooks. Return a function that undoes that."""
    member, was_inherited = inspect.getattr_static(cls, name), name not in vars(cls)
    if isinstance(member, staticmethod | classmethod):
        return _make_function_hookable(cls, name, member, old_names)
    wrapped, added = accessors(name, member), []
    for key, function in wrapped.items():
        if not (method_specs_of(function) or _inherited_specs(cls, key, function)):
            olds = (*getattr(function, RENAMED_FROM, ()), *old_names)
            olds = tuple(key.removesuffix(name) + old for old in olds)
            added.append(specs := MethodSpecs(cls, key, function, old_names=olds))
            wrapped[key] = _wrap(function, specs)
    if added:
        _set_accessors(cls, name, member, wrapped)
        for each in _ADDED:
            if not hasattr(cls, each):
                type.__setattr__(cls, each, vars(HookMethods)[each])
        _track_subclasses(cls)
    refresh_family(cls)

    def undo() -> None:
        for each in family_of(cls):
            now = accessors(name, own := vars(each).get(name))
            bare = {k: f.__wrapped__ for k, f in now.items() if method_specs_of(f) in added}
            if bare:
                _set_accessors(each, name, own, now | bare)
        if was_inherited:
            type.__delattr__(cls, name)
        for method in () if has_object_hooks(cls) else _ADDED:
            if vars(cls).get(method) is vars(HookMethods)[method]:
                type.__delattr__(cls, method)
        refresh_family(cls)

    return undo if added else lambda: None


def _make_function_hookable(
    cls: type, name: str, member: Any, old_names: tuple[str, ...]
) -> Callable[[], None]:
    takes_class = isinstance(member, classmethod)
    # A class method is passed each class that inherits it, so its hooks go where it is defined.
    holder = next(base for base in cls.__mro__ if name in vars(base)) if takes_class else cls
    remove = hook_function(
        holder, name, member.__func__, takes_class=takes_class, old_names=old_names
    )
    _track_subclasses(holder)
    refresh_family(holder)

    def undo() -> None:
        remove()
        refresh_family(holder)

    return undo


def _set_accessors(cls: type, name: str, member: Any, functions: dict[str, Any]) -> None:
    if isinstance(member, property):
        member = member.getter(functions[name]) if name in functions else member
        member = member.setter(functions[f"set_{name}"]) if member.fset else member
    type.__setattr__(cls, name, member if isinstance(member, property) else functions[name])


def adopt_subclass(cls: type) -> None:
    """Give a class its own `HookSet`, and make its overrides of hookable methods fire hooks."""
    inherited = {name for name, _ in hookable_methods(cls.__mro__[1:])}
    for name in inherited:
        member = inspect.getattr_static(cls, name, None)  # Its own, or a mixin's.
        functions = accessors(name, member)
        wrapped = {
            key: _wrap(function, specs)
            for key, function in functions.items()
            if type(function) is FunctionType and not method_specs_of(function)
            if (specs := _inherited_specs(cls, key, function))
        }
        if wrapped:
            _set_accessors(cls, name, member, functions | wrapped)
    if not has_hooks(cls):
        remove_hook_set(cls)
    elif HOOK_SET in vars(cls):
        hook_set_of(cls).refresh()
    else:
        hook_set_of(cls)


def refresh_family(cls: type) -> None:
    """Find the hooks of a class and of its subclasses again."""
    for each in family_of(cls):
        adopt_subclass(each)
    forget_members(cls)


def _inherited_specs(cls: type, name: str, override: Any) -> MethodSpecs | None:
    """Return the specs of the method that this overrides, if it can take that one's arguments."""
    found = (method for key, method in hookable_methods(cls.__mro__[1:]) if key == name)
    specs = method_specs_of(next(found, None))
    if specs is None or len(named_parameters(override)) >= len(specs.parameters):
        return specs
    kinds = (each.kind for each in signature_of(override).parameters.values())
    return specs if inspect.Parameter.VAR_POSITIONAL in kinds else None


def _check_method(method: object, shown: str) -> None:
    python_function(method, shown, "hooked")
    if type(method) is not FunctionType or not signature_of(method).parameters:
        raise ModError(f"{shown} cannot be hooked, since it is not a plain Python method.")


def _wrap(method: Callable[..., Any], specs: MethodSpecs) -> Callable[..., Any]:
    itself: list[Callable[..., Any]] = []
    names = {"_method": method, "_uses": specs.uses, "_wrapper": itself}
    wrapper = generate(_WRAPPER, method, specs, {}, **names, _relay_of=relay_of, _type=type)
    itself.append(wrapper)
    setattr(wrapper, METHOD_SPECS, specs)
    return wrapper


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
