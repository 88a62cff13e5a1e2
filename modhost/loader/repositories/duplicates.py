"""Decides which of several installed copies of a mod is tried first."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any, Final

from modhost.loader.discovery.candidates import Candidate, ModSource
from modhost.loader.discovery.id_from_filename import parse_path
from modhost.loader.manifests.manifest import Manifest
from modhost.loader.manifests.versions import Version


class CopyRanking:
    """Orders copies by whether they fit the game, by how many mods accept them, and by version."""

    def __init__(
        self,
        copies: Mapping[str, list[Candidate]],
        is_disabled: Callable[[str], bool],
        game_version: Version,
    ) -> None:
        self._copies: Final = copies
        self._game_version: Final = game_version
        self._ranked: dict[str, list[Candidate]] = {}
        self._usable: dict[str, list[Candidate]] = {}
        """Each mod's copies that are accepted as widely as its best one."""
        self._users: dict[str, set[str]] = {}
        for id in copies:
            for manifest in () if is_disabled(id) else _manifests(copies[id]):
                for each in manifest.requirements:
                    if each.id != id and len(copies.get(each.id, ())) > 1:
                        self._users.setdefault(each.id, set()).add(id)

    def best_first(self, id: str) -> list[Candidate]:
        copies = self._copies[id]
        if len(copies) > 1 and id not in self._ranked:
            # Set before its dependents are ranked, so that a cycle of them ends here.
            self._ranked[id] = newest_first = sorted(copies, key=_recency, reverse=True)
            users = [self._manifests_of(user) for user in sorted(self._users.get(id, ()))]
            votes = {e: (self._fits(e), *_votes(id, _version(e), users)) for e in copies}
            self._ranked[id] = ranked = sorted(newest_first, key=votes.__getitem__, reverse=True)
            self._usable[id] = [each for each in ranked if votes[each][:2] == votes[ranked[0]][:2]]
        return self._ranked.get(id, copies)

    def _manifests_of(self, id: str) -> list[Manifest]:
        ranked = self.best_first(id)
        return _manifests(list(filter(self._fits, self._usable.get(id, ranked))))

    def _fits(self, copy: Candidate) -> bool:
        return not isinstance(copy, ModSource) or copy.manifest.game.allows(self._game_version)


def _votes(id: str, version: Version, users: list[list[Manifest]]) -> tuple[int, ...]:
    """Count the dependents that can run at all, those whose best copy can, and optional ones."""
    best = [manifests[0] for manifests in users if manifests]
    return (
        sum(any(_can_run(each, id, version) for each in manifests) for manifests in users),
        sum(_can_run(each, id, version) for each in best),
        sum(all(r.allows(version) for r in each.optional_depends if r.id == id) for each in best),
    )


def _can_run(manifest: Manifest, id: str, version: Version) -> bool:
    return all(each.allows(version) for each in manifest.depends if each.id == id) and not any(
        each.allows(version) for each in manifest.conflicts if each.id == id
    )


def _manifests(copies: list[Candidate]) -> list[Manifest]:
    return [each.manifest for each in copies if isinstance(each, ModSource)]


def _version(found: Candidate) -> Version:
    if isinstance(found, ModSource):
        return found.manifest.version
    return Version.parse(parse_path(found.path).version)


def _recency(found: Candidate) -> tuple[Any, ...]:
    # On a tie, prefer a later download, then an unpacked copy, so that the user's edits apply.
    is_unpacked = found.path.suffix.lower() != ".zip"
    saved_at = 0.0
    with contextlib.suppress(OSError):
        saved_at = found.path.stat().st_mtime
    return (
        _version(found).precedence,
        parse_path(found.path).copy,
        is_unpacked,
        saved_at,
        found.path,
    )
