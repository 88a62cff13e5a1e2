"""Events: typed ones are pydantic models, and plain ones have whatever fields they are given."""

from __future__ import annotations

import contextlib
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, ClassVar, Final, Self, TypeAlias, TypeGuard

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import SchemaValidator

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.expose import Field, class_cache, expose
from modhost.core.exposure.foreign import ForeignFunction
from modhost.core.exposure.introspection import annotations_of
from modhost.core.faults.fault import MOD_MARK
from modhost.core.ownership.owner import current_owner
from modhost.core.text import did_you_mean, shorten
from modhost.core.values.containers import are_equal, merged
from modhost.core.values.data import SCALARS, Record, deep_copy, size_of
from modhost.core.values.schemas import NOT_A_NUMBER, confined, for_mods
from modhost.core.values.validation import parts_of
from modhost.events.payload import FROM_LUA, FieldValue, check_size

Fields: TypeAlias = Annotated[Mapping[str, Any], FROM_LUA]

_ALL_CALLED: Final[Iterator[Any]] = iter(())
_MUTABLE: Final = (list, dict, set, tuple)
"""A tuple may hold a list."""
_set: Final = object.__setattr__


class EventBase(Record):
    """The base of all events. The fields are the `__dict__`, so reading one is fast."""

    __slots__ = ()
    __noun__ = "event"
    __has_containers__: ClassVar[bool] = False
    """Whether its type may have fields that a listener can change in place."""

    @expose
    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    @expose
    def __setitem__(self, key: str, value: FieldValue) -> None:
        self.update({key: value})

    def __contains__(self, key: str) -> bool:
        return key in vars(self)

    def __weight__(self) -> int:
        return size_of(self, current_owner().limits.value_bytes)

    @expose
    def set(self, key: str, value: FieldValue) -> None:
        """Change one field."""
        self.update({key: value})

    @expose
    def update(self, values: Fields) -> None:
        """Change several fields. If the event's type refuses one, none is changed."""
        raise NotImplementedError

    @expose
    def to_dict(self) -> dict[str, Any]:
        """Return a copy of the fields."""
        return {key: deep_copy(value) for key, value in vars(self).items()}

    @expose
    def clone(self) -> Self:
        """Return a copy that shares only game objects with this event."""
        raise NotImplementedError

    @expose
    def stop(self) -> None:
        """Keep later listeners from running."""
        deque(getattr(self, "_remaining_listeners", ()), maxlen=0)  # Exhausts the iterator.

    @expose
    def prevent(self) -> None:
        """Ask the sender to skip its default action. Later listeners still run."""
        _set(self, "_prevented", True)

    @property
    @expose
    def prevented(self) -> bool:
        """Whether a listener has called `prevent`."""
        return getattr(self, "_prevented", False)


_RESERVED: Final = frozenset(name for name in vars(EventBase) if not name.startswith("_"))


class PlainEvent(EventBase):
    """An event with no declared type, which may have any fields."""

    __slots__ = ("__dict__", "__weakref__", "_prevented", "_remaining_listeners", "event_name")

    def __init__(self, name: str, fields: Mapping[str, Any] | None = None) -> None:
        self.event_name = name
        """The name that listeners are matched by."""
        self._prevented = False
        self._remaining_listeners = _ALL_CALLED
        if fields is not None:
            self.__dict__ = fields = dict(fields)
            if not _RESERVED.isdisjoint(fields):
                _refuse_reserved(fields)

    def __repr__(self) -> str:
        return f"<event {self.event_name} {vars(self)}>"

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        """Iterate over names and values, as a typed event does."""
        return iter(vars(self).items())

    def __eq__(self, other: object) -> bool:
        return vars(self) == (vars(other) if isinstance(other, PlainEvent) else other)

    __hash__ = None  # type: ignore[assignment]

    def update(self, values: Fields) -> None:
        _refuse_reserved(values)
        fields = vars(self)
        if not all(key in fields and type(values[key]) in SCALARS for key in values):
            check_size({**fields, **values})
            values = {key: _kept(fields.get(key), item) for key, item in values.items()}
        fields.update(values)

    def clone(self) -> Self:
        copy = type(self)(self.event_name, self.to_dict())
        copy._prevented = self._prevented
        return copy


