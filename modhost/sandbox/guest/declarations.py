"""Types as a sandboxed mod declares them. The host makes the real ones, and validates."""

import collections.abc
import contextlib
import dataclasses
import enum
import types
import typing
from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Final, Literal

from modhost.core.exposure.introspection import annotations_of, field_hint, hints_of, is_alias
from modhost.core.values.data import Record
from modhost.sandbox.guest import link, proxies
from modhost.sandbox.guest.link import NotInSandboxError, request
from modhost.sandbox.guest.proxies import CLASS_NUMBER, HostObject

_PLAIN: Final = (int, float, bool, str, bytes, types.NoneType, collections.abc.Callable)
_GENERIC: Final = (
    *(list, dict, set, frozenset, tuple),
    *(collections.abc.Sequence, collections.abc.Mapping, collections.abc.Iterable),
)
_DEEPEST: Final = 16


class FieldInfo:
    """Stands in for `pydantic.Field`."""

    def __init__(self, default: Any = ..., **options: Any) -> None:
        if factory := options.pop("default_factory", None):
            default = factory()  # pydantic copies a default for each instance.
        self.options = options | ({} if default is ... else {"default": default})


@dataclasses.dataclass
class Validator:
    """A method with `pydantic.field_validator` or `pydantic.model_validator`."""

    mode: str
    fields: tuple[str, ...]
    function: Any = None

    def __call__(self, function: Any) -> "Validator":
        if self.mode not in ("before", "after"):
            raise NotInSandboxError(f"a sandboxed mod has no validator of the mode '{self.mode}'.")
        self.function = getattr(function, "__func__", function)
        return self

    def for_host(self, cls: type) -> list[Any]:
        takes_class = self.fields or self.mode == "before"
        function = types.MethodType(self.function, cls) if takes_class else self.function
        return [function, self.mode, list(self.fields)]


class GuestEventBase(HostObject, Record):
    """Any event. Its fields are on the host."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        """Give the fields as `__dict__`, even in a subclass that has one of its own."""
        return self.to_dict() if name == "__dict__" else object.__getattribute__(self, name)

    def __eq__(self, other: object) -> bool:
        return vars(self) == (vars(other) if isinstance(other, GuestEventBase) else other)

    __hash__ = HostObject.__hash__

    def __repr__(self) -> str:
        return f"<event {type(self).__name__} {vars(self)}>"


class GuestEvent(GuestEventBase):
    """The base of typed events, and the stand-in for `pydantic.BaseModel`."""

    __slots__ = ()

    def __init_subclass__(cls, name: str = "", frozen: bool = False) -> None:
        if CLASS_NUMBER in vars(cls):  # It is the stand-in for one of the host's.
            return
        own = vars(cls)
        fields = {}
        for field in annotations_of(cls):
            if not field.startswith("_") and not _is_class_variable(hint := field_hint(cls, field)):
                fields[field] = _declared(hint, own.get(field, FieldInfo()))
                setattr(cls, field, _field(field, hint))
        options = {
            "name": name or own.get("event_name", ""),
            "frozen": frozen or own.get("model_config", {}).get("frozen", False),
            "validators": [each.for_host(cls) for each in own.values() if type(each) is Validator],
        }
        base = next(each for each in cls.__mro__[1:] if issubclass(each, GuestEvent))
        number = _declare(cls, base, fields, options)
        cls.event_name = request("class", number)["event_name"]  # type: ignore[attr-defined]

    def model_dump(self) -> dict[str, Any]:
        return vars(self)


def _field(name: str, hint: Any) -> property:
    """Return the property of a field, which gives back the mod's own class as it was declared."""
    cls = typing.get_origin(hint) or hint
    if isinstance(cls, enum.EnumType) or cls is collections.Counter:
        return property(lambda self: cls(self[name]))
    if isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return property(lambda self: cls(*self[name]))
    return property(lambda self: self[name])


def _declare(cls: type, base: type | None, fields: dict[str, Any], options: dict[str, Any]) -> int:
    if base is GuestEvent and CLASS_NUMBER not in vars(base):
        request("imported", "modhost", "Event")
    number: int = request("declare", cls.__name__, base, fields, options)
    proxies.classes[number] = cls
    type.__setattr__(cls, CLASS_NUMBER, number)
    return number


def _declared(hint: Any, default: Any) -> list[Any]:
    options = default.options if isinstance(default, FieldInfo) else {"default": default}
    return [written(hint), options]


def _is_class_variable(hint: Any) -> bool:
    return (typing.get_origin(hint) or hint) is ClassVar


def written(hint: Any, depth: int = 0) -> list[Any]:
    """Return an annotation as it crosses. What the host has no type for accepts anything."""

    def inner(parts: Any) -> Iterator[Any]:
        return (written(each, depth + 1) for each in parts)

    hint = types.NoneType if hint is None else hint
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if depth > _DEEPEST or hint is ...:
        return ["..." if hint is ... else "any"]
    if is_alias(hint):
        return written(hint.__value__, depth + 1)
    if origin is Annotated:
        options = {k: v for e in parts if type(e) is FieldInfo for k, v in e.options.items()}
        return ["constrained", written(parts[0], depth), options]
    if origin is Literal:
        return ["literal", *parts]
    if origin in (typing.Union, types.UnionType):
        return ["union", *inner(parts)]
    if origin in _PLAIN or origin in _GENERIC:
        return [origin.__name__, *inner(parts if origin in _GENERIC else ())]
    if isinstance(origin, type) and CLASS_NUMBER in vars(origin):
        return ["class", vars(origin)[CLASS_NUMBER], *inner(parts)]
    if isinstance(hint, enum.EnumType) and all(type(e.value) in (int, str) for e in hint):  # type: ignore[var-annotated]
        return ["literal", *hint]
    return ["any"]


def hints(function: Callable[..., Any]) -> dict[str, list[Any]]:
    with contextlib.suppress(TypeError):
        return {name: written(hint) for name, hint in hints_of(function).items()}
    return {}


def _convert(value: Any) -> tuple[str, Any] | None:
    """Declare a dataclass that the mod passes as a class, as to `mod.new_registry`."""
    if not (isinstance(value, type) and dataclasses.is_dataclass(value)):
        return None
    fields = {}
    for each in (each for each in dataclasses.fields(value) if each.init):
        default = ... if each.default is dataclasses.MISSING else each.default
        factory = None if each.default_factory is dataclasses.MISSING else each.default_factory
        info = FieldInfo(default, default_factory=factory)
        fields[each.name] = _declared(field_hint(value, each.name), info)
    # An instance is made whenever one crosses, so being given one runs its `__post_init__`.
    validators = [[lambda instance: None, "after", []]] * hasattr(value, "__post_init__")
    return "c", _declare(value, None, fields, {"frozen": True, "validators": validators})


def pydantic_module() -> types.ModuleType:
    """Return what a sandboxed mod gets for `import pydantic`."""

    def missing(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise NotInSandboxError(f"a sandboxed mod has no pydantic.{name}.")

    module = types.ModuleType("pydantic")
    vars(module).update(
        BaseModel=GuestEvent,
        ConfigDict=dict,
        ValidationError=ValueError,
        Field=FieldInfo,
        field_validator=lambda *fields, mode="after": Validator(mode, fields),
        model_validator=lambda *, mode: Validator(mode, ()),
        __getattr__=missing,
    )
    return module


link.converters.append(_convert)
proxies.own_classes["modhost.events.event.EventBase"] = GuestEventBase
proxies.own_classes["modhost.events.event.Event"] = GuestEvent
