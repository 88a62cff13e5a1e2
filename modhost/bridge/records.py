"""Frozen records of scalars, such as a `Step`. Their fields cross, and they need no handle."""

import dataclasses
import enum
import types
import typing
from collections.abc import Callable
from typing import Any, Final, Literal, TypeAlias, cast

from modhost.core.dispatch.codegen import define
from modhost.core.exposure.expose import Field, aliases_of, class_cache, exposed_members, noun_of
from modhost.core.values.converters import to_bytes
from modhost.core.values.data import SCALARS
from modhost.core.values.validation import checker

_MOST_FIELDS: Final = 150
"""They cross as a call's arguments, of which a guest may not take many more."""
MOST_TEXT: Final = 1024
"""The most characters in all the fields of a record that crosses with the call."""

Flatten: TypeAlias = Callable[[Any], tuple[Any, ...] | None]
"""Returns a record's fields as they can cross, if all are scalars or short strings."""

_FLATTEN: Final = """\
def flatten(record):
    if record is last[0]:
        return last[1]
{fields}
    last[0], last[1] = record, ({values})
    return last[1]
"""
_SCALAR: Final = """\
    if type(a{n} := record.{name}) not in SCALARS:
        return None
"""
_TEXT: Final = """\
    if type(a{n} := record.{name}) not in SCALARS:
        if not isinstance(a{n}, str) or len(a{n}) > longest:
            return None
        a{n} = to_bytes(a{n})
"""
_WORD: Final = """\
    if type(a{n} := record.{name}) is not str or (a{n} := words.get(a{n})) is None:
        return None
"""


@dataclasses.dataclass(frozen=True, slots=True)
class RecordType:
    """The fields of a record class."""

    noun: str
    names: tuple[str, ...]
    flatten: Flatten
    words: dict[str, int]
    """The strings that `Literal` fields allow, and the numbers that cross in their place."""
    word_fields: frozenset[str]
    has_text: bool
    """Whether a field may cross as a string, which needs room in the heap."""


def record_type(cls: type) -> RecordType | None:
    """Return the fields of a frozen dataclass that is exposed as exactly its scalar fields."""
    cache = class_cache(cls)
    if RecordType not in cache:
        cache[RecordType] = _record_type(cls)
    found: RecordType | None = cache[RecordType]
    return found


def record_checker(cls: type) -> Callable[[Any], Any]:
    """Return what makes a record from a guest's fields."""
    cache = class_cache(cls)
    if checker not in cache:
        cache[checker] = checker(cls)
    return cast(Callable[[Any], Any], cache[checker])


def _record_type(cls: Any) -> RecordType | None:
    options = getattr(cls, "__dataclass_params__", None)
    if not (options and options.frozen and options.eq) or hasattr(cls, "__hook_set__"):
        return None
    members, names = exposed_members(cls), tuple(each.name for each in dataclasses.fields(cls))
    if not 0 < len(names) <= _MOST_FIELDS or members.keys() != set(names) or aliases_of(cls):
        return None
    if not all(isinstance(m, Field) and _is_scalar(m.annotation()) for m in members.values()):
        return None
    hints = {name: cast(Field, members[name]).annotation() for name in names}
    choices = {name: words for name in names if (words := _words_of(hints[name]))}
    numbers = {word: n for n, word in enumerate(sorted(set().union(*choices.values())), 1)}
    texts = {name for name in names if name not in choices and hints[name] not in SCALARS}
    templates = {**dict.fromkeys(texts, _TEXT), **dict.fromkeys(choices, _WORD)}
    source = _FLATTEN.format(
        fields="".join(
            templates.get(name, _SCALAR).format(n=n, name=name) for n, name in enumerate(names)
        ),
        values="".join(f"a{n}, " for n in range(len(names))),
    )
    flatten = define(
        "flatten",
        source,
        last=[None, None],  # Every mod with a hook gets the same record.
        longest=MOST_TEXT // len(names),
        SCALARS=SCALARS,
        to_bytes=to_bytes,
        words=numbers,
    )
    return RecordType(noun_of(cls), names, flatten, numbers, frozenset(choices), bool(texts))


def _words_of(annotation: Any) -> tuple[str, ...]:
    """Return the choices of a `Literal` of plain words, or nothing."""
    choices = typing.get_args(annotation) if typing.get_origin(annotation) is Literal else ()
    is_words = all(type(each) is str and each.isidentifier() for each in choices)
    return choices if is_words else ()


def _is_scalar(annotation: Any) -> bool:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return all(map(_is_scalar, arguments))
    if origin in (typing.Annotated, Final):
        return _is_scalar(arguments[0])
    if isinstance(annotation, enum.EnumType):
        return all(type(each.value) in (int, str) for each in annotation.__members__.values())  # type: ignore[var-annotated]
    return origin is Literal or annotation in (int, float, bool, str, type(None))
