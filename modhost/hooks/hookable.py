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
from modhost.hooks.relay import HookRelay, relay_class
from modhost.hooks.specs import SpecManager

SpecT = TypeVar("SpecT")


class HookSet:
    """The hooks that one spec class declares, shared by all objects that use it."""

    def __init__(self, spec_class: type) -> None:
        self.binder: Final = Binder(SpecManager(spec_class), objects_with_hook)
        self.specs: Final = self.binder.manager.specs
        self.relay_class: Final = relay_class(spec_class.__name__, self.specs)
        self.empty_relay: Final = self.relay_class()


class Hookable(Generic[SpecT]):
    """An object with its own hooks: `class Paddle(Hookable[PaddleHooks])`.

    It needs no `__init__` call and no host. Set `__noun__` to choose what messages call it.
    """

    if TYPE_CHECKING:  # Pydantic would make a field of it.
        hooks: SpecT
        """Fires the hooks. Calling an async one starts it, and returns a `Batch` to await."""
    hook_set: ClassVar[HookSet]
    _disposed = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        leave_hooks_out_of_copies(cls)
        for base in vars(cls).get("__orig_bases__", ()):
            origin, arguments = typing.get_origin(base), typing.get_args(base)
            is_hookable = isinstance(origin, type) and issubclass(origin, Hookable)
            if is_hookable and not hasattr(origin, "hook_set") and isinstance(arguments[0], type):
                spec_class = arguments[0]
                if "__hook_set__" not in vars(spec_class):
                    spec_class.__hook_set__ = HookSet(spec_class)  # type: ignore[attr-defined]
                cls.hook_set = spec_class.__hook_set__  # type: ignore[attr-defined]
                cls.hooks = cls.hook_set.empty_relay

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
        """Add an object with `on_…` methods, a Lua table of functions, or functions by name."""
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
        """Remove that hook object, and return whether it was there."""
        controller = self._relay._controllers.get(id(hook))
        if controller is not None:
            controller.unload()
        return controller is not None

    def make_controller(self) -> HookController[Self]:
        """Return a controller for a new hook. Override this to use a subclass."""
        return HookController(self)

    @property
    @expose
    def disposed(self) -> bool:
        """Whether the object has been disposed of. Lua can then use nothing else of it."""
        return self._disposed

    def dispose(self) -> None:
        """Stop firing the object's hooks, and destroy them, newest first.

        They are destroyed only after its running batches end, so those can still use the object.
        """
        relay = self._own_relay()
        relay._disable()
        if relay._batches:
            next(iter(relay._batches)).then(lambda: Hookable.dispose(self))
            return
        # A destroy may remove other hooks, and one of the game's may raise.
        with contextlib.ExitStack() as ending:
            ending.callback(object.__setattr__, self, "_disposed", True)
            for controller in relay._controllers.values():
                ending.callback(controller.unload)

    def reinstate(self) -> None:
        """Undo `dispose`, in a `deserialize` that brings the object back. An undo re-adds hooks."""
        object.__setattr__(self, "hooks", self.hook_set.empty_relay)
        object.__setattr__(self, "_disposed", False)

    @property
    def _relay(self) -> HookRelay:
        try:
            return typing.cast(HookRelay, self.hooks)
        except AttributeError:
            name = type(self).__name__
            raise HookError(
                f"{name} declares no hooks. Name its spec class, with no quotes: "
                f"class {name}(Hookable[{name}Hooks])."
            ) from None

    def _own_relay(self) -> HookRelay:
        if self._relay is self.hook_set.empty_relay:
            object.__setattr__(self, "hooks", self.hook_set.relay_class())
        return self._relay

    def _check(self, hook: object, plugin: object) -> list[Any]:
        noun = noun_of(type(self))
        subject = with_article(noun)
        if self._relay._disabled:
            raise HookError(f"this {noun} is disposed, so a hook on it would never run.")
        if inspect.isclass(hook):
            raise HookError(f"add_hook needs an instance: write {hook.__name__}().")
        if first := self._relay._controllers.get(id(hook)):
            raise HookError(
                f"this hook is on this {noun} already, added at {first.added_at}. "
                "Add it once, or remove it first."
            )
        bound = self.hook_set.binder.bind(plugin, subject)
        if isinstance(hook, dict):
            known = {"awake", "destroy", *(binding.attribute for binding, _ in bound)}
            if unknown := hook.keys() - known:
                raise HookError(self.hook_set.binder.unknown_hook_message(min(unknown), subject))
        if not bound and (callable(hook) or isinstance(hook, str | int | float | list)):
            example = next(iter(self.hook_set.specs))
            raise HookError(
                f"add_hook needs to know which hook this is. Name it: add_hook({example}=fn) "
                f"in Python, add_hook {{ {example} = fn }} in Lua.",
                where=defined_at(hook) or None,
            )
        return bound


def _hookable_classes(base: type[Hookable[Any]] = Hookable) -> Iterator[type[Hookable[Any]]]:
    """Yield every class that names a spec class."""
    for cls in base.__subclasses__():
        if "hook_set" in vars(cls):
            yield cls
        yield from _hookable_classes(cls)


def objects_with_hook(name: str) -> str | None:
    """Return the kinds of object that have the hook `name`, such as "a layer or a map"."""
    nouns = (noun_of(cls) for cls in _hookable_classes() if name in cls.hook_set.specs)
    return " or ".join(dict.fromkeys(map(with_article, nouns))) or None
