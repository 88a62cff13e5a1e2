"""Content by name. A mod's names are `modid:name`, and what it adds is removed with it."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Final, Generic, TypeVar

from modhost import (
    GAME,
    CallbackList,
    KeyedCallbacks,
    ModError,
    Owner,
    Registration,
    Resource,
    acting_as,
    current_owner,
    did_you_mean,
    expose,
    resource,
)
from modhost.world.checks import Fields, as_dict, refuse_misspelt
from modhost.world.content.definition import Definition, DefinitionEntry, own_name, plain_data
from modhost.world.content.patches import Patch, PatchResult, Values
from modhost.world.limits import WorldLimits

D = TypeVar("D", bound=Definition)


class Registry(Generic[D]):
    """Definitions of one kind, by name. Defining a name again replaces it, as a reload does."""

    definition_class: type[D]
    kind_name: ClassVar[str]
    tables: ClassVar[tuple[str, ...]] = ()
    """The fields that a patch's values change key by key."""
    functions: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a function."""

    def __init__(self, limits: WorldLimits) -> None:
        self.entries: Final[dict[str, DefinitionEntry]] = {}
        self.on_change: Final = CallbackList("on_change")
        """Called with the full name of whatever was defined, patched or removed."""
        self._limits: Final = limits
        declared = dataclasses.fields(self.definition_class)
        self._own_fields = {each.name for each in declared} - {"name", "properties"}
        self._patches: Final = KeyedCallbacks[str, Patch]()
        self._patched: Final[dict[str, D]] = {}
        self._stale: Final[dict[str, None]] = {}
        self._is_patching = False

    @expose
    def names(self) -> list[str]:
        """Return the full names of all definitions, sorted."""
        return sorted(self.entries)

    @expose
    def patch(
        self,
        name: str,
        changes: Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] | None = None,
        **values: Any,
    ) -> Registration:
        """Change a definition, with new values or a function from the old values to new ones.

        Patches apply in load order. One for `modid:name` waits while that mod is absent.
        """
        self._check_not_patching()
        name = self.full_name(self._limits.checked_name(name, f"the {self.kind_name}'s name"))
        if ":" not in name:
            self.require(name)
        if not callable(changes):
            values = self._checked(name, {**as_dict(changes, "a patch"), **values})
        elif values:
            raise ModError("a patch is either values or a function. Make it two patches.")
        function = changes if callable(changes) else lambda _: values
        patch = Patch(function, name, lambda: self._refresh(name), fixed=not callable(changes))
        own = sum(each.owner is patch.owner for each in self.patches_of(name))
        self._limits.check("patches", own + 1, f"'{name}' is patched too often")
        if patch.fixed and name in self.entries:
            self._merged(name, self.entries[name].fields, values, by_key=True)
        self._patches.add(name, patch)
        try:
            self._refresh(name)
        except BaseException:
            patch.cancel()
            raise
        return patch

    def patches_of(self, full_name: str) -> list[Patch]:
        return self._patches.all(full_name)

    def patched_names(self) -> list[str]:
        return sorted(self._patches)

    def full_name(self, name: str) -> str:
        """Resolve `name` to the current owner's definition if there is one, else the game's."""
        if not isinstance(name, str):
            raise ModError(f"the {self.kind_name}'s name must be a string, not {name!r:.60}.")
        own = f"{current_owner().id}:{name}"
        return own if own in self.entries else name.removeprefix(f"{GAME.id}:")

    def find(self, full_name: str) -> D | None:
        return self._patched.get(full_name)

    def sprite_file(self, full_name: str) -> Resource | None:
        """Return the file of a definition's `sprite`, from the mod that set that field."""
        definition = self.find(full_name)
        if definition is None or definition.sprite is None:
            return None
        with acting_as(self.sprite_owner(full_name)):
            return resource(definition.sprite)

    def sprite_owner(self, full_name: str) -> Owner:
        """Return the owner that set a definition's `sprite` last."""
        owner = self.entries[full_name].owner
        for patch in self.patches_of(full_name):
            if patch.result and "sprite" in patch.result.changes:
                owner = patch.owner
        return owner

    def require(self, name: str) -> D:
        name = self._limits.checked_name(name, f"the {self.kind_name}'s name")
        if (definition := self.find(self.full_name(name))) is not None:
            return definition
        namesakes = [known for known in self.entries if known.endswith(f":{name}")]
        hint = f" Did you mean '{namesakes[0]}'?" if namesakes else did_you_mean(name, self.entries)
        raise ModError(f"there is no {self.kind_name} '{name}'.{hint or ' Define it first.'}")

    def _field(self, key: str, value: Any) -> Any:
        """Return a field's value as it is stored. A subclass checks its own fields."""
        if key == "sprite" and not isinstance(value, str | None):
            raise ModError(f"a sprite is the name of a file, not {value!r:.60}.")
        return value

    def _merged(self, name: str, below: Fields, changes: Fields, *, by_key: bool) -> Fields:
        """Apply checked `changes` to `below`. False removes a key from one of the `tables`."""
        fields = {**below, **changes}
        for key in changes:
            if below and key not in below:
                refuse_misspelt(key, self._own_fields, f"field of the {self.kind_name} '{name}'")
            if key in self.tables:
                both = {**below[key], **changes[key]} if by_key else changes[key]
                fields[key] = {part: value for part, value in both.items() if value is not False}
        plain_data(name, fields, self.kind_name, self._limits)
        return fields

    def _define(self, name: str, fields: Fields) -> D:
        self._check_not_patching()
        name = own_name(name, self.kind_name, self._limits)
        fields = self._merged(name, {}, self._checked(name, fields), by_key=False)
        count = len(self.entries) + (name not in self.entries)
        self._limits.check("names", count, f"there are too many {self.kind_name}s")

        def forget() -> None:
            if self.entries.get(name) is entry:
                del self.entries[name]
                self._refresh(name)

        entry = DefinitionEntry(fields, forget)
        entry.hold()
        replaced, self.entries[name] = self.entries.get(name), entry
        if replaced:
            replaced.cancel()
        self._refresh(name)
        return self._patched[name]

    def _checked(self, name: str, fields: Fields) -> Fields:
        for key in fields:
            if key in self._own_fields and key not in self.functions and callable(fields[key]):
                raise ModError(
                    f"'{key}' takes a value, not a function. To build on the old value, pass "
                    "patch one function, from the old values to a table of new ones."
                )
        checked = {key: self._field(key, value) for key, value in fields.items()}
        return {**checked, **plain_data(name, checked, self.kind_name, self._limits)}

    def _check_not_patching(self) -> None:
        if self._is_patching:
            raise ModError("a patch's function only returns values. Define and patch outside it.")

    def _refresh(self, name: str) -> None:
        """Rebuild a definition now. On demand, reading it would decide when a mod's code runs."""
        self._stale[name] = None
        while self._stale and not self._is_patching:
            name, _ = self._stale.popitem()
            self._is_patching = True
            try:
                self._rebuild(name)
            finally:
                self._is_patching = False
            self.on_change.fire(name)

    def _rebuild(self, name: str) -> None:
        if name not in self.entries:
            self._patched.pop(name, None)
            for patch in self.patches_of(name):
                patch.result = None  # It holds functions of the unloaded mod.
            return
        fields = self.entries[name].fields
        for patch in self.patches_of(name):
            if patch.result is None or patch.result.below is not fields:
                patch.result = self._apply(name, patch, fields)
            fields = patch.result.fields
        properties = {**fields, **plain_data(name, fields, self.kind_name, self._limits)}
        own = {key: properties.pop(key) for key in self._own_fields & fields.keys()}
        self._patched[name] = self.definition_class(name=name, properties=properties, **own)

    def _apply(self, name: str, patch: Patch, below: Fields) -> PatchResult:
        """Apply one patch. If it fails, that is a fault of its mod, and nothing changes."""
        if not (patch.working and patch.owner.alive):
            return PatchResult(below, {}, below, failed=True)
        try:
            changes = patch.invoke(Values(plain_data(name, below, self.kind_name, self._limits)))
            if changes is None:
                raise ModError("a patch's function must return the new values, or {} for none.")
            if not patch.fixed:
                given = as_dict(changes, "what a patch's function returns").items()
                with acting_as(patch.owner):
                    changes = self._checked(name, {k: v for k, v in given if v != below.get(k)})
            return PatchResult(
                below, changes, self._merged(name, below, changes, by_key=patch.fixed)
            )
        except BaseException as error:
            patch.failed(error)
            return PatchResult(below, {}, below, failed=True)
