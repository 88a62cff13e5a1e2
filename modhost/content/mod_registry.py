"""A registry that a mod makes. Other mods' definitions in it outlast that mod's restarts."""

from collections.abc import Mapping
from typing import Any, Final, NoReturn

from modhost.content.fields import ClassFields, Fields, FieldSet, Values
from modhost.content.registry import Registry
from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.functions import is_function
from modhost.core.fs.files import Resource
from modhost.core.ownership.owner import current_owner
from modhost.core.text import with_article
from modhost.core.values.data import deep_copy
from modhost.core.values.validation import describe_value

_KINDS: Final[list[tuple[Any, str]]] = [
    (bool, "true or false"),
    (int | float, "a number"),
    (str | Resource, "a string"),
    (list | tuple | dict, "a table"),
]


class FrozenValues(Values):
    """A definition in a mod's registry."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ModError("a definition cannot be changed. Use its registry's patch.")

    __setitem__ = __delitem__ = update = pop = popitem = clear = setdefault = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


class DefaultFields(FieldSet):
    """Fields that take their default's kind. One whose default is false takes a function too."""

    def __init__(self, defaults: Mapping[str, Any], noun: str) -> None:
        super().__init__(noun, dict.fromkeys(defaults, False))
        self.defaults: Final = {key: _stored(key, deep_copy(v)) for key, v in defaults.items()}

    def check(self, key: str, value: Any) -> Any:
        default = self.defaults[key]
        is_optional_function = default is False and is_function(value)
        if default is not None and _kind(value) != _kind(default) and not is_optional_function:
            problem = f"must be {_kind(default)}, not {describe_value(value)}"
            raise ModError(f"{self._noun}: '{key}' {problem}.")
        return _stored(key, value)

    def default(self, key: str) -> Any:
        return self.defaults.get(key)

    def build(self, name: str, fields: Fields) -> FrozenValues:
        return FrozenValues({"name": name} | fields)


class ModRegistry(Registry[Any]):
    """A mod's own registry."""

    __noun__ = "registry"

    def __init__(self, name: str) -> None:
        super().__init__(name, FrozenValues)

    def declare(self, fields: Mapping[str, Any] | type) -> None:
        """Set the fields, from defaults or a class, and build the definitions again."""
        self._defaults: Fields = {}
        if isinstance(fields, type):
            self.field_set = by_class = ClassFields(fields, with_article(self.noun))
            by_class.expose()
            # The class must leave with its mod, so until the next one they are plain values.
            names = dict.fromkeys(self.field_set.required)
            current_owner().defer(lambda: self.declare(names))
        else:
            self.field_set = by_default = DefaultFields(fields, with_article(self.noun))
            self._defaults = by_default.defaults
        self.store.rebuild_all()

    def prepare_class(self) -> None:
        self.declare({})

    def build(self, name: str, fields: Fields) -> Any:
        return super().build(name, self._defaults | fields)

    def defaults_of(self, definition: Any) -> Fields:
        if isinstance(definition, FrozenValues):
            return {key: definition[key] for key in self._defaults}
        return super().defaults_of(definition)


def _stored(key: str, value: Any) -> Any:
    return Callback(value, key) if is_function(value) else value


def _kind(value: Any) -> str:
    if is_function(value) or isinstance(value, Callback):
        return "a function"
    return next((words for cls, words in _KINDS if isinstance(value, cls)), "an object")
