"""The base class of game objects that mods can hook."""

from __future__ import annotations

import contextlib
import inspect
import typing
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, Self, TypeVar

from modhost.core.errors import HookError
from modhost.core.expose import expose, noun_of
from modhost.core.foreign import ByReference
from modhost.core.functions import defined_at
from modhost.core.owner import current_owner
from modhost.core.text import with_article
from modhost.hooks.binding import Binder, as_plugin, priority_of
from modhost.hooks.controller import HookController
from modhost.hooks.copying import leave_hooks_out_of_copies, with_hooks_hidden
from modhost.hooks.relay import Relay, relay_class
from modhost.hooks.specs import SpecManager

SpecT = TypeVar("SpecT")


class Family:
    """What all objects with one spec class share."""

    def __init__(self, spec_class: type) -> None:
        self.binder: Final = Binder(SpecManager(spec_class), holder_of)
        self.specs: Final = self.binder.manager.specs
        self.relay_class: Final = relay_class(spec_class.__name__, self.specs)
        self.silent: Final = self.relay_class()


class Hookable(Generic[SpecT]):
    """An object with its own hooks: `class Paddle(Hookable[PaddleHooks])`.

    It needs no `__init__` call and no host. Set `__noun__` to choose what messages call it.
    """

    if TYPE_CHECKING:  # Pydantic would make a field of it.
        hooks: SpecT
        """Fires the hooks. Calling an async one starts its batch; await it to wait for that."""
    hook_family: ClassVar[Family]
    _disposed = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        leave_hooks_out_of_copies(cls)
        for base in vars(cls).get("__orig_bases__", ()):
            origin, arguments = typing.get_origin(base), typing.get_args(base)
            is_hookable = isinstance(origin, type) and issubclass(origin, Hookable)
            if (
                is_hookable
                and not hasattr(origin, "hook_family")
                and isinstance(arguments[0], type)
            ):
                spec_class = arguments[0]
                if "__hook_family__" not in vars(spec_class):
                    spec_class.__hook_family__ = Family(spec_class)  # type: ignore[attr-defined]
                cls.hook_family = spec_class.__hook_family__  # type: ignore[attr-defined]
                cls.hooks = cls.hook_family.silent

    @with_hooks_hidden
    def __getstate__(self) -> object:
        return super().__getstate__()

    @expose
    def add_hook(
        self,
        hook: ByReference = None,
        *,
        tryfirst: bool = False,
        trylast: bool = False,
        **functions: Callable[..., Any],
    ) -> HookController[Self]:
        """Adds an object with `on_…` methods, a Lua table of functions, or functions by name."""
        try:
            if hook is not None and functions:
                raise HookError(f"add_hook has no option '{next(iter(functions))}' beside a hook.")
            if hook is None and not functions:
                raise HookError("add_hook was given no hook. Check that its name is defined here.")
            hook = functions if hook is None else hook
            plugin = as_plugin(hook)
            bound = self._check(hook, plugin)
        except HookError as error:
            owner = current_owner()
            error.mod = owner.id if owner.is_mod else None
            error.where = error.where or owner.calling_line()
            raise
        controller = self.make_controller()
        priority = priority_of({"tryfirst": tryfirst, "trylast": trylast})
        controller.attach(self._own_relay(), hook, plugin, bound, priority)
        return controller

    @expose
    def remove_hook(self, hook: ByReference) -> bool:
        """Removes that very hook, and tells whether it was there."""
        controller = self._relay._controllers.get(id(hook))
        if controller is not None:
            controller.unload()
        return controller is not None

    def make_controller(self) -> HookController[Self]:
        """Override it to give this kind of object's hooks a richer controller."""
        return HookController(self)

    @property
    @expose
    def disposed(self) -> bool:
        """Whether the object has ended. Lua can then ask nothing else of it."""
        return self._disposed

    def dispose(self) -> None:
        """Ends the object: it fires no more, and its hooks are destroyed, newest first.

        If batches of its own are under way, that waits for them, so they can still use it.
        """
        relay = self._own_relay()
        relay._silence()
        if relay._batches:
            next(iter(relay._batches)).then(lambda: Hookable.dispose(self))
            return
        # A destroy may remove other hooks, and one of the game's may raise.
        with contextlib.ExitStack() as ending:
            ending.callback(object.__setattr__, self, "_disposed", True)
            for controller in relay._controllers.values():
                ending.callback(controller.unload)

    @property
    def _relay(self) -> Relay:
        try:
            return typing.cast(Relay, self.hooks)
        except AttributeError:
            name = type(self).__name__
            raise HookError(
                f"{name} declares no hooks. Name its spec class, with no quotes: "
                f"class {name}(Hookable[{name}Hooks])."
            ) from None

    def _own_relay(self) -> Relay:
        if self._relay is self.hook_family.silent:
            object.__setattr__(self, "hooks", self.hook_family.relay_class())
        return self._relay

    def _check(self, hook: object, plugin: object) -> list[Any]:
        noun = noun_of(type(self))
        subject = with_article(noun)
        if self._relay._silenced:
            raise HookError(f"this {noun} is disposed, so a hook on it would never run.")
        if inspect.isclass(hook):
            raise HookError(f"add_hook needs an instance: write {hook.__name__}(), with brackets.")
        if first := self._relay._controllers.get(id(hook)):
            raise HookError(
                f"this hook is on this {noun} already, added at {first.added_at}. "
                "Add it once, or remove it first."
            )
        bound = self.hook_family.binder.bind(plugin, subject)
        if isinstance(hook, dict):
            known = {"awake", "destroy", *(binding.attribute for binding, _ in bound)}
            if unknown := hook.keys() - known:
                raise HookError(self.hook_family.binder.unknown(min(unknown), subject))
        if not bound and (callable(hook) or isinstance(hook, str | int | float | list)):
            example = next(iter(self.hook_family.specs))
            raise HookError(
                f"add_hook needs to know which hook this is. Name it: add_hook({example}=fn) "
                f"in Python, add_hook {{ {example} = fn }} in Lua.",
                where=defined_at(hook) or None,
            )
        return bound


def hookable_classes(base: type[Hookable[Any]] = Hookable) -> Iterator[type[Hookable[Any]]]:
    """Every class that declares a family of hooks."""
    for cls in base.__subclasses__():
        if "hook_family" in vars(cls):
            yield cls
        yield from hookable_classes(cls)


def holder_of(name: str) -> str | None:
    """The kinds of object that have the hook `name`, in words."""
    nouns = (noun_of(cls) for cls in hookable_classes() if name in cls.hook_family.specs)
    return " or ".join(dict.fromkeys(map(with_article, nouns))) or None
