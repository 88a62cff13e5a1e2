"""Edits, of which every definition and patch is a list, and how they change a field's value."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from pydantic import BaseModel

from modhost.content.keys import KEY_DEPTH, KeyPath, Section, join_key
from modhost.core.errors import ModError
from modhost.core.exposure.introspection import field_aliases
from modhost.core.fs.files import Resource
from modhost.core.text import did_you_mean, it_has, shorten
from modhost.core.values.validation import describe_value

Action: TypeAlias = Literal["set", "append", "remove"]

LISTS: Final = (list, tuple, set, frozenset)


class Edit(NamedTuple):
    """One change of a field, or of a value inside it."""

    path: KeyPath
    action: Action
    value: Any
    """The new value, or the list of items to append or remove."""

    @property
    def is_whole(self) -> bool:
        """Whether it replaces a field, and so does not depend on the old value."""
        return self.action == "set" and len(self.path) == 1 and not isinstance(self.value, Section)


def edits_at(path: KeyPath, action: Action, value: Any) -> Iterator[Edit]:
    """Yield the edits that a value stands for. A table that merges gives one for each key."""
    KEY_DEPTH.check(len(path))
    if isinstance(value, Section if action == "set" else Mapping):
        if action == "set" and not value:
            yield Edit(path, action, Section())
        for key, item in value.items():
            yield from edits_at((*path, str(key)), action, item)
    elif action == "set":
        yield Edit(path, action, value)
    elif isinstance(value, LISTS):
        yield Edit(path, action, list(value))
    else:
        raise ModError(
            f"'{_shown(path)}' needs a list of the items to {action}, not "
            f"{describe_value(value)}. Put even a single item in a list."
        )


def edited(value: Any, edits: Iterable[Edit], build: Callable[[type, Any], Any]) -> Any:
    """Return a field's value after its edits. `build` makes an object of a class from a table."""
    fields = _Draft()
    for edit in edits:
        fields.setdefault(field := edit.path[0], value)
        _apply(fields, edit)
    return _finished(fields[field], build)


def as_table(value: Any) -> dict[Any, Any] | None:
    """Return the keys of a mapping, a model, a dataclass or a named tuple, or else None."""
    if isinstance(value, Mapping | BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Resource):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    names = getattr(value, "_fields", None) if isinstance(value, tuple) else None
    return None if names is None else dict(zip(names, value, strict=True))


def as_written(value: Any) -> Any:
    """Return an enum's member or a file as a content file has it, and any other value as it is."""
    if isinstance(value, Resource):
        return value.name
    return value.value if isinstance(value, Enum) else value


class _Draft(dict[Any, Any]):
    """A copy of a table that is being edited. Its class checks it only after the last edit."""

    cls: Any = None


def _apply(table: _Draft, edit: Edit) -> None:
    path = edit.path
    for depth in range(1, len(path)):
        key = _key_in(table, path[:depth])
        table[key] = inner = _draft(table.get(key), path[:depth])
        table = inner
    key = _key_in(table, path)
    old = table.get(key)
    if edit.action == "append":
        table[key] = _like(old, [*_items(old, edit), *edit.value])
    elif edit.action == "set":
        table[key] = _draft(old, path) if isinstance(edit.value, Section) else edit.value
    elif isinstance(old, Mapping):
        table[key] = inner = _draft(old, path)
        for name in edit.value:
            inner.pop(_key_in(inner, (*path, str(name))), None)
    elif old is not None:
        table[key] = _like(old, _without(_items(old, edit), edit.value))


def _draft(value: Any, path: KeyPath) -> _Draft:
    if isinstance(value, _Draft):
        return value
    if value is None or (isinstance(value, list) and not value):  # Lua's empty table.
        return _Draft()
    if (table := as_table(value)) is None:
        raise ModError(
            f"'{_shown(path)}' is {describe_value(value)}, not a table, so it has no keys. "
            "Give it a whole new value."
        )
    draft = _Draft(table)
    draft.cls = None if isinstance(value, Mapping) else type(value)
    return draft


def _key_in(table: _Draft, path: KeyPath) -> Any:
    """Return the key that the last part of a path means, which may be a number or an enum's."""
    if (name := path[-1]) in table:
        return name
    if name in (aliases := field_aliases(table.cls)):
        return aliases[name]
    if table.cls and getattr(table.cls, "model_config", {}).get("extra") != "allow":
        hint = did_you_mean(name, table) or it_has(table)
        raise ModError(f"'{_shown(path[:-1])}' has no field '{shorten(name, 100)}'.{hint}")
    if isinstance(next(iter(table), ""), int | Enum):
        return next((key for key in table if str(as_written(key)) == name), name)
    return name


def _items(old: Any, edit: Edit) -> Iterable[Any]:
    if isinstance(old, LISTS):
        return old
    if old is None or (isinstance(old, dict) and not old):
        return ()
    raise ModError(
        f"'{_shown(edit.path)}' is {describe_value(old)}, not a list, so {edit.action} cannot "
        "change it. Use a patch."
    )


def _like(old: Any, items: list[Any]) -> Any:
    try:
        return type(old)(items) if type(old) in LISTS else items
    except TypeError:  # A table for a set, which the field's check has yet to turn into a member.
        return items


def _without(items: Iterable[Any], unwanted: list[Any]) -> list[Any]:
    names = {each for each in unwanted if type(each) is str}
    others = [each for each in unwanted if type(each) is not str]
    return [
        item
        for item in items
        if not (isinstance(written := as_written(item), str) and written in names)
        and not any(_matches(item, each) for each in others)
    ]


def _matches(item: Any, pattern: Any) -> bool:
    """Return whether an item equals a value or, for a table, has all that the table has."""
    if isinstance(pattern, dict) and pattern and (table := as_table(item)) is not None:
        return all(key in table and _matches(table[key], each) for key, each in pattern.items())
    if isinstance(pattern, list) and isinstance(item, list | tuple):
        return len(item) == len(pattern) and all(map(_matches, item, pattern))
    is_same_kind = isinstance(item, bool) == isinstance(pattern, bool)
    return is_same_kind and bool(as_written(item) == as_written(pattern))


def _finished(value: Any, build: Callable[[type, Any], Any]) -> Any:
    if not isinstance(value, _Draft):
        return value
    table = {key: _finished(item, build) for key, item in value.items()}
    return build(value.cls, table) if value.cls else table


def _shown(path: KeyPath) -> str:
    return shorten(join_key(path), 100)
