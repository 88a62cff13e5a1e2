"""The fields of a definition: checking them against a class, and the functions among them."""

import contextlib
import dataclasses
import functools
import typing
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any, Final, Self, TypeAlias

from pydantic import BaseModel, ValidationError

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.expose import add_members, declared_field, has_members, remove_members
from modhost.core.exposure.introspection import field_aliases, field_hint
from modhost.core.faults.fault import summarize
from modhost.core.fs.files import Resource
from modhost.core.ownership.owner import current_owner
from modhost.core.ownership.resources import resource
from modhost.core.scheduling.future import Future
from modhost.core.text import did_you_mean, it_has, shorten
from modhost.core.values.data import without_references
from modhost.core.values.signatures import Parameter
from modhost.core.values.validation import parts_of

Fields: TypeAlias = dict[str, Any]


class Values(dict[str, Any]):
    """Fields by name, read as `old.hp` or as `old["hp"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no '{name}' among {', '.join(self)}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class FieldFunction(functools.partial[Any]):
    """A field's function, as a definition or a patch sees it. It runs as the mod that set it.

    If it fails, that is a fault of that mod, and the result is None. One that may wait returns a
    future, and runs whether or not that is awaited.
    """

    callback: Callback
    place: tuple[str, str, str] | None = None
    """Its registry, its definition and its field."""
    pickled_as: tuple[Any, ...] | None = None

    @classmethod
    def of(cls, callback: Callback) -> Self:
        function = cls(_start, callback) if callback.waits else cls(callback)
        function.callback = callback
        return function

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> Any:
        return self.pickled_as or super().__reduce__()


def _start(callback: Callback, *args: Any) -> Future[Any]:
    if isinstance(result := callback.call_or_start(*args), Future):
        return result
    done: Future[Any] = Future()
    done.finish(result)
    return done


def is_definition_class(cls: object) -> bool:
    return isinstance(cls, type) and (dataclasses.is_dataclass(cls) or issubclass(cls, BaseModel))


def as_fields(value: Any, what: str) -> Fields:
    value = without_references(value)
    if value is None or value == []:  # An empty Lua table may arrive as a list.
        return {}
    if not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        raise ModError(f"{what} must be a table of values by name, not {value!r:.60}.")
    return dict(value)


class FieldSet:
    """The fields that a registry's definitions have. This base class allows any."""

    def __init__(self, noun: str, required: Mapping[str, bool] | None = None) -> None:
        self.required: Final = required or {}
        """Whether each field that can be given must be."""
        self.key = "name"
        """The field that holds a definition's name, if there is such a field."""
        self.aliases: Mapping[str, str] = {}
        """The field that each of pydantic's aliases stands for."""
        self.originals: Final[dict[str, Any]] = {}
        """The game's own objects by name. A patched one keeps its class and its other fields."""
        self._noun: Final = noun
        self._is_open: Final = required is None
        self._parts: Final[dict[tuple[str, type], Parameter]] = {}

    def check_key(self, key: str) -> None:
        if not (self._is_open or key in self.required):
            hint = did_you_mean(key, self.required) or it_has(self.required)
            raise ModError(f"{self._noun} has no field '{shorten(key, 100)}'.{hint}")

    def check(self, key: str, value: Any) -> Any:
        """Return a value as it is stored."""
        return value

    def default(self, key: str) -> Any:
        """Return the value of a field that is not given, or None."""
        return None

    def build(self, name: str, fields: Fields) -> Any:
        return Values(fields)

    def build_part(self, key: str, cls: type, table: Fields) -> Any:
        """Return an object for the field `key`, or for a place inside it, from its fields."""
        if (key, cls) not in self._parts:
            self._parts[key, cls] = Parameter(key, cls)
        with self._validating(f"this '{key}'"):
            return self._parts[key, cls].check(table, self._noun)

    @contextlib.contextmanager
    def _validating(self, what: str) -> Iterator[None]:
        """Run the class's own checks. pydantic lets through most of what they may raise."""
        try:
            yield
        except ModError:
            raise
        except ValidationError as error:
            first = error.errors()[0]
            subject = f"'{first['loc'][0]}'" if first["loc"] else "it"
            raise ModError(f"{self._noun}: {subject} is not valid: {first['msg']}.") from None
        except Exception as error:
            raise ModError(f"{self._noun} cannot have {what}: {summarize(error)}") from None


