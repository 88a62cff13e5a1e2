"""Who defined and patched each field of a definition, and where mods disagree."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

from modhost.content.fields import Fields
from modhost.content.patches import Entry, Patch
from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.text import did_you_mean, format_messages, printable, shorten


class PatchedRegistry(Protocol):
    """What this module reads of a registry."""

    @property
    def keyed_fields(self) -> tuple[str, ...]: ...
    @property
    def noun(self) -> str: ...
    def entries(self) -> Mapping[str, Entry]: ...
    def aliases(self) -> Mapping[str, str]: ...
    def patched_names(self) -> list[str]: ...
    def patches_of(self, full_name: str) -> list[Patch]: ...


@dataclass(frozen=True, slots=True)
class _FieldChange:
    """One mod's definition or patch of one field."""

    mod: str
    value: str
    how: str
    """One of defines, sets and computes."""

    def __str__(self) -> str:
        return f"{self.mod} {self.how} {self.value}"


def why(registries: Iterable[PatchedRegistry], name: str) -> str:
    """Describe the history of every definition that has this full or bare name."""
    registries = list(registries)
    known = [(r, each) for r in registries for each in sorted({*r.entries(), *r.patched_names()})]
    wanted = name.casefold()
    reports = [
        format_messages(*_report(registry, each))
        for registry, each in known
        if wanted
        in (each.casefold(), each.casefold().rpartition(":")[2], f"game:{each}".casefold())
    ]
    if not reports:
        *nouns, last = dict.fromkeys(each.noun for each in registries) or ["definition"]
        kinds = f"{', '.join(nouns)} or {last}" if nouns else last
        hint = did_you_mean(name, [each for _, each in known])
        raise ModError(f"no {kinds} is named '{shorten(name, 100)}'.{hint}")
    return "\n".join(reports)


def conflicts(registry: PatchedRegistry) -> list[str]:
    lines, entries = [], registry.entries()
    definers = {entry.owner.id for entry in entries.values()}
    for name in registry.patched_names():
        subject = f"the {registry.noun} '{name}'"
        if name in entries:
            found = _conflicts(_history(registry, name))
            lines += [f"mods disagree on {subject}, {conflict}" for conflict in found]
        elif (definer := name.partition(":")[0]) in definers:
            hint = did_you_mean(name, entries)
            lines += [
                f"{mod} patches {subject}, which {definer} does not define.{hint}"
                for mod in _patchers(registry, name)
            ]
    lines += [
        f"the {registry.noun} '{old}' is renamed to '{new}', which is not defined."
        + did_you_mean(new, entries)
        for old, new in registry.aliases().items()
        if new not in entries
    ]
    return [printable(line) for line in lines]


def _report(registry: PatchedRegistry, name: str) -> Iterator[str]:
    if name not in registry.entries():
        waiting = ", ".join(_patchers(registry, name))
        yield f"{registry.noun} {name} is not defined now. Patches wait for it from {waiting}."
        return
    yield f"{registry.noun} {name}, defined by {registry.entries()[name].owner.id}"
    history = _history(registry, name)
    for field, changes in history.items():
        steps = f": {', '.join(map(str, changes))}" if changes[-1].how != "defines" else ""
        yield f"  {field} = {changes[-1].value}{steps}"
    for patch in registry.patches_of(name):
        if patch.result and patch.result.changes is None:
            yield f"  a patch from {patch.owner.id} failed, and is left out"
    yield from (f"  conflict on {conflict}" for conflict in _conflicts(history))


def _patchers(registry: PatchedRegistry, name: str) -> list[str]:
    return list(dict.fromkeys(patch.owner.id for patch in registry.patches_of(name)))


def _history(registry: PatchedRegistry, name: str) -> dict[str, list[_FieldChange]]:
    entry = registry.entries()[name]
    history = {
        field: [_FieldChange(entry.owner.id, value, "defines")]
        for field, value in _shown(registry, entry.version.fields).items()
        if value != "none"
    }
    for patch in registry.patches_of(name):
        if (result := patch.result) is None or result.below is None or result.changes is None:
            continue
        old, new = _shown(registry, result.below.fields), _shown(registry, result.fields)
        changed = [field for field in {**old, **new} if old.get(field) != new.get(field)]
        for field in _shown(registry, result.changes) if patch.fixed else changed:
            how = "sets" if patch.fixed else "computes"
            change = _FieldChange(patch.owner.id, new.get(field, "none"), how)
            history.setdefault(field, []).append(change)
    return history


def _conflicts(history: dict[str, list[_FieldChange]]) -> Iterator[str]:
    """Yield the patches that overwrite another mod's. A computed value builds on it instead."""
    for field, changes in history.items():
        for lost, won in pairwise(each for each in changes if each.how != "defines"):
            if won.how == "sets" and won.mod != lost.mod and won.value != lost.value:
                yield f"{field}: {lost}, but {won} and loads later."


def _shown(registry: PatchedRegistry, fields: Fields) -> dict[str, str]:
    """Return the fields as text, with an entry for each key of a table that is patched by key."""
    flat: Fields = {}
    for key, value in fields.items():
        if key in registry.keyed_fields and isinstance(value, dict):
            flat |= {f"{key}.{part}": each for part, each in value.items()}
        else:
            flat[key] = value
    return {key: _text(value) for key, value in flat.items()}


def _text(value: Any) -> str:
    if isinstance(value, Callback):
        return f"a function of {value.owner.id}"
    if value is None:
        return "none"
    try:
        return json.dumps(value, ensure_ascii=False, skipkeys=True, default=str)
    except Exception:  # From a mod's own __str__, or a number with too many digits.
        return f"<{type(value).__name__}>"
