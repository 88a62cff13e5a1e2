"""The steps by which each value of a definition came about, down to the nested key."""

import json
from collections.abc import Collection, Iterator
from itertools import repeat
from typing import Any, Final, NamedTuple, Self, TypeAlias

from modhost.content.edits import Edit, as_table, as_written
from modhost.content.keys import KeyPath, join_key
from modhost.content.patches import Revision
from modhost.content.store import DefinitionStore
from modhost.core.dispatch.callbacks import Callback

_NONE: Final = "none"
_ON_ITEMS: Final = ("appends", "removes")


class HistoryStep(NamedTuple):
    """What one mod, or a base, did to one value."""

    who: str
    how: str
    """One of gives, defines, sets, computes, appends and removes."""
    value: str
    """The new value, or the items."""
    result: str

    def __str__(self) -> str:
        return f"{self.who} {self.how} {self.value}"


History: TypeAlias = dict[str, list[HistoryStep]]
"""The steps for each dotted key."""


class _Layer(NamedTuple):
    """A revision, with who made it and its edits by path."""

    revision: Revision
    who: str
    how: str
    edits: dict[KeyPath, Edit]

    @classmethod
    def of(cls, revision: Revision, who: str, how: str) -> Self:
        return cls(revision, who, how, {edit.path: edit for edit in revision.edits})

    def value(self, field: str) -> Any:
        fields, definition = self.revision.fields, self.revision.definition
        return fields[field] if field in fields else getattr(definition, field, None)

    def step(self, path: KeyPath, old: str, new: str) -> HistoryStep | None:
        """Return what it did to one value, if anything."""
        if (edit := self.edits.get(path)) and edit.action != "set":
            return HistoryStep(self.who, f"{edit.action}s", _text(edit.value), new)
        is_edited = any(path[:end] in self.edits for end in range(1, len(path) + 1))
        if (is_edited and old != new) or (edit and self.how == "sets"):
            return HistoryStep(self.who, self.how, new, new)
        return None


def history_of(
    store: DefinitionStore, name: str, keyed_fields: Collection[str], key: str | None
) -> History:
    """Return a definition's history. A table is split into its keys if any of those was edited."""
    entry = store.entries.by_name[name]
    assert entry.result is not None
    layers = [_Layer.of(entry.result, entry.owner.id, "defines")]
    if entry.base and (base := entry.result.below):
        inherited = (Edit((k,), "set", v) for k, v in base.fields.items() if k != (key or "name"))
        given = {edit.path: edit for edit in inherited}
        layers.insert(0, _Layer(base, store.current_name(entry.base), "gives", given))
    for patch in store.patches_of(name):
        if patch.result and patch.result.changes is not None:
            how = "sets" if patch.fixed else "computes"
            layers.append(_Layer.of(patch.result, patch.owner.id, how))
    paths = [path for layer in layers for path in layer.edits]
    split = {path[:n] for path in paths for n in range(1, len(path))} | {(k,) for k in keyed_fields}
    history = {}
    for field in dict.fromkeys(path[0] for path in paths):
        for path, texts in _leaves((field,), [each.value(field) for each in layers], split):
            steps = map(_Layer.step, layers, repeat(path), [_NONE, *texts], texts)
            history[join_key(path)] = [each for each in steps if each is not None]
    return {key: steps for key, steps in history.items() if steps}


def conflicts_in(history: History) -> Iterator[str]:
    """Yield the patches that overwrite another mod's. The other kinds of step build on it."""
    for key, steps in history.items():
        exposed: list[HistoryStep] = []
        for step in steps:
            if step.how == "sets" and exposed and exposed[-1].result != step.result:
                losers = (each for each in exposed if each.who != step.who)
                yield from (f"{key}: {lost}, but {step} and loads later." for lost in losers)
            if step.how not in ("gives", "defines"):
                exposed = [*exposed, step] if step.how in _ON_ITEMS else [step]


def _leaves(
    path: KeyPath, values: list[Any], split: set[KeyPath]
) -> Iterator[tuple[KeyPath, list[str]]]:
    """Yield the places to show under `path`, each with its text in every revision."""
    tables = [as_table(each) if path in split else None for each in values]
    pairs = list(zip(values, tables, strict=True))
    if path not in split or any(v is not None and table is None for v, table in pairs):
        yield path, [_text(each) for each in values]
    by_name = [{str(as_written(k)): v for k, v in (each or {}).items()} for each in tables]
    for key in dict.fromkeys(key for table in by_name for key in table):
        yield from _leaves((*path, key), [table.get(key) for table in by_name], split)


def _text(value: Any) -> str:
    if isinstance(value, Callback):
        return f"a function of {value.owner.id}"
    if value is None:
        return _NONE
    try:
        return json.dumps(value, ensure_ascii=False, skipkeys=True, default=_as_json)
    except Exception:  # From a mod's own __str__, or a number with too many digits.
        return f"<{type(value).__name__}>"


def _as_json(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return as_table(value) or str(value)
