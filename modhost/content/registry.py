"""Content by name. A mod's names are `modid:name`, and what it adds is removed with it."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Final, Generic, TypeVar
from weakref import WeakValueDictionary

from modhost.content import provenance
from modhost.content.fields import (
    ClassFields,
    FieldFunction,
    Fields,
    FieldSet,
    Values,
    is_definition_class,
)
from modhost.content.patches import Entry, Patch, Revision
from modhost.content.subscribers import Subscribers
from modhost.core.dispatch.callbacks import Callback, load_order
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.errors import ModError
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.fs.files import Resource
from modhost.core.limits import LimitSet
from modhost.core.ownership.names import (
    NameTable,
    bare_name,
    own_name,
    resolve_name,
    with_current_id,
)
from modhost.core.ownership.owner import GAME, Owner, Registration, acting_as, current_owner
from modhost.core.ownership.resources import resource
from modhost.core.ownership.restorable import repeatable
from modhost.core.text import checked_name, did_you_mean, it_has, with_article
from modhost.core.values.data import deep_copy, size_of

T = TypeVar("T")

_all: Final[WeakValueDictionary[int, Registry[Any]]] = WeakValueDictionary()


@dataclass(frozen=True, kw_only=True, slots=True)
class ContentLimits(LimitSet):
    """What mods may add to one `Registry`."""

    names: int = 65_000
    """Its definitions, and its aliases."""
    name_length: int = 200
    """Characters in a name."""
    definition_length: int = 1_000_000
    """Bytes of data in one definition."""
    patches: int = 100
    """One mod's patches of one definition."""


