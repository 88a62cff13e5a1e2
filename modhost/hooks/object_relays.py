"""Finding an object's relay, where its class has no `hooks` attribute to keep that in.

The relay must die with the object even if a hook refers to the object, and must not show in
`vars`, a copy or a pickle. So it hangs on the object's `__dict__`, and not in it.
"""

import weakref
from collections.abc import Callable
from typing import Any, Final

from pydantic import BaseModel

from modhost.core.ownership.calls import weakly
from modhost.hooks.hook_set import hook_set_of
from modhost.hooks.relay import HookRelay

_relays: Final[dict[int, tuple[Callable[[], HookRelay | None], object]]] = {}
"""By the identity of the object: what returns its relay, and what notices that it is gone."""


class _Fields(dict[str, Any]):
    """An object's `__dict__`, with its relay beside the items."""

    __slots__ = ("relay",)
    relay: HookRelay

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())


def relay_of(target: Any) -> HookRelay:
    """Return the relay that fires an object's hooks."""
    if (entry := _relays.get(id(target))) and (relay := entry[0]()):
        return relay
    hook_set = type(target).__hook_set__
    return target.hooks if hook_set.has_attribute else hook_set.shared  # type: ignore[no-any-return]


def own_relay(target: Any) -> HookRelay:
    """Return the relay that holds the hooks of one object, or of a whole class."""
    if isinstance(target, type):
        return hook_set_of(target).class_relay
    hook_set = hook_set_of(type(target))
    if (relay := relay_of(target)) is hook_set.shared:
        relay = hook_set.relay_class()
        if hook_set.has_attribute:
            object.__setattr__(target, "hooks", relay)
        else:
            _remember(target, relay)
    return relay


def _remember(target: Any, relay: HookRelay) -> None:
    key = id(target)

    def forget(*_: object) -> None:
        _relays.pop(key, None)

    # pydantic replaces a model's `__dict__` when it validates an assignment.
    if hasattr(target, "__dict__") and not isinstance(target, BaseModel):
        fields = _Fields(vars(target))
        fields.relay = relay
        object.__setattr__(target, "__dict__", fields)
        _relays[key] = weakref.ref(relay), weakly(target, forget)
    else:
        _relays[key] = lambda: relay, weakly(target, forget)
        relay._on_empty = forget  # type: ignore[method-assign]
