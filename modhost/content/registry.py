"""Content by name. A mod's names are `modid:name`, and what it adds is removed with it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any, ClassVar, Final, Generic, TypeVar
from weakref import WeakValueDictionary

from modhost.content import provenance
from modhost.content.edits import Action, Edit, as_table
from modhost.content.fields import (
    ClassFields,
    FieldFunction,
    Fields,
    FieldSet,
    as_fields,
    is_definition_class,
)
from modhost.content.mirror import Mirror
from modhost.content.numbering import Numbering
from modhost.content.patches import Revision
from modhost.content.reviser import BASED_ON, Reviser
from modhost.content.store import DefinitionStore
from modhost.content.subscribers import Subscribers
from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.fs.files import Resource
from modhost.core.limits import LimitSet
from modhost.core.ownership.hosts import HostScope, current_host, lock
from modhost.core.ownership.names import bare_name, own_name, resolve_name, with_current_id
from modhost.core.ownership.owner import GAME, Owner, Registration, acting_as, current_owner
from modhost.core.ownership.resources import resource
from modhost.core.ownership.restorable import repeatable
from modhost.core.text import checked_name, with_article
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

    With `mirror`, the entries of the game's own dict are its definitions, and that dict follows
    what mods define and patch. `key` names the field that holds a definition's name.
    """

    name: Final[Exposed[str]]
    """What `mod.registry` and a mod's `content/NAME.toml` call it."""
    on_change: Final[Exposed[Subscribers]]
    """Its functions get the full name of whatever was defined, patched, aliased or removed."""
    keyed_fields: ClassVar[tuple[str, ...]] = ()
    """The tables that a patch's values change key by key. False removes a key."""
    numbering: Numbering | None = None
    """The numbers that stand for its names, if the game has any. A save holds them."""

    def __init__(
        self,
        name: str,
        cls: type[T],
        *,
        limits: LimitSet | None = None,
        mirror: MutableMapping[str, T] | None = None,
        key: str | None = None,
    ) -> None:
        self.name = checked_name(name, "a registry")
        self.on_change = Subscribers("on_change")
        self.cls: Final = cls
        """The class of its definitions."""
        self.noun: Final = bare_name(name).replace("_", " ")
        """What messages call one of its definitions."""
        self.limits: Final[Any] = limits or ContentLimits()
        """A `ContentLimits`, or other limits with the same fields."""
        self.key: Final = key
        """The field that holds a definition's name, if it was given."""
        self.field_set = FieldSet(with_article(self.noun))
        """Internal: the fields that its definitions have."""
        self._reviser: Final = Reviser(self)
        self.store: Final = DefinitionStore(self.noun, self._reviser, self._changed)
        """Internal: its definitions, patches and aliases."""
        self._unambiguous: Final[dict[str, T]] = self.store.unambiguous
        self._host: HostScope | None = None
        self._mirror = None if mirror is None else Mirror(mirror, cls, self._adopt)
        self.prepare_class()
        self._read_mirror()
        _all[id(self)] = self

    def __repr__(self) -> str:
        return f"<registry {self.name}>"

    @expose
    @repeatable
    def define(
        self, id: str, fields: Mapping[str, Any] | T | None = None, /, **values: Any
    ) -> T | None:
        """Define something under a name, which gets the mod's id as its prefix, and return it.

        With `based_on`, it has that definition's values under its own, and is none while that
        one is absent. Python may pass an instance of the class in place of the fields.
        """
        if not isinstance(fields, self.cls) or isinstance(fields, Mapping):
            return self.add_definition(id, as_fields(fields, "a definition") | values)
        if values or current_owner().is_mod:
            given = {k: v for k, v in (as_table(fields) or {}).items() if k != self.key}
            return self.add_definition(id, given | values)
        self._check_not_patching()
        self._adopt(name := self.name_to_define(id), fields)
        return self.find(name)

    @expose
    def get(self, name: str) -> T | None:
        """Return the definition with this name, or none.

        A bare name means the caller's own, else the game's, else the only one.
        """
        try:
            return self._unambiguous[name]
        except KeyError:
            return self.find(self.full_name(name))

    @expose
    def names(self) -> list[str]:
        """Return the full names of all definitions, sorted."""
        return sorted(self.store.latest)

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

        A key such as "resist.fire" changes one value inside a field. Patches apply in load order.
        One for `modid:name` waits while that mod is absent.
        """
        if not callable(changes):
            return self._add_edits(id, "set", changes, values)
        if values:
            raise ModError("a patch is either values or a function. Make it two patches.")
        return self.store.add_patch(self._name_to_patch(id), changes)

    @expose
    @repeatable
    def append(
        self, id: str, items: Mapping[str, Any] | None = None, /, **values: Any
    ) -> Registration:
        """Add items to the end of a definition's lists, given by field. This is a patch."""
        return self._add_edits(id, "append", items, values)

    @expose
    @repeatable
    def remove(
        self, name: str, fields: Mapping[str, Any] | None = None, **values: Any
    ) -> Registration | bool:
        """Take items out of a definition's lists, or keys out of its tables. This is a patch.

        With only a name, remove the caller's own definition, and return whether it was there.
        """
        if fields is not None or values:
            return self._add_edits(name, "remove", fields, values)
        self._check_not_patching()
        if entry := self.store.entries.by_name.get(own_name(self._checked_name(name))):
            entry.cancel()
        return entry is not None

    @expose
    @repeatable
    def alias(self, old: str, new: str) -> Registration:
        """Rename one of the caller's names. Whatever holds the old name gets the new definition."""
        self._check_not_patching()
        entries, aliases = self.store.entries, self.store.aliases.by_name
        old = self._checked_name(old) if ":" in old else self.name_to_define(old)
        new = entries.resolve(self._checked_name(new)) or (new if ":" in new else own_name(new))
        if old == self.current_name(new) or old in aliases:
            raise ModError(
                f"'{old}' cannot be an alias of '{new}': it is that, or has one already."
            )
        self.limits.check("names", len(aliases) + 1, "there are too many aliases")
        return self.store.add_alias(old, new)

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
        if (revision := self.store.latest.get(self.full_name(self._checked_name(name)))) is None:
            entry = self.store.entries.require(name, " Define it first.")
            raise ModError(f"the {self.noun} {provenance.absence(entry)}")
        return revision.definition  # type: ignore[no-any-return]

    def find(self, full_name: str) -> T | None:
        """Return the definition with exactly this full name, or None."""
        revision = self.store.latest.get(full_name)
        return None if revision is None else revision.definition

    def full_name(self, name: str) -> str:
        """Return the full name that `name` means to the caller, whether or not it is defined."""
        if not isinstance(name, str):
            raise ModError(f"the {self.noun}'s name must be a string, not {name!r:.60}.")
        entries, aliases = self.store.entries, self.store.aliases
        name = name if name in aliases.by_name else with_current_id(name)
        namesakes = entries.namesakes(name) | aliases.namesakes(name)
        return self.current_name(resolve_name(name, namesakes) or name.removeprefix(f"{GAME.id}:"))

    def current_name(self, full_name: str) -> str:
        """Return what a full name that was stored earlier is called now, after any aliases."""
        return self.store.current_name(full_name)

    @property
    def has_aliases(self) -> bool:
        """Whether any name has been renamed."""
        return bool(self.store.aliases.by_name)

    def file(self, name: str, field: str) -> Resource | None:
        """Return the file that a text field names, among those of the mod that set that field."""
        path = getattr(self.find(self.full_name(name)), field, None)
        if path is None:
            return None
        with acting_as(self.set_by(name, field)):
            return resource(path)

    def set_by(self, name: str, field: str) -> Owner:
        """Return the mod, or the game, that set a definition's field last, in it or in its base."""
        name = self.full_name(name)
        setters = (r.owner for r in self.store.latest.get(name, ()) if field in (r.changes or ()))
        return next(setters, self.store.entries.by_name[name].owner)

    # A subclass may override the next six, and call the two after them from its own `define`.

    def prepare_class(self) -> None:
        """Check the class of the definitions, and let Lua read its fields."""
        if not is_definition_class(self.cls):
            raise ModError(f"a Registry needs a dataclass or a pydantic model, not {self.cls!r}.")
        fields = ClassFields(self.cls, with_article(self.noun), self.key)
        fields.expose()
        self.field_set = fields

    def keyed_table(self, field: str, value: Any) -> Fields:
        """Return the value for one of the `keyed_fields` as a table, with its keys as stored."""
        return as_fields(value, field)

    def check_fields(self, name: str, fields: Fields) -> Fields:
        """Return whole fields as they are stored, with each function as a `Callback`."""
        checked = {}
        for key, value in fields.items():
            self.field_set.check_key(key)
            checked[key] = self.field_set.check(key, value)
        self.check_size(name, checked)
        return deep_copy(checked)  # type: ignore[no-any-return]

    def merge(self, name: str, below: Fields, changes: Fields) -> Fields:
        """Return the fields that `changes` leave, which are whole fields and checked."""
        fields = {**below, **changes}
        for key in changes.keys() & self.keyed_fields:
            fields[key] = {part: each for part, each in fields[key].items() if each is not False}
        return fields

    def build(self, name: str, fields: Fields) -> T:
        """Return the definition with these fields, or raise `ModError`."""
        definition: T = self.field_set.build(name, self.with_functions(name, fields))
        return definition

    def defaults_of(self, definition: T) -> Fields:
        """Return the values that a patch's function sees for the fields that were not given."""
        return {key: getattr(definition, key, None) for key in self.field_set.required}

    @repeatable
    def add_definition(self, name: str, fields: Fields) -> T | None:
        """Define a name as the running mod or game."""
        self._check_not_patching()
        name, fields = self.name_to_define(name), as_fields(fields, "a definition")
        base = self._base_of(name, fields.pop(BASED_ON, None)) if self.takes_base else None
        edits = self._reviser.edits(name, "set", fields, by_key=base is not None)
        entries = self.store.entries.by_name
        count = len(entries) + (name not in entries)
        self.limits.check("names", count, f"there are too many {self.noun}s")
        original = self.field_set.originals.pop(name, None)
        try:
            self.store.add_entry(name, base, edits)
        except ModError:
            if original is not None:
                self.field_set.originals[name] = original
            raise
        return self.find(name)

    def name_to_define(self, name: str) -> str:
        """Return the full name under which the running mod or game defines `name`."""
        bare = self._checked_name(name).removeprefix(f"{current_owner().id}:")
        if not bare or any(mark in bare for mark in ":/#"):
            raise ModError(
                f"'{name}' cannot be defined: a name is not empty and has no ':', '/' or '#'. "
                "Use a bare name, which is prefixed with the mod's id."
            )
        return self._checked_name(own_name(bare))

    def serve(self, host: HostScope) -> None:
        """Internal: begin to serve a host, unless it serves another that is open."""
        with lock:
            if self._host not in (None, host) and self._host.host is not None:
                raise ModError(
                    f"the registry '{self.name}' serves another host, which is still open. Make "
                    "a Registry for each host, as in the game's __init__, or leave that host first."
                )
            if self._mirror is not None and any(map(self._shares_mirror, all_registries())):
                raise ModError(
                    f"the dict that the registry '{self.name}' mirrors holds the content of "
                    "another host's mods. Give each host its own copy of the game's dict."
                )
            self._host = host
        self._read_mirror()

    def _shares_mirror(self, other: Registry[Any]) -> bool:
        if other is self or not (self._mirror and other._mirror and other._host):
            return False
        return other._host.host is not None and other._mirror.entries is self._mirror.entries

    def with_functions(self, name: str, fields: Fields) -> Fields:
        """Internal: return a copy of the fields, with a plain function for each `Callback`."""
        copy = deep_copy(fields)
        for key, value in fields.items():
            if isinstance(value, Callback):
                copy[key] = FieldFunction.of(value)
                copy[key].place = self.name, name, key
                copy[key].pickled_as = functools.partial, (_call_field, self.name, name, key)
        return copy  # type: ignore[no-any-return]

    def check_size(self, name: str, data: Any) -> None:
        """Internal: refuse data that is too large for one definition, or that holds itself."""
        size = size_of(data, self.limits.definition_length)
        self.limits.check("definition_length", size, f"'{name}' has too much data")

    @property
    def takes_base(self) -> bool:
        """Internal: whether `based_on` names a base, as opposed to being a field of the class."""
        return BASED_ON not in self.field_set.required

    def _changed(self, name: str) -> None:
        if self._mirror is not None:
            self._mirror.write(name, self.find(name))
        self.on_change.fire(name)

    def _read_mirror(self) -> None:
        with acting_as(GAME):
            for name in self._mirror.read() if self._mirror else ():
                self.store.entries.by_name[name].cancel()

    def _adopt(self, name: str, definition: T) -> None:
        """Make one of the game's objects a definition. It is that object until it is patched."""
        given = as_table(definition) or {}
        fields = {key: each for key, each in given.items() if key in self.field_set.required}
        edits = [Edit((key,), "set", each) for key, each in fields.items()]
        self.field_set.originals[name] = definition
        self.store.add_entry(
            name, None, edits, Revision(fields, definition, GAME, None, edits, fields)
        )

    def _base_of(self, name: str, given: Any) -> str | None:
        """Return the full name that `based_on` means. Only a mod's full name may be absent."""
        if given is None:
            return None
        if not isinstance(given, str):
            raise ModError(f"'{BASED_ON}' must be the name of one {self.noun}, not {given!r:.60}.")
        # A mod's `bat` may be based on another's `bat`, also when it is defined a second time.
        others = [each for each in self.store.entries.namesakes(given) if each != name]
        if given == bare_name(name) and (other := resolve_name(given, others)):
            return other
        try:
            return self._full_target(given)
        except ModError as error:
            raise ModError(f"'{BASED_ON}': {error.message}") from None

    def _add_edits(self, id: str, action: Action, table: Any, values: Fields) -> Registration:
        name = self._name_to_patch(id)
        table = as_fields(table, "a patch") | values
        return self.store.add_patch(name, self._reviser.edits(name, action, table, by_key=True))

    def _name_to_patch(self, id: str) -> str:
        self._check_not_patching()
        name = self._full_target(id)
        own = sum(each.owner is current_owner() for each in self.store.patches.all(name))
        self.limits.check("patches", own + 1, f"'{name}' is patched too often")
        return name

    def _full_target(self, name: str) -> str:
        full_name = self.full_name(self._checked_name(name))
        if ":" not in full_name and full_name not in self.store.entries.by_name:
            self.store.entries.require(name, " Define it first.")
        return full_name

    def _checked_name(self, name: str) -> str:
        if not isinstance(name, str):
            raise ModError(f"the {self.noun}'s name must be a string, not {name!r:.60}.")
        self.limits.check("name_length", len(name), f"the {self.noun}'s name is too long")
        return name

    def _check_not_patching(self) -> None:
        if self.store.is_rebuilding:
            raise ModError("a patch's function only returns values. Define and patch outside it.")


def all_registries() -> list[Registry[Any]]:
    """Return every registry in the process, oldest first."""
    return list(_all.values())


def _call_field(registry: str, name: str, field: str, *args: Any) -> Any:
    """Stand in a pickle for a definition's function, which may be gone with its mod."""
    named = [each for each in reversed(all_registries()) if each.name == registry]
    found = (each.get(name) for each in sorted(named, key=lambda e: e._host is not current_host()))
    function = getattr(next(filter(None, found), None), field, None)
    return function(*args) if function else None