class Registry(Generic[T]):
    """Definitions of one kind, by name: `Registry("monster", Monster)`.

    The class is any dataclass or pydantic model, and validates the fields. Defining a name again
    replaces it, as a reload does.
    """

    name: Final[Exposed[str]]
    """What `mod.registry` and a mod's `content/NAME.toml` call it."""
    on_change: Final[Exposed[Subscribers]]
    """Its functions get the full name of whatever was defined, patched, aliased or removed."""
    keyed_fields: ClassVar[tuple[str, ...]] = ()
    """The tables that a patch's values change key by key. False removes a key."""

    def __init__(self, name: str, cls: type[T], *, limits: LimitSet | None = None) -> None:
        self.name = checked_name(name, "a registry")
        self.on_change = Subscribers("on_change")
        self.cls: Final = cls
        """The class of its definitions."""
        self.noun: Final = bare_name(name).replace("_", " ")
        """What messages call one of its definitions."""
        self.limits: Final[Any] = limits or ContentLimits()
        """A `ContentLimits`, or other limits with the same fields."""
        self._entries: Final = NameTable[Entry](self.noun)
        self._aliases: Final = NameTable[str](self.noun)
        self._patches: Final = KeyedCallbacks[str, Patch]()
        self._patched: Final[dict[str, T]] = {}
        self._unambiguous: Final[dict[str, T]] = {}
        """The definitions by every name that means the same to all callers."""
        self._stale: Final[dict[str, None]] = {}
        self._is_patching = False
        self.prepare_class()
        _all[id(self)] = self

    def __repr__(self) -> str:
        return f"<registry {self.name}>"

    @expose
    @repeatable
    def define(self, id: str, fields: Mapping[str, Any] | None = None, /, **values: Any) -> T:
        """Define something under a name, which gets the mod's id as its prefix, and return it."""
        return self.add_definition(id, {**(fields or {}), **values})

    @expose
    def get(self, name: str) -> T | None:
        """Return the definition with this name, or none.

        A bare name means the caller's own, else the game's, else the only one.
        """
        try:
            return self._unambiguous[name]
        except KeyError:
            return self._patched.get(self.full_name(name))

    @expose
    def names(self) -> list[str]:
        """Return the full names of all definitions, sorted."""
        return sorted(self._patched)

    @expose
    @repeatable
    def patch(
        self,
        id: str,
        changes: Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] | None = None,
        /,
        **values: Any,
    ) -> Registration:
        """Change a definition, with new values or a function from the old values to new ones.

        Patches apply in load order. One for `modid:name` waits while that mod is absent.
        """
        self._check_not_patching()
        name = self.full_name(self._checked_name(id))
        if ":" not in name:
            self.require(id)
        if not callable(changes):
            values = self.check_fields(name, {**_as_fields(changes, "a patch"), **values})
        elif values:
            raise ModError("a patch is either values or a function. Make it two patches.")
        function = changes if callable(changes) else lambda _: values
        refresh = functools.partial(self._refresh, name)
        patch = Patch(function, name, refresh, fixed=not callable(changes))
        own = sum(each.owner is patch.owner for each in self._patches.all(name))
        self.limits.check("patches", own + 1, f"'{name}' is patched too often")
        if patch.fixed and (entry := self._entries.by_name.get(name)):
            newest = next((p.result for p in reversed(self.patches_of(name)) if p.result), None)
            self._version(name, newest or entry.version, values, by_key=True)
        self._patches.add(name, patch)
        try:
            refresh()
        except BaseException:
            patch.cancel()
            raise
        return patch

    @expose
    @repeatable
    def alias(self, old: str, new: str) -> Registration:
        """Rename one of the caller's names. Whatever holds the old name gets the new definition."""
        self._check_not_patching()
        old = self._checked_name(old) if ":" in old else self.name_to_define(old)
        new = self._entries.resolve(self._checked_name(new)) or (
            new if ":" in new else own_name(new)
        )
        if old == self.current_name(new) or old in self._aliases.by_name:
            raise ModError(
                f"'{old}' cannot be an alias of '{new}': it is that, or has one already."
            )
        self.limits.check("names", len(self._aliases.by_name) + 1, "there are too many aliases")

        def changed() -> None:
            self._refresh(new)
            self._index(old)
            self.on_change.fire(old)

        def remove() -> None:
            self._aliases.remove(old)
            changed()

        registration = current_owner().defer(remove)
        self._aliases.add(old, new)
        changed()
        return registration

    @expose
    def remove(self, name: str) -> bool:
        """Remove one of the caller's own definitions, and return whether it was there."""
        self._check_not_patching()
        if (entry := self._entries.by_name.get(own_name(self._checked_name(name)))) is not None:
            entry.cancel()
        return entry is not None

    @expose
    def why(self, name: str) -> str:
        """Return who defined and patched each field of the definitions with this name."""
        return provenance.why([self], name)

    @expose
    def conflicts(self) -> list[str]:
        """Return the patches that overwrite each other, or whose target does not exist."""
        return provenance.conflicts(self)

    def require(self, name: str) -> T:
        """Return the definition with this name, or raise `ModError`."""
        if (full_name := self.full_name(self._checked_name(name))) not in self._patched:
            self._entries.require(name, " Define it first.")
        return self._patched[full_name]

    def find(self, full_name: str) -> T | None:
        """Return the definition with exactly this full name, or None."""
        return self._patched.get(full_name)

    def full_name(self, name: str) -> str:
        """Return the full name that `name` means to the caller, whether or not it is defined."""
        if not isinstance(name, str):
            raise ModError(f"the {self.noun}'s name must be a string, not {name!r:.60}.")
        name = name if name in self._aliases.by_name else with_current_id(name)
        namesakes = self._entries.namesakes(name) | self._aliases.namesakes(name)
        return self.current_name(resolve_name(name, namesakes) or name.removeprefix(f"{GAME.id}:"))

    def current_name(self, full_name: str) -> str:
        """Return what a full name that was stored earlier is called now, after any aliases."""
        for _ in self._aliases.by_name:
            if full_name in self._entries.by_name or full_name not in self._aliases.by_name:
                break
            full_name = self._aliases.by_name[full_name]
        return full_name

    @property
    def has_aliases(self) -> bool:
        """Whether any name has been renamed."""
        return bool(self._aliases.by_name)

    def file(self, name: str, field: str) -> Resource | None:
        """Return the file that a text field names, among those of the mod that set that field."""
        path = getattr(self.find(self.full_name(name)), field, None)
        if path is None:
            return None
        with acting_as(self.set_by(name, field)):
            return resource(path)

    def set_by(self, name: str, field: str) -> Owner:
        """Return the mod, or the game, that set a definition's field last."""
        name = self.full_name(name)
        patches = reversed(self.patches_of(name))
        setters = (p.owner for p in patches if p.result and field in (p.result.changes or ()))
        return next(setters, self._entries.by_name[name].owner)

    # A subclass may override the next five, and call the two after them from its own `define`.

    def prepare_class(self) -> None:
        """Check the class of the definitions, and let Lua read its fields."""
        if not is_definition_class(self.cls):
            raise ModError(f"a Registry needs a dataclass or a pydantic model, not {self.cls!r}.")
        fields = ClassFields(self.cls, with_article(self.noun))
        fields.expose()
        self._fields: FieldSet = fields

    def check_fields(self, name: str, fields: Fields) -> Fields:
        """Return fields as they are stored, with each function as a `Callback`."""
        checked, known = {}, self._fields.required
        for key, value in fields.items():
            if key not in known:
                hint = did_you_mean(key, known) or it_has(known)
                raise ModError(f"{with_article(self.noun)} has no field '{key}'.{hint}")
            checked[key] = self._fields.check(key, value)
        most = self.limits.definition_length
        self.limits.check(
            "definition_length", size_of(checked, most), f"'{name}' has too much data"
        )
        return deep_copy(checked)  # type: ignore[no-any-return]

    def merge(self, name: str, below: Fields, changes: Fields, *, by_key: bool) -> Fields:
        """Return the fields that checked `changes` leave."""
        fields = {**below, **changes}
        for key in changes.keys() & self.keyed_fields:
            both = {**below.get(key, {}), **changes[key]} if by_key else changes[key]
            fields[key] = {part: value for part, value in both.items() if value is not False}
        return fields

    def build(self, name: str, fields: Fields) -> T:
        """Return the definition with these fields, or raise `ModError`."""
        definition: T = self._fields.build(name, self.with_functions(name, fields))
        return definition

    def defaults_of(self, definition: T) -> Fields:
        """Return the values that a patch's function sees for the fields that were not given."""
        return {key: getattr(definition, key, None) for key in self._fields.required}

    @repeatable
    def add_definition(self, name: str, fields: Fields) -> T:
        """Define a name as the running mod or game."""
        self._check_not_patching()
        name = self.name_to_define(name)
        version = self._version(name, None, self.check_fields(name, fields), by_key=False)
        entries = self._entries.by_name
        count = len(entries) + (name not in entries)
        self.limits.check("names", count, f"there are too many {self.noun}s")

        def remove(entry: Entry) -> None:
            if entries.get(name) is entry:
                self._entries.remove(name)
                self._refresh(name)

        replaced = entries.get(name)
        self._entries.add(name, Entry(version, remove))
        if replaced:
            replaced.cancel()
        self._refresh(name)
        return self._patched.get(name, version.definition)

    def name_to_define(self, name: str) -> str:
        """Return the full name under which the running mod or game defines `name`."""
        bare = self._checked_name(name).removeprefix(f"{current_owner().id}:")
        if not bare or any(mark in bare for mark in ":/#"):
            raise ModError(
                f"'{name}' cannot be defined: a name is not empty and has no ':', '/' or '#'. "
                "Use a bare name, which is prefixed with the mod's id."
            )
        return self._checked_name(own_name(bare))

    def with_functions(self, name: str, fields: Fields) -> Fields:
        """Internal: return a copy of the fields, with a plain function for each `Callback`."""
        copy = deep_copy(fields)
        for key, value in fields.items():
            if isinstance(value, Callback):
                copy[key] = FieldFunction.of(value)
                copy[key].place = self.name, name, key
                copy[key].pickled_as = functools.partial, (_call_field, self.name, name, key)
        return copy  # type: ignore[no-any-return]

    def entries(self) -> Mapping[str, Entry]:
        """Internal: return the definitions before any patches."""
        return self._entries.by_name

    def aliases(self) -> Mapping[str, str]:
        """Internal: return what each old name is called now."""
        return {old: self.current_name(new) for old, new in self._aliases.by_name.items()}

    def patched_names(self) -> list[str]:
        """Internal: return the full names that have patches."""
        return sorted(set(map(self.current_name, self._patches)))

    def patches_of(self, full_name: str) -> list[Patch]:
        """Internal: return the patches of a definition and of its old names, in order."""
        olds = (old for old in self._aliases.by_name if old != full_name == self.current_name(old))
        found = (patch for name in (full_name, *olds) for patch in self._patches.all(name))
        return sorted(found, key=load_order)

    def _checked_name(self, name: str) -> str:
        if not isinstance(name, str):
            raise ModError(f"the {self.noun}'s name must be a string, not {name!r:.60}.")
        self.limits.check("name_length", len(name), f"the {self.noun}'s name is too long")
        return name

    def _check_not_patching(self) -> None:
        if self._is_patching:
            raise ModError("a patch's function only returns values. Define and patch outside it.")

    def _version(
        self, name: str, below: Revision | None, changes: Fields, *, by_key: bool
    ) -> Revision:
        fields = self.merge(name, below.fields if below else {}, changes, by_key=by_key)
        return Revision(fields, self.build(name, fields), below, changes)

    def _refresh(self, name: str) -> None:
        """Rebuild a definition now. On demand, reading it would decide when a mod's code runs."""
        self._stale[name] = self._stale[self.current_name(name)] = None
        while self._stale and not self._is_patching:
            name, _ = self._stale.popitem()
            self._is_patching = True
            try:
                self._rebuild(name)
            finally:
                self._is_patching = False
            self._index(name)
            self.on_change.fire(name)

    def _rebuild(self, name: str) -> None:
        if (entry := self._entries.by_name.get(name)) is None:
            self._patched.pop(name, None)
            for patch in self.patches_of(name):
                patch.result = None  # It holds functions of the unloaded mod.
            return
        version = entry.version
        for patch in self.patches_of(name):
            if patch.result is None or patch.result.below is not version:
                patch.result = self._apply(name, patch, version)
            version = patch.result
        self._patched[name] = version.definition

    def _index(self, name: str) -> None:
        bare, quick = bare_name(name), self._unambiguous
        quick.pop(name, None)
        quick.pop(bare, None)
        if name != bare and name in self._patched:
            quick[name] = self._patched[name]
        namesakes = self._entries.namesakes(bare)
        is_alone = len(namesakes) == 1 and not self._aliases.namesakes(bare)
        if is_alone and (only := next(iter(namesakes))) in self._patched:
            quick[bare] = self._patched[only]

    def _apply(self, name: str, patch: Patch, below: Revision) -> Revision:
        """Apply one patch. If it fails, that is a fault of its mod, and nothing changes."""
        unchanged = Revision(below.fields, below.definition, below)
        if not (patch.working and patch.owner.alive):
            return unchanged
        try:
            old = deep_copy(self.defaults_of(below.definition)) | self.with_functions(
                name, below.fields
            )
            changes = patch.invoke(Values(deep_copy(old)))
            if changes is None:
                raise ModError("a patch's function must return the new values, or {} for none.")
            if not patch.fixed:
                given = _as_fields(changes, "what a patch's function returns").items()
                with acting_as(patch.owner):
                    new = {k: v for k, v in given if not _is_same(v, old.get(k))}
                    changes = self.check_fields(name, new)
            return self._version(name, below, changes, by_key=patch.fixed)
        except BaseException as error:
            if isinstance(error, ModError) and patch.fixed:
                error.where = error.where or patch.added_at
            patch.failed(error)
            return unchanged


def all_registries() -> list[Registry[Any]]:
    """Return every registry in the process, oldest first."""
    return list(_all.values())


def _call_field(registry: str, name: str, field: str, *args: Any) -> Any:
    """Stand in a pickle for a definition's function, which may be gone with its mod."""
    found = (each.get(name) for each in reversed(all_registries()) if each.name == registry)
    function = getattr(next(filter(None, found), None), field, None)
    return function(*args) if function else None


def _is_same(new: Any, old: Any) -> bool:
    """Compare a value with what Lua has made of it."""
    return bool(new == old or (isinstance(old, os.PathLike) and new == os.fspath(old)))


def _as_fields(value: Any, what: str) -> Fields:
    if value is None or value == []:  # An empty Lua table may arrive as a list.
        return {}
    if not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        raise ModError(f"{what} must be a table of values by name, not {value!r:.60}.")
    return dict(value)
