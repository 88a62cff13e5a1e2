"""The host's own types for a sandboxed mod's annotations, events and dataclasses.

A type crosses as a list of its kind and its parts. It never crosses as text, which `typing` would
evaluate.
"""

import collections.abc
import enum
import functools
import itertools
import operator
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Annotated, Any, Final, Literal

import pydantic

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.introspection import clear_typing_caches
from modhost.core.faults.fault import MOD_MARK
from modhost.core.limits import FixedLimit
from modhost.core.values.data import SCALARS
from modhost.core.values.signatures import Parameter
from modhost.events.event import Event
from modhost.events.queues import EventReader, EventWriter
from modhost.sandbox.classes import GuestClasses

DECLARED_TYPES: Final = FixedLimit(
    1_000, "event types of one sandboxed mod", "Define each once, at the top level."
)
IS_REFUSAL: Final = "is_refusal"
"""The attribute of an error that was a `ValueError` in the guest, as a validator raises."""
_PLAIN: Final[dict[str, Any]] = {
    "any": Any,
    **{each.__name__: each for each in (int, float, bool, str, bytes, type(None))},
    "Callable": Callable[..., Any],
}
_GENERIC: Final[dict[str, Any]] = {
    **{each.__name__: each for each in (list, dict, set, frozenset, tuple)},
    **{name: getattr(collections.abc, name) for name in ("Sequence", "Mapping", "Iterable")},
}
_CONSTRAINTS: Final = frozenset(
    {"gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern", "strict"}
)
_FIELD_OPTIONS: Final = _CONSTRAINTS | {"default", "frozen", "description"}
_modules: Final = itertools.count(1)


class Declarations:
    """Makes the types of one mod. They are in a module of its own, as with full rights."""

    def __init__(self, mod_id: str, classes: GuestClasses) -> None:
        self._classes = classes
        self._module = ModuleType(f"_modhost_sandbox_{next(_modules)}")
        setattr(self._module, MOD_MARK, mod_id)
        self._count = 0

    def close(self) -> None:
        sys.modules.pop(self._module.__name__, None)
        clear_typing_caches()

    def annotation(self, written: Any) -> Any:
        kind, *parts = written
        if kind in _PLAIN or kind == "...":
            return _PLAIN.get(kind, ...)
        if kind == "literal" and all(type(each) in (*SCALARS, str) for each in parts):
            return Literal[tuple(parts)]
        if kind == "constrained":
            return Annotated[self.annotation(parts[0]), pydantic.Field(**_only(parts[1]))]
        if kind == "class":
            return self._class(*parts)
        inner = tuple(map(self.annotation, parts))
        if kind == "union":
            return functools.reduce(operator.or_, inner)
        return _GENERIC[kind][inner] if inner else _GENERIC[kind]

    def check(self, written: Any, value: Any, field: str, title: str) -> Any:
        """Check what another mod assigns to a field of the mod's own object."""
        return Parameter(str(field), self.annotation(written)).check(value, str(title))

    def model(self, name: str, base: Any, fields: dict[str, Any], options: dict[str, Any]) -> int:
        """Make an event type or, with no `base`, the model of a dataclass. Return its number."""
        self._count += 1
        DECLARED_TYPES.check(self._count)
        if not (base is None or issubclass(base, Event)):
            raise ModError(f"{name} cannot extend this class.")
        for field in fields:
            is_taken = hasattr(base or pydantic.BaseModel, field) or field == "Config"
            if is_taken or field.startswith(("_", "model_")) or not field.isidentifier():
                raise ModError(f"{name} cannot have a field '{field}'. Choose another name.")
        keywords: dict[str, Any] = {"frozen": bool(options.get("frozen")), "extra": "forbid"}
        definitions: dict[str, Any] = {
            field: (self.annotation(written), pydantic.Field(**_only(more, _FIELD_OPTIONS)))
            for field, (written, more) in fields.items()
        }
        sys.modules[self._module.__name__] = self._module
        try:
            cls = pydantic.create_model(
                str(name)[:200],
                __base__=base,
                __module__=self._module.__name__,
                __validators__={
                    f"validator_{self._count}_{n}": _validator(*each)
                    for n, each in enumerate(options.get("validators", ()))
                },
                __cls_kwargs__=keywords | {"name": str(options["name"])} if base else keywords,
                **definitions,
            )
        except pydantic.PydanticUserError as error:
            raise ModError(f"{name} is not a valid model: {error.message}") from None
        if base is None:
            cls.__declared_by_value__ = True
        return self._classes.number_of(cls)

    def _class(self, number: int, *parts: Any) -> Any:
        cls: Any = self._classes.by_number[number]
        if cls in (EventReader, EventWriter) and parts:
            kind = self._classes.as_value(parts[0][1]) if parts[0][0] == "class" else None
            named = Literal[kind] if isinstance(kind, str) else kind
            return cls[named or self.annotation(parts[0])]
        if issubclass(cls, Event | enum.Enum) or hasattr(cls, "__declared_by_value__"):
            return cls
        # pydantic would make one from a dict, and so run the game's constructor.
        return Annotated[Any, pydantic.AfterValidator(functools.partial(_instance_of, cls))]


def _instance_of(cls: type, value: Any) -> Any:
    if not isinstance(value, cls):
        raise ValueError(f"it must be an instance of {cls.__name__}")
    return value


def _only(options: dict[str, Any], allowed: frozenset[str] = _CONSTRAINTS) -> dict[str, Any]:
    if unknown := options.keys() - allowed:
        raise ModError(f"in a sandboxed mod, Field takes no '{min(unknown)}'. Leave it out.")
    # A pattern as text is matched in linear time.
    return options | ({"pattern": str(options["pattern"])} if "pattern" in options else {})


def _validator(function: Callable[..., Any], mode: Any, fields: list[str]) -> Any:
    callback = Callback(function, "a validator", owner=getattr(function, "owner", None))

    def validate(value: Any) -> Any:
        try:
            result = callback.invoke(value)
        except ModError as error:
            if getattr(error, IS_REFUSAL, False):
                raise ValueError(error.message.partition(": ")[2]) from None
            raise
        return result if callback.owner.alive and (fields or mode == "before") else value

    if fields:
        return pydantic.field_validator(*fields, mode=mode)(validate)  # type: ignore[no-untyped-call]
    if mode == "before":
        return pydantic.model_validator(mode="before")(staticmethod(validate))
    return pydantic.model_validator(mode="after")(validate)
