"""A registry that a mod makes, whose fields are declared by their defaults."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Final, NoReturn

from modhost.content.fields import Fields, Values
from modhost.content.registry import Registry
from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.functions import is_function
from modhost.core.text import did_you_mean, it_has, with_article
from modhost.core.values.data import deep_copy, size_of
from modhost.core.values.validation import describe_value

_KINDS: Final[list[tuple[Any, str]]] = [
    (bool, "true or false"),
    (int | float, "a number"),
    (str, "a string"),
    (list | tuple | dict, "a table"),
]


class FrozenValues(Values):
    """A definition in a mod's registry."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ModError("a definition cannot be changed. Use its registry's patch.")

    __setitem__ = __delitem__ = update = pop = popitem = clear = setdefault = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


class ModRegistry(Registry[FrozenValues]):
    """A mod's own registry. A field takes its default's kind, and one of false a function too."""

    __noun__ = "registry"

    def __init__(self, name: str) -> None:
        super().__init__(name, FrozenValues)
        self._defaults: Fields = {}

    def declare(self, defaults: Mapping[str, Any]) -> None:
        """Set the fields. Other mods' definitions from before its mod restarted are built again."""
        self._defaults = {key: _stored(key, deep_copy(value)) for key, value in defaults.items()}
        for name, entry in list(self.entries().items()):
            definition = self.build(name, entry.version.fields)
            entry.version = dataclasses.replace(entry.version, definition=definition)
            self._refresh(name)

    def prepare_class(self) -> None:
        pass

    def check_fields(self, name: str, fields: Fields) -> Fields:
        subject = with_article(self.noun)
        for key, value in fields.items():
            if key not in self._defaults:
                hint = did_you_mean(key, self._defaults) or it_has(self._defaults)
                raise ModError(f"{subject} has no field '{key}'.{hint}")
            default = self._defaults[key]
            is_optional_function = default is False and is_function(value)
            if default is not None and _kind(value) != _kind(default) and not is_optional_function:
                problem = f"must be {_kind(default)}, not {describe_value(value)}"
                raise ModError(f"{subject}: '{key}' {problem}.")
        most = self.limits.definition_length
        self.limits.check("definition_length", size_of(fields, most), f"'{name}' has too much data")
        return {key: _stored(key, deep_copy(value)) for key, value in fields.items()}

    def build(self, name: str, fields: Fields) -> FrozenValues:
        return FrozenValues({"name": name} | self.with_functions(name, self._defaults | fields))

    def defaults_of(self, definition: FrozenValues) -> Fields:
        return {key: definition[key] for key in self._defaults}


def _stored(key: str, value: Any) -> Any:
    return Callback(value, key) if is_function(value) else value


def _kind(value: Any) -> str:
    if is_function(value) or isinstance(value, Callback):
        return "a function"
    return next((words for cls, words in _KINDS if isinstance(value, cls)), "an object")
