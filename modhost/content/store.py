"""One registry's definitions, patches and aliases, and the results, which it keeps up to date."""

import functools
from collections.abc import Callable
from typing import Any, Final

from modhost.content.edits import Edit
from modhost.content.patches import Entry, Patch, Revision
from modhost.content.reviser import BASED_ON, Reviser
from modhost.core.dispatch.callbacks import load_order
from modhost.core.dispatch.keyed import KeyedCallbacks
from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.ownership.names import NameTable, bare_name
from modhost.core.ownership.owner import Registration, acting_as, current_owner

BASES: Final = FixedLimit(
    100, "definitions in a chain of based_on", "Base it on one that is nearer the chain's start."
)


class DefinitionStore:
    """What has been registered, by full name. `changed` is called with each name that changes."""

    def __init__(self, noun: str, reviser: Reviser, changed: Callable[[str], object]) -> None:
        self.noun: Final = noun
        self.entries: Final = NameTable[Entry](noun)
        self.aliases: Final = NameTable[str](noun)
        self.patches: Final = KeyedCallbacks[str, Patch]()
        self.latest: Final[dict[str, Revision]] = {}
        """Each definition that can be built, after all its patches."""
        self.unambiguous: Final[dict[str, Any]] = {}
        """The definitions by every name that means the same to all callers."""
        self.is_rebuilding = False
        self._reviser, self._changed = reviser, changed
        self._derived: Final[dict[str, dict[str, None]]] = {}
        """For each name in a `based_on`, the definitions that give it."""
        self._stale: Final[dict[str, None]] = {}

    def add_entry(
        self, name: str, base: str | None, edits: list[Edit], built: Revision | None = None
    ) -> None:
        """Define a name, or raise and change nothing."""
        entry = Entry(name, base, edits, self._remove_entry)
        entry.result = built
        entry.result = self._first_revision(entry)
        entry.hold(pin=True)
        if replaced := self.entries.by_name.get(name):
            self._unlink(replaced)
        self.entries.add(name, entry)
        if base is not None:
            self._derived.setdefault(base, {})[name] = None
        if replaced:
            replaced.cancel()
        self._refresh(name)

    def add_patch(self, name: str, changes: list[Edit] | Callable[[Any], Any]) -> Patch:
        """Add a patch. Edits that do not fit the definition raise, and change nothing."""
        function = changes if callable(changes) else lambda: changes
        refresh = functools.partial(self._refresh, name)
        patch = Patch(function, name, refresh, fixed=not callable(changes))
        entry = self.entries.by_name.get(name)
        if entry and entry.result and not callable(changes):
            earlier = (p for p in self.patches_of(name) if load_order(p) < load_order(patch))
            below = [entry.result, *(each.result for each in earlier if each.result)][-1]
            patch.result = self._reviser.change(name, below, changes)
        self.patches.add(name, patch)
        try:
            refresh()
        except BaseException:
            patch.cancel()
            raise
        return patch

    def add_alias(self, old: str, new: str) -> Registration:
        def changed() -> None:
            for base in (old, *self.aliases.by_name):
                self._stale.update(self._derived.get(base, {}))
            self._refresh(new)
            self._index(old)
            self._changed(old)

        def remove() -> None:
            self.aliases.remove(old)
            changed()

        registration = current_owner().defer(remove)
        self.aliases.add(old, new)
        changed()
        return registration

    def rebuild_all(self) -> None:
        """Build every definition again, since the registry's fields have changed."""
        for entry in self.entries:
            entry.result = None
        for entry in self.entries:
            if entry.base is None:  # The others follow their bases.
                self._refresh(entry.name)

    def current_name(self, name: str) -> str:
        for _ in self.aliases.by_name:
            if name in self.entries.by_name or name not in self.aliases.by_name:
                break
            name = self.aliases.by_name[name]
        return name

    def patched_names(self) -> list[str]:
        return sorted(set(map(self.current_name, self.patches)))

    def patches_of(self, name: str) -> list[Patch]:
        """Return the patches of a definition and of its old names, in order."""
        found = (patch for each in self._names_of(name) for patch in self.patches.all(each))
        return sorted(found, key=load_order)

    def _names_of(self, name: str) -> list[str]:
        olds = (old for old in self.aliases.by_name if old != name == self.current_name(old))
        return [name, *olds]

    def _remove_entry(self, entry: Entry) -> None:
        if self.entries.by_name.get(entry.name) is entry:
            self._unlink(entry)
            self.entries.remove(entry.name)
            self._refresh(entry.name)

    def _unlink(self, entry: Entry) -> None:
        if entry.base is not None:
            del self._derived[entry.base][entry.name]
            if not self._derived[entry.base]:
                del self._derived[entry.base]

    def _refresh(self, name: str) -> None:
        """Rebuild a definition now. On demand, reading it would decide when a mod's code runs."""
        self._stale[name] = self._stale[self.current_name(name)] = None
        while self._stale and not self.is_rebuilding:
            name, _ = self._stale.popitem()
            before, self.is_rebuilding = self.latest.get(name), True
            try:
                self._rebuild(name)
            finally:
                self.is_rebuilding = False
            if self._derived and self.latest.get(name) is not before:
                for each in self._names_of(name):
                    self._stale.update(self._derived.get(each, {}))
            self._index(name)
            self._changed(name)

    def _rebuild(self, name: str) -> None:
        if entry := self.entries.by_name.get(name):
            self._rebuild_entry(entry)
        if entry is None or (revision := entry.result) is None:
            self.latest.pop(name, None)
            for patch in self.patches_of(name):
                patch.result = None  # It holds functions of the unloaded mod.
            return
        for patch in self.patches_of(name):
            if patch.result is None or patch.result.below is not revision:
                patch.result = self._reviser.apply(name, patch, revision)
            revision = patch.result
        self.latest[name] = revision

    def _rebuild_entry(self, entry: Entry) -> None:
        try:
            with acting_as(entry.owner):
                entry.result, entry.problem = self._first_revision(entry), ""
        except ModError as error:
            is_news = error.message != entry.problem and not entry.owner.is_stopping
            if is_news:
                problem = f"the {self.noun} '{entry.name}' is left out: {error.message}"
                entry.owner.report(type(error)(problem, where=entry.added_at() or None))
            entry.result, entry.problem = None, error.message

    def _first_revision(self, entry: Entry) -> Revision | None:
        """Return a definition before its own patches, or None while its base is absent."""
        base = None
        if entry.base is not None:
            self._check_chain(entry)
            if (base := self.latest.get(self.current_name(entry.base))) is None:
                return None
        if entry.result is not None and entry.result.below is base:
            return entry.result
        return self._reviser.define(entry.name, base, entry.edits)

    def _check_chain(self, entry: Entry) -> None:
        chain = [entry.name]
        link: Entry | None = entry
        while link and link.base is not None:
            chain.append(name := self.current_name(link.base))
            if name == entry.name:
                raise ModError(
                    f"'{BASED_ON}' goes round in a circle: {' is based on '.join(chain)}. "
                    "Base one of them on something else."
                )
            BASES.check(len(chain))
            link = self.entries.by_name.get(name)

    def _index(self, name: str) -> None:
        bare, quick, latest = bare_name(name), self.unambiguous, self.latest
        quick.pop(name, None)
        quick.pop(bare, None)
        if name != bare and name in latest:
            quick[name] = latest[name].definition
        namesakes = self.entries.namesakes(bare)
        is_alone = len(namesakes) == 1 and not self.aliases.namesakes(bare)
        if is_alone and (only := next(iter(namesakes))) in latest:
            quick[bare] = latest[only].definition
