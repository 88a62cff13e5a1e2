"""The parts of the mod API that must run in the guest. Everything else is made from `@expose`."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, Final, TypeVar

from modhost.core.errors import ModError
from modhost.core.exposure.expose import Exposed
from modhost.core.ownership.owner import Registration
from modhost.core.state.randomness import Xoshiro256
from modhost.core.state.values import ModValues
from modhost.core.text import did_you_mean, printable
from modhost.core.values.data import deep_copy
from modhost.sandbox.guest import link, proxies
from modhost.sandbox.guest.link import ByReference, NotInSandboxError, request
from modhost.sandbox.guest.proxies import CLASS_NUMBER, HostObject

T = TypeVar("T")

values: Final = ModValues()
random: Final = Xoshiro256()


class GuestMod(HostObject):
    """The members of `mod` whose values stay in the guest."""

    __slots__ = ()

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("storage", "persistent"):
            return super().__setattr__(name, value)
        if not isinstance(value, dict):
            raise ModError(f"mod.{name} must stay a dict, not {type(value).__name__}.")
        getattr(self, name)
        return setattr(values, name, value if type(value) is dict else dict(value))

    @property
    def storage(self) -> dict[Any, Any]:
        return values.storage

    @property
    def persistent(self) -> dict[Any, Any]:
        request("use_persistent")
        return values.persistent

    @property
    def random(self) -> Xoshiro256:
        return random

    def data(self, obj: object) -> dict[Any, Any]:
        return values.data(obj)

    def log(self, text: object) -> None:
        request("call", self.__handle__, "log", [str(text)])

    def storable(self, name: str, cls: T) -> T:
        if not isinstance(cls, type):
            request("call", self.__handle__, "storable", [name, cls])
            values.add_function(name, cls)
        elif issubclass(cls, HostObject):
            raise NotInSandboxError("a sandboxed mod can store an event or a service only as data.")
        else:
            values.add_class(name, cls)
        return cls

    def add(self, subsystem: Any) -> Any:
        if inspect.isclass(subsystem):
            raise ModError(f"mod.add needs an instance: write {subsystem.__name__}().")
        is_client = bool(getattr(subsystem, "client", False))
        return request("add_subsystem", ByReference(subsystem), is_client)


class GuestSubsystem:
    """Stands in for `Subsystem`."""

    client: ClassVar[bool] = False


class ServiceProxy(HostObject):
    """Stands in for `Service`. The mod's own gets its half in the host when it needs it."""

    __repr__, __str__ = object.__repr__, object.__str__
    __iter__ = None

    def __new__(cls, *args: Any, **keywords: Any) -> Any:
        return object.__new__(cls)

    def __setattr__(self, name: str, value: Any) -> None:
        is_others = CLASS_NUMBER in vars(type(self)) and type(self) is not ServiceProxy
        (HostObject if is_others else object).__setattr__(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name == "__handle__":
            proxies.adopt(self, request("new_service", ByReference(self)))
            return self.__handle__
        if CLASS_NUMBER in vars(type(self)) or not name.startswith("_"):
            return super().__getattr__(name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def serialize(self) -> Any:
        return None

    def deserialize(self, data: Any) -> None:
        return None


def _decorator(name: str) -> Callable[..., Any]:
    """Return a stand-in that notes a decorator, for the host to apply as the function crosses."""

    def decorator(*args: Any, **keywords: Any) -> Any:
        def mark(function: Any) -> Any:
            vars(function).setdefault(link.MARKS, []).append([name, args, keywords])
            return function

        if args and inspect.isfunction(function := args[0]):
            if name != "hookimpl":
                raise ModError(f"@{name} needs parentheses: write @{name}().")
            args = ()
            return mark(function)
        return mark

    return decorator


NAMES: Final[dict[str, Any]] = {
    **{name: _decorator(name) for name in ("hookimpl", "listener", "custom_event", "scheduled")},
    **{each.__name__: each for each in (did_you_mean, printable, deep_copy)},
    "Exposed": Exposed,
    "expose": lambda member=None, /, **options: member or (lambda each: each),
}
"""The public names of `modhost` that are neither classes nor the host's own functions."""

proxies.own_classes.update(
    {
        "modhost.host.mod.Mod": GuestMod,
        "modhost.events.subsystem.Subsystem": GuestSubsystem,
        "modhost.services.service.Service": ServiceProxy,
    }
)
# A save names this one method, which is then the same for every handle.
Registration.cancel = proxies.method("cancel")  # type: ignore[method-assign]
