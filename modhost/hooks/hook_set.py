"""The hooks that a class offers, and those that are added to all its instances."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any, Final
from weakref import WeakKeyDictionary

from modhost.core.dispatch.callbacks import Callback
from modhost.core.exposure.expose import noun_of
from modhost.core.ownership import hosts
from modhost.core.ownership.owner import current_owner
from modhost.core.state.referents import is_from_mod
from modhost.core.text import with_article
from modhost.hooks.binding import Binder
from modhost.hooks.method_specs import MethodSpecs
from modhost.hooks.relay import ClassHooks, HookRelay, MergedHooks, silent_relay_class
from modhost.hooks.specs import Spec, SpecManager

HOOK_SET: Final = "__hook_set__"
SPEC_CLASS: Final = "__spec_class__"
"""The attribute in which a `Hookable` class has its spec class."""
METHOD_SPECS: Final = "__modhost_method_specs__"
"""The attribute in which a hookable method has its `MethodSpecs`."""
FUNCTION_SPECS: Final = "__modhost_function_specs__"
"""The attribute in which a class has those of its own static and class methods, by name."""
MODULE: Final = "__modhost_module__"
"""The attribute in which a class that holds a module's hooks has that module."""

_all: Final[WeakKeyDictionary[HookSet, None]] = WeakKeyDictionary()


class SpecTable:
    """The specs of a spec class and of some hookable methods. Classes that are alike share one."""

    def __init__(
        self, name: str, spec_class: type | None, methods: tuple[MethodSpecs, ...]
    ) -> None:
        self.key: Final = spec_class, methods
        if spec_class is None or methods:
            functions = {key: fn for each in methods for key, fn in each.functions.items()}
            doc = {"__doc__": f"The hooks of {name}."}
            spec_class = type(f"{name}Hooks", (spec_class or object,), functions | doc)
        self.binder: Final = Binder(SpecManager(spec_class), objects_with_hook)
        self.specs: Final = self.binder.manager.specs
        self.silent_class: Final = silent_relay_class(spec_class.__name__, self.specs)


class _ClassRelay(HookRelay):
    """Holds the hooks on a whole class."""

    def __init__(self, hook_set: HookSet) -> None:
        super().__init__()
        self._hook_set = hook_set

    def _insert(self, spec: Spec, callback: Callback) -> None:
        with hosts.lock:
            self._hook_set.class_hooks(spec.name).insert(callback)
            self._hook_set.route(spec.name)


class HookSet:
    """One class's specs, its relay, and the hooks on all its instances."""

    def __init__(self, cls: type) -> None:
        self.cls: Final = cls
        self.host: Final = current_owner().host if is_from_mod(cls) else None
        """The host whose mod has defined the class. No other host's mods find it by name."""
        self.class_relay: Final = _ClassRelay(self)
        self.methods: dict[str, Callable[..., Any]] = {}
        """Each hookable method's outermost override, which is the one that fires its hooks."""
        self.table = self._find_table()
        self.relay_class: Final[type[HookRelay]] = type("Relay", (self.table.silent_class,), {})
        self.shared: Final = self.relay_class()
        """The relay of the instances that have no hooks of their own."""
        self._class_hooks: dict[str, ClassHooks] = {}
        _all[self] = None
        type.__setattr__(cls, HOOK_SET, self)
        self._link()

    def __set_name__(self, copy: type, name: str) -> None:
        """Move to a class that is made from this one's namespace, as for a dataclass's slots."""
        _all.pop(self, None)
        HookSet(copy)

    @property
    def specs(self) -> dict[str, Spec]:
        return self.table.specs

    def refresh(self) -> None:
        """Find the specs again, since a method has become hookable or stopped being so."""
        self.table = self._find_table()
        self.relay_class.__bases__ = (self.table.silent_class,)
        self._link()

    def class_hooks(self, name: str) -> ClassHooks:
        if name not in self._class_hooks:
            self._class_hooks[name] = ClassHooks(name)
            self._class_hooks[name].on_empty = functools.partial(self.route, name)
        return self._class_hooks[name]

    def route(self, name: str) -> None:
        """Make the relays of this class and its subclasses fire the class's hooks, if any."""
        with hosts.lock:
            for each in family_of(self.cls):
                if (hook_set := vars(each).get(HOOK_SET)) and name in hook_set.specs:
                    hook_set._route(hook_set.specs[name])

    def invalidate(self) -> None:
        for each in self._class_hooks.values():
            each.invalidate()

    def _link(self) -> None:
        self.has_attribute = hasattr(self.cls, SPEC_CLASS)
        """Whether instances keep their relay as `hooks`."""
        if self.has_attribute:
            type.__setattr__(self.cls, "hooks", self.shared)
        sets = [vars(base)[HOOK_SET] for base in self.cls.__mro__ if HOOK_SET in vars(base)]
        self.relay_class._inherited = {
            name: [each.class_hooks(name) for each in sets if name in each.specs]
            for name in self.specs
        }
        for spec in self.specs.values():
            self._route(spec)

    def _route(self, spec: Spec) -> None:
        relay_class, inherited = self.relay_class, self.relay_class._inherited[spec.name]
        if any(inherited) and spec.name not in vars(relay_class):
            fire = relay_class._fire(spec, MergedHooks(spec, inherited), None)
            setattr(relay_class, spec.name, staticmethod(fire))
        elif not any(inherited) and spec.name in vars(relay_class):
            delattr(relay_class, spec.name)

    def _find_table(self) -> SpecTable:
        self.methods = dict(hookable_methods(reversed(self.cls.__mro__)))
        methods = tuple(getattr(each, METHOD_SPECS) for each in self.methods.values())
        methods += tuple(_function_specs(self.cls).values())
        key = spec_class, _ = getattr(self.cls, SPEC_CLASS, None), methods
        for each in _all:
            if each.table.key == key:
                return each.table
        return SpecTable(self.cls.__name__, spec_class, methods)


