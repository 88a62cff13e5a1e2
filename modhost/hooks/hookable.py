"""The base class of game objects that mods can hook."""

from __future__ import annotations

import contextlib
import functools
import inspect
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, Generic, Self, TypeVar

from modhost.core.exposure.expose import expose
from modhost.hooks.attaching import HookMethods
from modhost.hooks.controller import HookController
from modhost.hooks.hook_set import SPEC_CLASS, hook_set_of
from modhost.hooks.methods import adopt_subclass
from modhost.hooks.object_relays import own_relay
from modhost.hooks.relay import HookRelay

SpecT = TypeVar("SpecT")

_COPIERS: Final = ("__getstate__", "__copy__", "__deepcopy__")
_MARK: Final = "__modhost_hides_hooks__"


def _leave_hooks_out_of_copies(cls: type) -> None:
    """Leave hooks out of copies and pickles, since they belong to one instance."""
    for name in _COPIERS:
        method = getattr(cls, name, None)
        if inspect.isfunction(method) and not hasattr(method, _MARK):
            setattr(cls, name, _with_hooks_hidden(method))


def _with_hooks_hidden(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def copier(self: Any, *args: Any, **keywords: Any) -> Any:
        fields = dict(vars(self))
        if (relay := fields.pop("hooks", None)) is None:
            return method(self, *args, **keywords)
        # Two new dicts, as the result may hold the same one that the method saw.
        object.__setattr__(self, "__dict__", fields)
        try:
            return method(self, *args, **keywords)
        finally:
            object.__setattr__(self, "__dict__", {**vars(self), "hooks": relay})

    setattr(copier, _MARK, True)
    return copier


class Hookable(HookMethods, Generic[SpecT]):
    """An object with its own hooks: `class Paddle(Hookable[PaddleHooks])`.

    It needs no `__init__` call and no host. Set `__noun__` to choose what messages call it.
    """

    if TYPE_CHECKING:  # Pydantic would make a field of it.
        hooks: SpecT
        """Fires the hooks. Calling an async one starts it, and returns a `Batch` to await."""
    __modhost_tracks_subclasses__ = True
    _disposed = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        _leave_hooks_out_of_copies(cls)
        for base in vars(cls).get("__orig_bases__", ()):
            origin, arguments = typing.get_origin(base), typing.get_args(base)
            is_hookable = isinstance(origin, type) and issubclass(origin, Hookable)
            if is_hookable and not hasattr(origin, SPEC_CLASS) and isinstance(arguments[0], type):
                setattr(cls, SPEC_CLASS, arguments[0])
        adopt_subclass(cls)

    @_with_hooks_hidden
    def __getstate__(self) -> object:
        return super().__getstate__()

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
        object.__setattr__(self, "hooks", hook_set_of(type(self)).shared)
        object.__setattr__(self, "_disposed", False)

    def _own_relay(self) -> HookRelay:
        return own_relay(self)
