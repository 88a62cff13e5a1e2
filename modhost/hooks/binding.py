"""Validating a hook's functions against their specs, and making callbacks of them."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Final
from weakref import WeakKeyDictionary

from modhost.core.dispatch.callbacks import Callback, Priority
from modhost.core.errors import HookError
from modhost.core.exposure.foreign import ForeignObject, TableReference
from modhost.core.exposure.functions import defined_at
from modhost.core.ownership.owner import current_owner
from modhost.core.scheduling.eager import can_begin_eagerly
from modhost.core.text import did_you_mean
from modhost.hooks.arguments import Adapter, Function, adapter_for
from modhost.hooks.batch import beginning_at_once
from modhost.hooks.specs import Spec, SpecManager


@dataclass(frozen=True, slots=True)
class Binding:
    """How to call one validated function of a hook. It holds no reference to the hook."""

    attribute: str
    spec: Spec
    priority: Priority
    adapt: Adapter | None

    def callback(self, function: Function, priority: Priority = Priority.NORMAL) -> Callback:
        is_checked = self.spec.returns and (current_owner().is_mod or not self.spec.first_result)
        adapt = self._adapt_and_check if is_checked else self.adapt
        if self.spec.waits and not self.spec.returns and can_begin_eagerly(function):
            adapt = functools.partial(_beginning, self.spec, adapt)
        return Callback(
            function,
            self.spec.name,
            waits=self.spec.waits,
            returns=self.spec.returns,
            priority=self.priority or priority,
            given=len(self.spec.parameters),
            adapt=adapt,
        )

    def _adapt_and_check(self, function: Function) -> Function:
        return self.spec.with_checked_result(self.adapt(function) if self.adapt else function)


def _beginning(spec: Spec, adapt: Adapter | None, function: Function) -> Function:
    return beginning_at_once(adapt(function) if adapt else function, ", ".join(spec.parameters))


def as_plugin(hook: object) -> object:
    """Return `hook` as an object with attributes, if it is a Lua table or a mapping."""
    hook = hook.__methods__() if isinstance(hook, TableReference) else hook
    functions = hook.methods() if isinstance(hook, ForeignObject) else hook
    return SimpleNamespace(**functions) if isinstance(functions, Mapping) else hook


def priority_of(options: Mapping[str, Any]) -> Priority:
    if options.get("wrapper") or options.get("hookwrapper"):
        raise HookError(
            "a hook cannot be a wrapper, since one mod's error must not reach another's hook. "
            "Use one hook with tryfirst and one with trylast."
        )
    return Priority(bool(options.get("trylast")) - bool(options.get("tryfirst")))


class Binder:
    """Validates hooks for one spec class. `objects_with_hook` says where a hook belongs."""

    def __init__(
        self, manager: SpecManager, objects_with_hook: Callable[[str], str | None]
    ) -> None:
        self.manager: Final = manager
        self._objects_with_hook = objects_with_hook
        self._checked: WeakKeyDictionary[type, tuple[Binding, ...]] = WeakKeyDictionary()

    def bind(self, plugin: object, subject: str) -> list[tuple[Binding, Function]]:
        """Return the plugin's functions with their bindings. `subject` is such as "a layer"."""
        own = getattr(plugin, "__dict__", {})
        if any(callable(value) for value in own.values()):
            bindings = tuple(self._check(plugin, subject))
        elif not (bindings := self._checked.get(type(plugin), ())):
            bindings = self._checked[type(plugin)] = tuple(self._check(plugin, subject))
        return [(binding, getattr(plugin, binding.attribute)) for binding in bindings]

    def _check(self, plugin: object, subject: str) -> Iterator[Binding]:
        for attribute in dir(plugin):
            options = self.manager.parse_hookimpl_opts(plugin, attribute)
            if options is None:
                continue
            function = getattr(plugin, attribute)
            name = options.get("specname") or attribute
            name = self.manager.renamed.get(name, name)
            try:
                if spec := self.manager.specs.get(name):
                    priority = priority_of(options)
                    adapt = adapter_for(spec, function, self.manager)
                    yield Binding(attribute, spec, priority, adapt)
                elif not options.get("optionalhook"):
                    raise HookError(self.unknown_hook_message(name, subject))
            except HookError as error:
                error.where = defined_at(function) or None
                raise

    def unknown_hook_message(self, name: str, subject: str) -> str:
        if name in self.manager.specs or name in self.manager.renamed:
            return f"{name} needs a function. Pass the function itself, without calling it."
        problem = f"{subject} has no hook '{name}'."
        if holder := self._objects_with_hook(name):
            return f"{problem} That is a hook of {holder}: add it there."
        specs = self.manager.specs
        return problem + (did_you_mean(name, specs) or f" It has {', '.join(specs)}.")
