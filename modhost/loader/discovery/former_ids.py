"""Recognizes the ids that a mod has had before, so that its stored data follows it.

An id that comes from a file name changes when the mod gains a manifest or a folder, and older
releases of the host took more of the name for the id.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from modhost.core.fs.filenames import compose
from modhost.loader.discovery.candidates import Candidate, ModSource
from modhost.loader.discovery.id_from_filename import normalize_id, parse_path, parse_stem
from modhost.loader.manifests.versions import Version

_UPLOAD_TIME: Final = 10**9
"""A stored version from here up is the end of a Nexus Mods file name."""


def is_former_id(former: str, copy: Candidate) -> bool:
    """Return whether `former`, which no installed mod has, was the id of this mod."""
    if isinstance(copy, ModSource) and former in copy.manifest.former_ids:
        return True
    file_name, key = compose(copy.path.name), normalize_id(copy.id)
    if not (normalize_id(former).startswith(key) or file_name.startswith(former)):
        return False
    for name in (former, f"{former}-{_UPLOAD_TIME}"):
        id = parse_stem(name).id
        if normalize_id(id) == key and (id != former or file_name.lower().endswith(".zip")):
            return True
    return file_name.startswith(former) and former.startswith(parse_path(copy.path).id)


def current_ids(ids: Iterable[str], installed: Mapping[str, Sequence[Candidate]]) -> dict[str, str]:
    """Return the current id for each of `ids` that is a former id of exactly one installed mod."""
    found = {}
    for former in ids:
        if not installed.get(former):
            owners = [id for id in installed if any(is_former_id(former, c) for c in installed[id])]
            if len(owners) == 1:
                found[former] = owners[0]
    return found


def declared_renames(installed: Mapping[str, Sequence[Candidate]]) -> dict[str, str]:
    """Return the current id for each id in `former_ids` that one mod claims and none still has."""
    claims: dict[str, set[str]] = {}
    for id, copies in installed.items():
        for copy in copies:
            for former in copy.manifest.former_ids if isinstance(copy, ModSource) else ():
                claims.setdefault(former, set()).add(id)
    return {
        old: min(ids) for old, ids in claims.items() if len(ids) == 1 and not installed.get(old)
    }


def stored_version(former: str, stored: str) -> Version:
    """Return the true version of data that was stored under a former id, which may hold it."""
    version = Version.parse(stored)
    if stored.isdigit() and not 0 < int(stored) < _UPLOAD_TIME:
        in_name = parse_stem(former if stored == "0" else f"{former}-{stored}").version
        return Version.parse(in_name)
    return version
