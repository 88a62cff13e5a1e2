"""Binding positional arguments, from Lua or a script, to a Python function's parameters."""

import copy
import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final, Self

from modhost.core.errors import ModError
from modhost.core.exposure.expose import generation
from modhost.core.exposure.foreign import BY_REFERENCE, TableReference
from modhost.core.exposure.introspection import hints_of, signature_of
from modhost.core.text import did_you_mean
from modhost.core.values import validation
from modhost.core.values.converters import key_order
from modhost.core.values.data import SCALARS, without_references

_NEVER_PLACED: Final = frozenset({int, float, bool, str})
_TABLES: Final = (dict, TableReference)


class Parameter:
    """A parameter or result, which checks values against its annotation."""

    def __init__(self, name: str, annotation: Any, *, required: bool = True) -> None:
        self.name: Final = name
        self.annotation: Final = annotation
        self.required: Final = required
        self.exact: Final = validation.exact_types(annotation)
        self.is_optional: Final = validation.is_optional(annotation)
        self.by_reference: Final = _by_reference(annotation)
        self.is_untyped = False
        self._checker: Callable[[Any], Any] | None = None
        self._generation = 0

    @classmethod
    def of(cls, name: str, hints: Mapping[str, Any], key: str) -> Self:
        """Return the parameter that `hints[key]` describes, if there is such a hint."""
        parameter = cls(name, hints.get(key, Any))
        parameter.is_untyped = key not in hints
        return parameter

    def check_in_place_of(self, old: Any, value: Any, title: str) -> Any:
        """Check a value that replaces `old`. With no annotation, it must be of the same type."""
        if type(value) in (dict, list) and _is_like(value, old) and value != old:
            return old  # It was returned as it is, but Lua made lists of its sets and tuples.
        if not self.is_untyped or old is None or isinstance(value, type(old)):
            return self.check(value, title)
        return Parameter(self.name, type(old)).check(value, title)

    def check(self, value: Any, title: str) -> Any:
        if type(value) in self.exact and value == value:  # NaN is not equal to itself.
            return value
        if self._checker is None:
            self._checker, self._generation = validation.checker(self.annotation), generation()
        try:
            return self._checker(value)
        except validation.MismatchError as mismatch:
            if self._generation != generation():  # A class may have gained `construct` since.
                self._checker = None
                return self.check(value, title)
            if (plain := without_references(value)) is not value:
                return self.check(plain, title)
            subject = "its result" if self.name == "return" else f"'{self.name}'"
            raise ModError(f"{title}: {subject} {mismatch}") from None


def _is_like(copy: Any, original: Any) -> bool:
    """Return whether a value is what another becomes on its way through Lua."""
    if copy is original:
        return True
    if type(copy) is dict and isinstance(original, dict):
        present = {key: item for key, item in original.items() if item is not None or key in copy}
        return copy.keys() == present.keys() and all(_is_like(copy[k], present[k]) for k in copy)
    if type(copy) is list and isinstance(original, list | tuple | set | frozenset):
        items = original if isinstance(original, list | tuple) else sorted(original, key=key_order)
        return len(copy) == len(items) and all(map(_is_like, copy, items))
    return type(copy) is type(original) in (*SCALARS, str) and copy == original


def _needs_placing(value: object) -> bool:
    """Return whether an argument may stand for a default, or for keywords."""
    return type(value) not in _NEVER_PLACED and (value is None or isinstance(value, _TABLES))


def _by_reference(annotation: Any) -> bool:
    if typing.get_origin(annotation) is typing.Annotated:
        return BY_REFERENCE in annotation.__metadata__
    return any(map(_by_reference, typing.get_args(annotation)))


def parameters_of(function: Callable[..., Any], skip: int) -> list[inspect.Parameter]:
    """Return a function's parameters, without the first `skip`."""
    try:
        declared = list(signature_of(function).parameters.values())
    except ValueError:  # Written in C, with no signature. It checks its own arguments.
        return [inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)]
    is_variadic = bool(declared) and declared[0].kind is inspect.Parameter.VAR_POSITIONAL
    return declared if is_variadic else declared[skip:]