def method_specs_of(member: object) -> MethodSpecs | None:
    return getattr(member, METHOD_SPECS, None) if type(member) is FunctionType else None


def accessors(name: str, member: object) -> dict[str, Any]:
    """Return the functions of a class's member by the names of their hooks: a property has two."""
    if not isinstance(member, property):
        return {name: member}
    return {key: each for key, each in ((name, member.fget), (f"set_{name}", member.fset)) if each}


def hookable_methods(classes: Iterable[type]) -> Iterator[tuple[str, Any]]:
    """Yield each function of these classes that fires an object's hooks, with their name."""
    for base in classes:
        for name, member in vars(base).items():
            if type(member) is FunctionType or isinstance(member, property):
                yield from (e for e in accessors(name, member).items() if method_specs_of(e[1]))


def _function_specs(cls: type) -> dict[str, MethodSpecs]:
    """Return a class's own and, since a class method knows its class, those that it inherits."""
    inherited = (
        item
        for base in reversed(cls.__mro__)
        for item in vars(base).get(FUNCTION_SPECS, {}).items()
    )
    return {name: each for name, each in inherited if each.skip or each.cls is cls}


def has_hooks(cls: type) -> bool:
    """Return whether a class has a spec class or a hookable method."""
    return has_object_hooks(cls) or bool(_function_specs(cls))


def has_object_hooks(cls: type) -> bool:
    """Return whether its instances have hooks of their own."""
    return hasattr(cls, SPEC_CLASS) or any(hookable_methods(cls.__mro__))


def hook_set_of(cls: type) -> HookSet:
    """Return the `HookSet` of a class that has hooks."""
    return vars(cls).get(HOOK_SET) or HookSet(cls)


def remove_hook_set(cls: type) -> None:
    if hook_set := vars(cls).get(HOOK_SET):
        _all.pop(hook_set, None)
        type.__delattr__(cls, HOOK_SET)


def family_of(cls: type) -> Iterator[type]:
    """Yield a class and all its subclasses, each after a base."""
    yield cls
    subclasses: list[type] = type.__subclasses__(cls)
    for each in subclasses:
        yield from family_of(each)


def hookable_classes() -> list[type]:
    """Return the classes that have hooks, oldest first."""
    host = hosts.current_host()
    return [each.cls for each in list(_all) if each.host in (None, host)]


def objects_with_hook(name: str) -> str | None:
    """Return the kinds of object that have the hook `name`, such as "a layer or a map"."""
    having = [each.cls for each in list(_all) if name in each.specs]
    roots = (cls for cls in having if not any(base in having for base in cls.__mro__[1:]))
    return " or ".join(dict.fromkeys(with_article(noun_of(cls)) for cls in roots)) or None


def _sort_again() -> None:
    for each in list(_all):
        each.invalidate()


hosts.on_count_change.append(_sort_again)
