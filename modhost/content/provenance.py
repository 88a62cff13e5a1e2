"""The reports of `why` and `conflicts`: who defined and patched what, and where mods disagree."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from modhost.content.history import conflicts_in, history_of
from modhost.content.patches import Entry
from modhost.content.store import DefinitionStore
from modhost.core.errors import ModError
from modhost.core.text import did_you_mean, format_messages, printable, shorten


class PatchedRegistry(Protocol):
    """What this module reads of a registry."""

    @property
    def keyed_fields(self) -> tuple[str, ...]: ...
    @property
    def key(self) -> str | None: ...
    @property
    def store(self) -> DefinitionStore: ...


def why(registries: Iterable[PatchedRegistry], name: str) -> str:
    """Describe the history of every definition that has this full or bare name."""
    registries = list(registries)
    known = [
        (registry, each)
        for registry in registries
        for each in sorted({*registry.store.entries.by_name, *registry.store.patched_names()})
    ]
    wanted = name.casefold()
    reports = [
        format_messages(*_report(registry, each))
        for registry, each in known
        if wanted
        in (each.casefold(), each.casefold().rpartition(":")[2], f"game:{each}".casefold())
    ]
    if not reports:
        *nouns, last = dict.fromkeys(each.store.noun for each in registries) or ["definition"]
        kinds = f"{', '.join(nouns)} or {last}" if nouns else last
        hint = did_you_mean(name, [each for _, each in known])
        raise ModError(f"no {kinds} is named '{shorten(name, 100)}'.{hint}")
    return "\n".join(reports)


def conflicts(registry: PatchedRegistry) -> list[str]:
    store = registry.store
    lines, entries, noun = [], store.entries.by_name, store.noun
    definers = {entry.owner.id for entry in entries.values()}

    def never_defined(name: str) -> str:
        """Say so if a name's mod is here without it. An absent mod's name is only waited for."""
        if name in entries or (definer := name.partition(":")[0]) not in definers:
            return ""
        return f"the {noun} '{name}', which {definer} does not define.{did_you_mean(name, entries)}"

    for name in store.patched_names():
        if name in store.latest:
            found = conflicts_in(history_of(store, name, registry.keyed_fields, registry.key))
            lines += [f"mods disagree on the {noun} '{name}', {conflict}" for conflict in found]
        elif target := never_defined(name):
            lines += [f"{mod} patches {target}" for mod in _patchers(store, name)]
    for name, entry in sorted(entries.items()):
        if entry.base and (target := never_defined(store.current_name(entry.base))):
            lines.append(f"'{name}' is based on {target}")
    lines += [
        f"the {noun} '{old}' is renamed to '{new}', which is not defined."
        + did_you_mean(new, entries)
        for old in store.aliases.by_name
        if (new := store.current_name(store.aliases.by_name[old])) not in entries
    ]
    return [printable(line) for line in lines]


def absence(entry: Entry) -> str:
    """Say why a name that someone has defined has no definition now."""
    if entry.problem:
        return f"'{entry.name}' is left out: {entry.problem}"
    return f"'{entry.name}' is based on '{entry.base}', and waits until that is defined."


def _report(registry: PatchedRegistry, name: str) -> Iterator[str]:
    store = registry.store
    if (entry := store.entries.by_name.get(name)) is None:
        waiting = ", ".join(_patchers(store, name))
        yield f"{store.noun} {name} is not defined now. Patches wait for it from {waiting}."
        return
    if name not in store.latest:
        yield f"{store.noun} {absence(entry)}"
        return
    base = f", based on {store.current_name(entry.base)}" if entry.base else ""
    yield f"{store.noun} {name}, defined by {entry.owner.id}{base}"
    history = history_of(store, name, registry.keyed_fields, registry.key)
    for key, steps in history.items():
        is_as_defined = len(steps) == 1 and steps[0].how == "defines"
        told = "" if is_as_defined else f": {', '.join(map(str, steps))}"
        yield f"  {key} = {steps[-1].result}{told}"
    for patch in store.patches_of(name):
        if patch.result and patch.result.changes is None:
            yield f"  a patch from {patch.owner.id} failed, and is left out"
    yield from (f"  conflict on {conflict}" for conflict in conflicts_in(history))


def _patchers(store: DefinitionStore, name: str) -> list[str]:
    return list(dict.fromkeys(patch.owner.id for patch in store.patches_of(name)))
