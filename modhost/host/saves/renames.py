"""Moving what is stored under a mod's former id to its current id."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from modhost.core.state.dump import Dump, Reference, to_json
from modhost.host.persistence.mod_state import SavedMod
from modhost.host.records import ModRecord
from modhost.host.saves.manager import SnapshotManager
from modhost.host.saves.snapshot import Snapshot
from modhost.loader.discovery.former_ids import current_ids, stored_version
from modhost.loader.manifests.versions import Version
from modhost.scripts.positions import ScriptPosition


def move_renamed_data(snapshots: SnapshotManager, changed: list[ModRecord]) -> None:
    """In a running game, hand deleted mods' data to the new mods that replace them."""
    new = {each.id: each for each in changed if each.copies and each.last_working is None}
    known = snapshots.mods.known if new else {}
    states = {id: each.mod_state for id, each in known.items() if id in new or not each.copies}
    if renames := find_renames({id: state.version for id, state in states.items()}, new):
        created_by = {id: states[former].created_by for former, id in renames.items()}
        renamed = rename_mods(snapshots.snapshot(), renames)
        snapshots.load_numbers(renamed)
        snapshots.apply(renamed)
        for id, entry in created_by.items():
            states[id].created_by = entry


def find_renames(
    versions: Mapping[str, str | None], mods: Mapping[str, ModRecord]
) -> dict[str, str]:
    """Return the id that each former id's data moves to. `versions` is that of the data, by id.

    Where a mod has data under several ids, that of the highest version counts.
    """
    stored = {id: version for id, version in versions.items() if version is not None}
    best: dict[str, tuple[Version, str]] = {}
    for former, id in current_ids(stored, {id: each.copies for id, each in mods.items()}).items():
        if id in stored:
            best.setdefault(id, (Version.parse(stored[id]), id))
        version = stored_version(former, stored[former])
        if id not in best or version > best[id][0]:
            best[id] = version, former
    return {former: id for id, (_, former) in best.items() if former != id}


def rename_mods(snapshot: Snapshot, renames: Mapping[str, str]) -> Snapshot:
    """Return a snapshot with mods renamed, also in full names such as "lava:gem"."""
    mods = dict(snapshot.mods)
    # Data that is displaced takes the former id, so that nothing is lost.
    new_ids = {**{id: former for former, id in renames.items() if id in mods}, **renames}
    for former in renames:
        version = stored_version(former, mods[former].version or "0")
        mods[former] = replace(mods[former], version=str(version))

    rename = functools.partial(rename_names, new_ids=new_ids)

    def in_dump(dump: Dump) -> Dump:
        references = (Reference(rename(each.key), each.target) for each in dump.references)
        return Dump.from_text(to_json(rename(dump.roots())), tuple(references))

    def in_mod(saved: SavedMod) -> SavedMod:
        services = {rename(name): in_dump(dump) for name, dump in saved.services.items()}
        once, values = tuple(map(rename, saved.once)), in_dump(saved.values)
        calls = replace(saved.calls, records=in_dump(saved.calls.records))
        return replace(saved, once=once, services=services, values=values, calls=calls)

    return replace(
        snapshot,
        game=in_dump(snapshot.game),
        host=in_mod(snapshot.host),
        mods={new_ids.get(id, id): in_mod(saved) for id, saved in mods.items()},
        queues=in_dump(snapshot.queues),
        scripts=[ScriptPosition(**rename(each.model_dump())) for each in snapshot.scripts],
        numbers={
            registry: tuple((number, rename(name)) for number, name in numbers)
            for registry, numbers in (snapshot.numbers or {}).items()
        },
    )


def rename_names(value: Any, new_ids: Mapping[str, str], key: object = None) -> Any:
    """Return JSON data with the new ids in its full names, and under its keys "mod"."""
    if isinstance(value, dict):
        return {rename_names(k, new_ids): rename_names(v, new_ids, k) for k, v in value.items()}
    if isinstance(value, list):
        return [rename_names(item, new_ids) for item in value]
    if isinstance(value, str):
        head, colon, name = value.partition(":")
        id = head.rpartition("/")[2] if colon else head  # As in "item/lava:gem".
        if id in new_ids and (name[:1].strip() or (key == "mod" and not colon)):
            return head.removesuffix(id) + new_ids[id] + colon + name
    return value