class Signature:
    """The parameters of a function, without the first `skip`.

    `cls` is the class of a method, and `types` replaces the function's annotations.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        name: str,
        cls: type | None = None,
        *,
        skip: int = 0,
        types: Mapping[str, Any] | None = None,
    ) -> None:
        hints = hints_of(function, cls) if types is None else types
        self.positional: Final[list[Parameter]] = []
        self.named: Final[dict[str, Parameter]] = {}
        self._var_positional: Parameter | None = None
        self._var_keyword: Parameter | None = None
        for each in parameters_of(function, skip):
            required = each.default is each.empty
            parameter = Parameter(each.name, hints.get(each.name, Any), required=required)
            if each.kind is each.VAR_POSITIONAL:
                self._var_positional = parameter
            elif each.kind is each.VAR_KEYWORD:
                self._var_keyword = parameter
            else:
                self.named[each.name] = parameter
                if each.kind is not each.KEYWORD_ONLY:
                    self.positional.append(parameter)
        self.title: Final = f"{name}({', '.join(self.named)})"
        self._filled: Final = [*map(self.filled_by, range(len(self.positional) + 1))]

    def bind(
        self, values: Sequence[Any], keywords: dict[str, Any] | None = None
    ) -> tuple[list[Any], dict[str, Any]]:
        """Return the checked arguments for a call. With no `keywords`, a last table may be them."""
        filled = self._filled[len(values)] if len(values) < len(self._filled) else None
        if filled is not None and not keywords:
            for index, value in enumerate(values):
                if type(value) not in filled[index].exact or value is None or value != value:
                    break
            else:
                return list(values), {}
            if not any(map(_needs_placing, values)):
                return [filled[n].check(value, self.title) for n, value in enumerate(values)], {}
        values = list(values)
        if keywords is None:
            last = self._at(len(values) - 1) if values else None
            if values and not (last and validation.accepts_anything(last.annotation)):
                values[-1] = copy.copy(v) if isinstance(v := values[-1], TableReference) else v
            keywords = values.pop() if values and self._is_keywords(values) else {}
        while values and values[-1] is None and not self._needs(len(values) - 1):
            values.pop()
        if len(values) > len(self.positional) and self._var_positional is None:
            most = len(self.positional)
            count = "1 argument" if most == 1 else f"{most} arguments"
            names = list(self.named)[most:]
            cure = f" Give the rest by name, as in {{ {names[0]} = ... }}." if names else ""
            raise ModError(f"{self.title} takes {count} by position, not {len(values)}.{cure}")
        arguments: list[Any] = []
        given: dict[str, Any] = {}
        for index, value in enumerate(values):
            parameter = self._at(index)
            assert parameter is not None
            if parameter is self._var_positional or (
                not given and (value is not None or parameter.required)
            ):
                arguments.append(parameter.check(value, self.title))
            else:
                given[parameter.name] = value  # After a nil that stands for a default.
        given = {name: value for name, value in given.items() if value is not None}
        if twice := given.keys() & keywords.keys():
            raise ModError(f"{self.title} was given '{min(twice)}' twice.")
        named = self._bind_named({**given, **keywords}, len(arguments))
        for parameter in self.positional[len(arguments) :]:
            if parameter.name not in named:
                break
            arguments.append(named.pop(parameter.name))  # C functions often take no keywords.
        return arguments, named

    def filled_by(self, count: int) -> list[Parameter] | None:
        """Return the parameters that `count` arguments fill, or None if that call is invalid."""
        rest = list(self.named.values())[count:]
        if count > len(self.positional) or any(parameter.required for parameter in rest):
            return None
        return self.positional[:count]

    def _at(self, index: int) -> Parameter | None:
        return self.positional[index] if index < len(self.positional) else self._var_positional

    def _needs(self, index: int) -> bool:
        if index < len(self.positional):
            return self.positional[index].required
        return self._var_positional is not None

    def _bind_named(self, keywords: dict[str, Any], filled: int) -> dict[str, Any]:
        checked = {}
        for name, value in keywords.items():
            parameter = self.named.get(name, self._var_keyword)
            if parameter is None:
                hint = did_you_mean(name, self.named)
                raise ModError(f"{self.title} has no argument '{name}'.{hint}")
            if parameter in self.positional[:filled]:
                raise ModError(f"{self.title} was given '{name}' twice.")
            checked[name] = parameter.check(value, self.title)
        for parameter in list(self.named.values())[min(filled, len(self.positional)) :]:
            if parameter.required and parameter.name not in checked:
                if type(None) not in parameter.exact:
                    raise ModError(f"{self.title} needs its argument '{parameter.name}'.")
                checked[parameter.name] = None
        return checked

    def _is_keywords(self, values: list[Any]) -> bool:
        last, index = values[-1], len(values) - 1
        if not isinstance(last, dict) or not all(isinstance(key, str) for key in last):
            return False
        parameter = self._at(index)
        if parameter is None:
            return True
        if validation.takes_mapping(parameter.annotation):
            return False
        fields = validation.field_names(parameter.annotation)
        if fields & last.keys() and (parameter.name not in last or last.keys() <= fields):
            is_missing = parameter.required and parameter.name not in last
            if is_missing or not last.keys() <= self.named.keys():
                return False
        return bool(last) or not parameter.required