class Event(EventBase, BaseModel):
    """The base of typed events: `class Burn(Event)` or `class Burn(Event, name="burn")`.

    Events are matched by name, which is `modid:Class` unless the class sets one.
    """

    __slots__ = ("_prevented", "_remaining_listeners")
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid", populate_by_name=True)

    event_name: ClassVar[str] = ""
    """The name that listeners are matched by."""
    event_mod: ClassVar[str | None] = None
    """The id of the mod that defined the type, or None for the game."""

    def __init_subclass__(cls, name: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.event_mod = getattr(sys.modules.get(cls.__module__), MOD_MARK, None)
        default = f"{cls.event_mod}:{cls.__name__}" if cls.event_mod else cls.__name__
        cls.event_name = name or vars(cls).get("event_name") or default
        _refuse_reserved(annotations_of(cls))

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        types = (each.annotation for each in cls.model_fields.values())
        cls.__has_containers__ = not all(each in (int, float, str, bool) for each in types)

    def __getitem__(self, key: str) -> Any:
        if key not in vars(self):
            hint = did_you_mean(key, vars(self))
            raise ModError(f"the event {self.event_name} has no field '{key}'.{hint}")
        return vars(self)[key]

    def __setattr__(self, key: str, value: Any) -> None:
        if key.startswith("_"):
            super().__setattr__(key, value)
        else:
            self.update({key: value})

    def update(self, values: Fields) -> None:
        fields, is_frozen = type(self).model_fields, self.model_config.get("frozen")
        for key in values:
            if key in fields and (is_frozen or fields[key].frozen):
                raise ModError(f"'{key}' of the event {self.event_name} cannot be changed.")
        # Validate a new event, since pydantic runs a model's validators only after it assigns.
        old, new = vars(self), vars(self.build(values, kept=vars(self)))
        _set(self, "__dict__", {key: _kept(old.get(key), item) for key, item in new.items()})
        self.model_fields_set.update(values)

    def __describe_field__(self, key: str) -> tuple[Field, Callable[[Any], object] | None]:
        cls = type(self)
        if (declared := cls.model_fields.get(key)) is None:
            return super().__describe_field__(key)
        decorators = cls.__pydantic_decorators__
        has_rules = declared.metadata or decorators.field_validators or decorators.model_validators
        writable = not (cls.model_config.get("frozen") or declared.frozen)
        return Field(lambda: declared.annotation, writable), cls._revalidate if has_rules else None

    def _revalidate(self) -> None:
        """Check the fields again after a change in place, and convert their items."""
        old, new = vars(self), vars(self.build({}, kept=vars(self)))
        old.update({key: merged(old.get(key), item) for key, item in new.items()})

    def clone(self) -> Self:
        copy = self.model_copy(update=self.to_dict())
        _set(copy, "_prevented", self.prevented)
        return copy

    @classmethod
    def build(cls, fields: Mapping[str, Any], *, kept: Mapping[str, Any] | None = None) -> Self:
        if is_mod := current_owner().is_mod:
            cls._refuse_nan(fields)
        fields = {**kept, **fields} if kept else fields
        try:
            return cls._validate_for_mod(fields) if is_mod else cls.model_validate(fields)
        except ValidationError as errors:
            error = min(errors.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(map(str, error["loc"]))
        if error["type"] == "extra_forbidden":
            problem = f"has no field '{key}'.{did_you_mean(key, cls.model_fields)}"
        elif error["type"] == "missing":
            problem = f"requires the field '{key}'."
        else:
            value = f"{shorten(repr(error['input']), 60)} as '{key}'" if key else "these values"
            problem = f"cannot have {value}: {error['msg'].removeprefix('Value error, ')}."
        raise ModError(f"the event {cls.event_name} {problem}")

    @classmethod
    def _refuse_nan(cls, fields: Mapping[str, Any]) -> None:
        for key, value in fields.items():
            items = (
                value.values() if type(value) is dict else value if type(value) is list else [value]
            )
            if any(type(each) is float and each != each for each in items):
                declared = cls.model_fields.get(key)
                if declared and float in parts_of(declared.annotation):
                    raise ModError(f"'{key}' of the event {cls.event_name} {NOT_A_NUMBER}")

    @classmethod
    def _validate_for_mod(cls, fields: Mapping[str, Any]) -> Self:
        """Try the model's own validator first, which is faster, unless it has a path to confine."""
        cache = class_cache(cls)
        if Event not in cache:
            cls.model_rebuild()
            schema = cls.__pydantic_core_schema__
            cache[Event] = (
                confined(schema) is schema,
                SchemaValidator(for_mods(schema, strict=False)),
            )
        may_use_own, validator = cache[Event]
        if may_use_own:
            with contextlib.suppress(ValidationError):
                return cls.model_validate(fields)
        event: Self = validator.validate_python(fields)
        return event


AnyEvent: TypeAlias = Event | PlainEvent


def is_model(kind: object) -> TypeGuard[type[BaseModel]]:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def event_type(model: type[BaseModel]) -> type[Event]:
    """Return `model` if it is an `Event`, or else a cached subclass of both."""
    if issubclass(model, Event):
        return model
    if "__event_type__" not in vars(model):
        names = {"__module__": model.__module__, "__qualname__": model.__qualname__}
        name = getattr(model, "event_name", None)
        model.__event_type__ = type(model.__name__, (Event, model), names, name=name)  # type: ignore[attr-defined]
    subclass: type[Event] = model.__event_type__  # type: ignore[attr-defined]
    return subclass


def as_event(model: BaseModel) -> Event:
    return model if isinstance(model, Event) else event_type(type(model)).build(vars(model))


def call_checking_changes(listener: Callback, event: Event) -> None:
    """Call a listener, and take back what it changed in place if the event's type refuses that."""
    if not listener.owner.is_mod or isinstance(listener.function, ForeignFunction):
        listener.fn(event)  # Changes through the bridge are checked as they are made.
        return
    before = {key: deep_copy(each) for key, each in vars(event).items() if type(each) in _MUTABLE}
    try:
        listener.fn(event)
    finally:
        fields = vars(event)
        if not all(_is_unchanged(fields[key], before[key]) for key in before):
            try:
                event._revalidate()
            except ModError:
                fields.update({key: merged(fields[key], before[key]) for key in before})
                raise


def _is_unchanged(old: Any, new: Any) -> bool:
    return type(new) is type(old) and are_equal(old, new)


def _kept(old: Any, new: Any) -> Any:
    """Return `old` if it is an equal container, so that views of it and aliases stay live."""
    if type(old) in _MUTABLE and _is_unchanged(old, new):
        return merged(old, new)
    return new


def _refuse_reserved(fields: Mapping[str, Any]) -> None:
    if reserved := _RESERVED.intersection(fields):
        key = min(reserved)
        raise ModError(f"an event cannot have a field '{key}', which is one of its methods.")
