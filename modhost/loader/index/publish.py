"""Writing a folder's `index.json` from the zips in it."""

import json
from pathlib import Path
from typing import Any

from modhost.core.errors import ModError
from modhost.core.fs.atomic import write_atomically
from modhost.core.limits import Limits
from modhost.loader.discovery.candidates import InvalidMod
from modhost.loader.discovery.mod_reader import read_mod
from modhost.loader.index.format import FILE_NAME, FORMAT, Index, checked_file_name
from modhost.loader.index.releases import sha256_of
from modhost.loader.manifests.manifest import Manifest
from modhost.loader.manifests.versions import Version


def write_index(folder: Path, limits: Limits) -> dict[str, list[Any]]:
    """Write the index and return its mods. Nothing is written if any zip is refused."""
    file = folder / FILE_NAME
    before = Index(file.read_bytes(), str(file)) if file.exists() else None
    found: dict[str, dict[Version, Any]] = {}
    for path in sorted(each for each in folder.iterdir() if each.suffix.lower() == ".zip"):
        if (source := read_mod(path, limits)) is None:
            continue
        if isinstance(source, InvalidMod):
            raise ModError(source.message, where=source.where)
        try:
            entry = {
                "file": checked_file_name(path.name),
                "size": path.stat().st_size,
                "sha256": sha256_of(path),
            }
        except ValueError as error:
            raise ModError(f"{error}. Rename it.", where=str(path)) from None
        version, versions = source.manifest.version, found.setdefault(source.id, {})
        if version in versions:
            problem = f"{versions[version]['file']} is {source.id} {version} too. Keep one."
            raise ModError(problem, where=str(path))
        for old in before.entries(source.id) if before else ():
            if old.manifest.version == source.version and old.sha256 != entry["sha256"]:
                problem = f"{source.id} {version} is published with other contents"
                raise ModError(
                    f"{problem}, which players may have locked. Raise its version.", where=str(path)
                )
        versions[version] = {**entry, "language": source.language.name, **_listed(source.manifest)}
    mods = {id: [found[id][each] for each in sorted(found[id])] for id in sorted(found)}
    text = json.dumps(
        {"modhost": "index", "format": FORMAT, "mods": mods}, ensure_ascii=False, indent=1
    )
    write_atomically(file, f"{text}\n".encode())
    return mods


def _listed(manifest: Manifest) -> dict[str, Any]:
    """Return a manifest's part of an entry, which an older host can read and pass over."""
    data = manifest.to_data()
    if manifest.api < manifest.least_api:  # The zip was not made by `pack`.
        data["api"] = manifest.least_api
    if not manifest.game.entries:
        return {"manifest": data}
    data["depends"] = list(map(str, manifest.depends))
    return {"manifest": data, "game_depends": list(map(str, manifest.game.entries))}
