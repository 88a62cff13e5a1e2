"""Adding a hook to one object, or to every instance of a class."""

import difflib
import inspect
from collections.abc import Callable
from typing import Any, Self

from modhost.core.errors import HookError
from modhost.core.exposure.expose import expose, noun_of
from modhost.core.exposure.foreign import ByReference
from modhost.core.exposure.functions import defined_at
from modhost.core.faults.fault import logger
from modhost.core.ownership.owner import current_owner
from modhost.core.ownership.restorable import repeatable
from modhost.core.text import it_has, shorten, with_article
from modhost.hooks.binding import as_plugin, priority_of
from modhost.hooks.controller import HookController
from modhost.hooks.hook_set import has_hooks, hook_set_of, hookable_classes
from modhost.hooks.object_relays import own_relay, relay_of


class HookMethods:
    """The methods of every object that has hooks."""

    @expose
    @repeatable
    def add_hook(
        self,
        hook: ByReference = None,
        *,
        tryfirst: bool = False,
        trylast: bool = False,
        **functions: Callable[..., Any],
    ) -> HookController[Self]:
        """Add an object with `on_…` methods, a Lua table of functions, or functions by name.

        A hook is not saved. To make one from play last, add it inside `mod.keep`.
        """
        return attach(self, hook, functions, tryfirst=tryfirst, trylast=trylast)

    @expose
    def remove_hook(self, hook: ByReference) -> bool:
        """Remove that hook object, and return whether it was there."""
        controller = relay_of(self)._controllers.get(id(hook)) if has_hooks(type(self)) else None
        if controller is not None:
            controller.unload()
        return controller is not None


def attach(
    target: Any, hook: object, functions: dict[str, Any], **order: bool
) -> HookController[Any]:
    """Check a hook and add it to an object or, if `target` is a class, to all its instances."""
    verb = "hook_all" if isinstance(target, type) else "add_hook"
    try:
        if hook is not None and functions:
            raise HookError(f"{verb} has no option '{next(iter(functions))}' beside a hook.")
        if hook is None and not functions:
            raise HookError(f"{verb} was given no hook. Check that its name is defined here.")
        hook = functions if hook is None else hook
        plugin = as_plugin(hook)
        bound = _check(target, hook, plugin, verb)
    except HookError as error:
        owner = current_owner()
        error.mod = owner.id if owner.is_mod else None
        error.where = error.where or owner.faults.calling_line()
        raise
    make_controller = getattr(type(target), "make_controller", HookController)
    controller: HookController[Any] = make_controller(target)
    controller.attach(hook, plugin, bound, priority_of(order))
    return controller


def find_class(name: str, game: object) -> type:
    """Return the class with hooks of this name. Of several, the game's nearest or newest wins."""
    classes = [
        each for each in hookable_classes() if not each.__module__.startswith("modhost.replay")
    ]
    named = [each for each in classes if name in (each.__name__, _full_name(each))]
    if not named:
        known = {each.__name__.lower(): each.__name__ for each in classes}
        close = difflib.get_close_matches(name[:100].lower(), known, 1)
        hint = f" Did you mean '{known[close[0]]}'?" if close else it_has(known.values())
        raise HookError(
            f"the game has no class '{shorten(name, 100)}' with hooks, and no such module.{hint}"
        )
    modules = {each.__module__ for each in type(game).__mro__}
    packages = {each.partition(".")[0] for each in modules}

    def nearness(cls: type) -> tuple[bool, bool]:
        return cls.__module__ in modules, cls.__module__.partition(".")[0] in packages

    best = max(reversed(named), key=nearness)
    rivals = {_full_name(each) for each in named if nearness(each) == nearness(best)}
    if len(rivals) > 1:
        text = "%s: '%s' could be any of %s. It is taken as %s: write the one that is meant."
        logger.warning(text, current_owner().id, name, ", ".join(sorted(rivals)), _full_name(best))
    return best


def _full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}".removeprefix(".")


def _check(target: Any, hook: object, plugin: object, verb: str) -> list[Any]:
    cls = target if isinstance(target, type) else type(target)
    if not has_hooks(cls):
        raise HookError(
            f"{cls.__name__} declares no hooks. Make a method @hookable, or name a spec class, "
            f"with no quotes: class {cls.__name__}(Hookable[{cls.__name__}Hooks])."
        )
    table, noun = hook_set_of(cls).table, noun_of(cls)
    relay, subject = own_relay(cls) if target is cls else relay_of(target), with_article(noun)
    if relay._disabled:
        raise HookError(f"this {noun} is disposed, so a hook on it would never run.")
    if inspect.isclass(hook):
        raise HookError(f"{verb} needs an instance: write {hook.__name__}().")
    if first := relay._controllers.get(id(hook)):
        raise HookError(
            f"this hook is on {'every' if target is cls else 'this'} {noun} already, added at "
            f"{first.added_at}. Add it once, or remove it first."
        )
    bound = table.binder.bind(plugin, subject)
    for binding, _ in bound:
        if binding.spec.on_use and target is not cls:
            cure = f'Add it with mod.hook_all("{cls.__name__}", ...).'
            raise HookError(f"{binding.spec.name} is called on no object. {cure}")
    if isinstance(hook, dict):
        known = {"awake", "destroy", *(binding.attribute for binding, _ in bound)}
        if unknown := hook.keys() - known:
            raise HookError(table.binder.unknown_hook_message(min(unknown), subject))
    if not bound and (callable(hook) or isinstance(hook, str | int | float | list)):
        example = next(iter(table.specs))
        raise HookError(
            f"{verb} needs to know which hook this is. Name it: {verb}({example}=fn) "
            f"in Python, {verb} {{ {example} = fn }} in Lua.",
            where=defined_at(hook) or None,
        )
    return bound
