"""Turning the tables that mods give into edits, and edits into revisions of a definition."""

import functools
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final, Protocol

from modhost.content.edits import LISTS, Action, Edit, edited, edits_at
from modhost.content.fields import Fields, FieldSet, Values, as_fields
from modhost.content.keys import KeyPath, Section, split_key
from modhost.content.patches import Patch, Revision
from modhost.core.errors import ModError
from modhost.core.ownership.owner import acting_as, current_owner
from modhost.core.values.data import deep_copy

BASED_ON: Final = "based_on"


class RegistryRules(Protocol):
    """What a registry decides about its definitions. `Registry` describes each member."""

    @property
    def keyed_fields(self) -> tuple[str, ...]: ...
    @property
    def field_set(self) -> FieldSet: ...
    def check_size(self, name: str, data: Any) -> None: ...
    def keyed_table(self, field: str, value: Any) -> Fields: ...
    def check_fields(self, name: str, fields: Fields) -> Fields: ...
    def merge(self, name: str, below: Fields, changes: Fields) -> Fields: ...
    def build(self, name: str, fields: Fields) -> Any: ...
    def defaults_of(self, definition: Any) -> Fields: ...
    def with_functions(self, name: str, fields: Fields) -> Fields: ...


class Reviser:
    """Makes the revisions of one registry's definitions, as the running mod or game."""

    def __init__(self, rules: RegistryRules) -> None:
        self._rules: Final = rules

    def edits(self, name: str, action: Action, table: Fields, *, by_key: bool) -> list[Edit]:
        """Return a table as edits, checked as far as is possible without the old values.

        With `by_key`, a whole table for one of the `keyed_fields` merges too.
        """
        rules = self._rules
        found = [
            edit
            for key, value in table.items()
            for edit in self._edits_at(name, self._path_of(key), action, value, by_key=by_key)
        ]
        whole = rules.check_fields(name, {e.path[0]: e.value for e in found if e.is_whole})
        # Lua's tables have no order, so a table is always set before the keys inside it.
        inner = sorted((e for e in found if not e.is_whole), key=lambda each: len(each.path))
        if inner:
            rules.check_size(name, [each.value for each in inner])
        return [
            *(Edit((field,), "set", value) for field, value in whole.items()),
            *(each._replace(value=deep_copy(each.value)) for each in inner),
        ]

    def define(self, name: str, base: Revision | None, edits: Sequence[Edit]) -> Revision:
        """Return a definition's first revision. It has the fields of its base, except the name."""
        key = self._rules.field_set.key
        inherited = {k: v for k, v in base.fields.items() if k != key} if base else {}
        return self._revise(name, base, inherited, edits)

    def change(self, name: str, below: Revision, edits: Sequence[Edit]) -> Revision:
        """Return the revision that edits make of another."""
        return self._revise(name, below, below.fields, edits)

    def apply(self, name: str, patch: Patch, below: Revision) -> Revision:
        """Apply one patch. If it fails, that is a fault of its mod, and nothing changes."""
        unchanged = Revision(below.fields, below.definition, patch.owner, below)
        if not (patch.working and patch.owner.alive):
            return unchanged
        try:
            edits = (patch.invoke() or []) if patch.fixed else self._computed(name, patch, below)
            with acting_as(patch.owner):
                return self.change(name, below, edits)
        except BaseException as error:
            if isinstance(error, ModError) and patch.fixed:
                error.where = error.where or patch.added_at()
            if not (patch.fixed and patch.owner.is_stopping):  # It may need its mod's other ones.
                patch.failed(error)
            return unchanged

    def _computed(self, name: str, patch: Patch, below: Revision) -> list[Edit]:
        rules = self._rules
        defaults = deep_copy(rules.defaults_of(below.definition))
        old = defaults | rules.with_functions(name, below.fields)
        old |= {alias: old[k] for alias, k in rules.field_set.aliases.items() if k in old}
        if (changes := patch.invoke(Values(deep_copy(old)))) is None:
            raise ModError("a patch's function must return the new values, or {} for none.")
        given = as_fields(changes, "what a patch's function returns")
        new = {k: v for k, v in given.items() if k not in old or not _is_same(v, old[k])}
        with acting_as(patch.owner):
            return self.edits(name, "set", new, by_key=False)

    def _path_of(self, key: str) -> KeyPath:
        fields = self._rules.field_set
        if (key := fields.aliases.get(key, key)) in fields.required:
            fields.check_key(key)
            return (key,)
        first, *rest = split_key(key)
        path = fields.aliases.get(first, first), *rest
        if path[0] == BASED_ON and BASED_ON not in fields.required:
            raise ModError(f"'{BASED_ON}' is one name, given only where a definition is made.")
        fields.check_key(path[0])
        return path

    def _edits_at(
        self, name: str, path: KeyPath, action: Action, value: Any, *, by_key: bool
    ) -> Iterator[Edit]:
        rules, field = self._rules, path[0]
        if field not in rules.keyed_fields:
            return edits_at(path, action, value)
        if len(path) > 1:
            [key] = rules.keyed_table(field, {path[1]: value})
            return edits_at((field, key, *path[2:]), action, value)
        if action == "remove" and isinstance(value, LISTS):
            keys = rules.keyed_table(field, dict.fromkeys(map(str, value)))
            return edits_at(path, action, list(keys))
        table = rules.keyed_table(field, value)
        if action != "set" and not isinstance(value, LISTS):
            return edits_at(path, action, table)
        # The target may be absent, and a mistake is best reported at once.
        complete = {key: each for key, each in table.items() if not isinstance(each, Section)}
        rules.check_fields(name, {field: complete})
        merges = by_key or isinstance(value, Section)
        return edits_at(path, "set", Section(table) if merges else table)

    def _revise(
        self, name: str, below: Revision | None, old: Fields, edits: Sequence[Edit]
    ) -> Revision:
        rules = self._rules
        changes = {each.path[0]: each.value for each in edits if each.is_whole}
        inner: dict[str, list[Edit]] = {}
        for each in edits:
            if not each.is_whole:
                inner.setdefault(each.path[0], []).append(each)
        results = {}
        for field, own in inner.items():
            value = changes.get(field, old.get(field))
            if field not in changes and field not in old:
                value = self._default(below, field)
            if value is not None or own[0].action != "remove":
                build = functools.partial(rules.field_set.build_part, field)
                results[field] = edited(value, own, build)
        changes |= rules.check_fields(name, results) if results else {}
        fields = rules.merge(name, old, changes)
        return Revision(fields, rules.build(name, fields), current_owner(), below, edits, changes)

    def _default(self, below: Revision | None, field: str) -> Any:
        rules = self._rules
        defaults: Mapping[str, Any] = rules.defaults_of(below.definition) if below else {}
        return defaults[field] if field in defaults else rules.field_set.default(field)


def _is_same(new: Any, old: Any) -> bool:
    """Compare a value with what Lua has made of it."""
    return bool(new == old or (isinstance(old, os.PathLike) and new == os.fspath(old)))