class ClassFields(FieldSet):
    """Checks fields against a dataclass or a pydantic model, and builds instances of it."""

    def __init__(self, cls: Any, noun: str, key: str | None = None) -> None:
        super().__init__(noun, dict(_declared(cls)))
        if key is not None:
            super().check_key(key)
        self.key, self.aliases, self._is_keyed = key or "name", field_aliases(cls), key is not None
        self._cls: Final = cls
        self._parameters: Final[dict[str, Parameter]] = {}

    def check_key(self, key: str) -> None:
        if self._is_keyed and key == self.key:
            raise ModError(
                f"'{key}' of {self._noun} is its name, so it is not given. Leave it out."
            )
        super().check_key(key)

    def hint(self, key: str) -> Any:
        return field_hint(self._cls, key)

    def expose(self) -> None:
        """Let Lua read the class and those in its fields, unless the game has exposed them."""
        pending = [self._cls]
        while pending:
            if not has_members(cls := pending.pop()) and cls is not Resource:
                names = [name for name in _all_fields(cls) if not name.startswith("_")]
                declared = {name: field for name in names if (field := declared_field(cls, name))}
                members: dict[str, Any] = {
                    name: dataclasses.replace(field, writable=False)
                    for name, field in declared.items()
                }
                add_members(cls, members)
                if current_owner().is_mod:
                    current_owner().defer(functools.partial(remove_members, cls, members))
                inner = (part for name in names for part in parts_of(field_hint(cls, name)))
                pending += filter(is_definition_class, inner) if declared else ()

    def check(self, key: str, value: Any) -> Any:
        """Return a value as it is stored. A file is found in the running mod."""
        if key not in self._parameters:
            self._parameters[key] = Parameter(key, self.hint(key))
        parameter = self._parameters[key]
        parts = parts_of(parameter.annotation)
        if Resource in parts:
            return _with_files(value, key, is_optional=type(None) in parts)
        with self._validating(f"this '{key}'"):
            value = parameter.check(value, self._noun)
        signature = next((each for each in parts if _is_callable(each)), None)
        is_function = signature is not None and callable(value)
        return _callback(value, key, signature) if is_function else value

    def default(self, key: str) -> Any:
        if self.required.get(key, True):
            return None
        with self._validating(f"the default '{key}'"):
            if issubclass(self._cls, BaseModel):
                return self._cls.model_fields[key].get_default(call_default_factory=True)
            field = self._cls.__dataclass_fields__[key]
            is_made = field.default is dataclasses.MISSING
            return field.default_factory() if is_made else field.default

    def build(self, name: str, fields: Fields) -> Any:
        is_named = self._is_keyed or self.required.get(self.key)
        original = self.originals.get(name)
        given = {self.key: name, **fields} if is_named else dict(fields)
        cls = self._cls if original is None else type(original)
        if original is not None:
            given = (
                {key: getattr(original, key) for key, _ in _declared(cls)}
                | _extras(original)
                | given
            )
        if missing := [key for key, needed in self.required.items() if needed and key not in given]:
            raise ModError(f"{self._noun} requires the field '{missing[0]}'.")
        with self._validating("these fields"):
            return cls(**_by_alias(cls, given))


def _by_alias(cls: Any, fields: Fields) -> Fields:
    """Return fields under the names that a pydantic model takes them by."""
    config = getattr(cls, "model_config", None) or getattr(cls, "__pydantic_config__", {})
    declared, given = getattr(cls, "__pydantic_fields__", {}), Fields()
    for key, value in fields.items():
        alias = declared[key].validation_alias if key in declared else None
        alias = getattr(alias, "choices", [alias])[0]
        if alias is None or config.get("validate_by_alias") is False:
            alias = key
        *outer, last = getattr(alias, "path", [alias])
        functools.reduce(lambda table, part: table.setdefault(part, {}), outer, given)[last] = value
    return given


def _extras(instance: Any) -> Fields:
    return getattr(instance, "__pydantic_extra__", None) or {}


def _declared(cls: Any) -> Iterator[tuple[str, bool]]:
    if issubclass(cls, BaseModel):
        yield from ((name, field.is_required()) for name, field in cls.model_fields.items())
        return
    for each in dataclasses.fields(cls):
        if each.init:
            yield each.name, each.default is each.default_factory is dataclasses.MISSING


def _all_fields(cls: Any) -> list[str]:
    is_model = issubclass(cls, BaseModel)
    return list(cls.model_fields) if is_model else [each.name for each in dataclasses.fields(cls)]


def _with_files(value: Any, key: str, *, is_optional: bool) -> Any:
    if isinstance(value, list | tuple):
        return [_with_files(each, key, is_optional=is_optional) for each in value]
    if isinstance(value, Mapping):
        return {k: _with_files(each, key, is_optional=is_optional) for k, each in value.items()}
    if value is None and is_optional:
        return None
    if not isinstance(value, str | Resource) and not hasattr(value, "__fspath__"):
        raise ModError(f"'{key}' must be the name of a file, not {value!r:.60}.")
    file = resource(value)
    try:
        if current_owner().is_mod:
            file.read_bytes()
    except ModError as error:
        raise ModError(f"'{key}': {error.message}") from None
    return file


def _is_callable(annotation: Any) -> bool:
    return (typing.get_origin(annotation) or annotation) is Callable


def _callback(function: Callable[..., Any], key: str, signature: Any) -> Callback:
    returned = (typing.get_args(signature) or (Any,))[-1]
    cls = typing.get_origin(returned) or returned
    if isinstance(cls, type) and issubclass(cls, Awaitable):
        return Callback(function, key, waits=True)
    if returned in (None, type(None)):
        return Callback(function, key, returns=False)
    result = Parameter("return", returned)
    return Callback(function, key, adapt=lambda fn: lambda *args: result.check(fn(*args), key))
