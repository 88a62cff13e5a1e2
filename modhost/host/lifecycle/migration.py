"""Which version of a mod its stored data belongs to."""

from modhost.host.persistence.mod_state import ModState
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.discovery.id_from_filename import parse_stem
from modhost.loader.manifests.versions import Version


def needs_migration(state: ModState, source: ModSource) -> bool:
    """Return whether the data is from an older version than `source`."""
    # The same code may have created the data before its manifest was copied in.
    if state.version is None or state.created_by == _entry_file(source):
        return False
    return Version.parse(state.version) < source.manifest.version


def update_version(state: ModState, source: ModSource) -> None:
    """Record that `source` has started with the data."""
    is_new = state.version is None or state.created_by == _entry_file(source)
    # Never lowered, or going back to the newer version would migrate the data twice.
    if is_new or needs_migration(state, source):
        state.version = source.version
    is_unstated = source.version in ("0", parse_stem(source.path.name).version)
    state.created_by = _entry_file(source) if is_new and is_unstated else None


def _entry_file(source: ModSource) -> bytes:
    return source.code.sources[source.code.entry]
