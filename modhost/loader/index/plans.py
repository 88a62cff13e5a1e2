"""Working out what a request would change in the mod folder. Nothing is changed here."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, NamedTuple

from modhost.bridge.languages import languages, suffixes
from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.text import did_you_mean, printable, shorten
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.index.pins import Pin
from modhost.loader.index.releases import NO_INDEX, Indexes, Release
from modhost.loader.index.resolver import Choices, Need, resolve
from modhost.loader.manifests.requirements import Requirement
from modhost.loader.manifests.versions import Version
from modhost.loader.repositories.folder import FolderRepository
from modhost.loader.repositories.install import delete_unfinished_installs, read_for_install

_LISTED: Final = 200


@dataclass
class Plan:
    """What a change would do to the mod folder. `lines()` says it in words."""

    add: list[Release] = field(default_factory=list)
    """Internal: what to fetch or copy."""
    retire: list[Release] = field(default_factory=list)
    """Internal: the zips to take out."""
    enable: list[str] = field(default_factory=list)
    """The ids to switch on."""
    disable: list[str] = field(default_factory=list)
    """The ids to switch off."""
    notes: list[str] = field(default_factory=list)
    """What it leaves undone, and why."""
    published: set[Path] = field(default_factory=set)
    """Internal: the retired zips that an index still has, which need not be kept."""

    def __bool__(self) -> bool:
        return bool(self.add or self.retire or self.enable or self.disable)

    @property
    def size(self) -> int:
        """The bytes to download."""
        return sum(each.entry.size for each in self.add if each.entry)

    def lines(self) -> list[str]:
        """Return a line for each step, and then the notes."""
        return [printable(shorten(line, 300)) for line in self._lines()]

    def _lines(self) -> Iterator[str]:
        old = {each.id: each for each in reversed(self.retire)}
        for each in self.add:
            size = f", {max(1, round(each.entry.size / 1000)):,} kB" if each.entry else ""
            rights = ", Python with full rights" * languages()[each.language].has_full_rights
            if (before := old.pop(each.id, None)) is None:
                yield f"install {each}{size}{rights}"
            elif each.version == before.version:
                yield f"replace your copy of {each}, which is another file{size}{rights}"
            elif each.version > before.version:
                yield f"replace {before} with {each.version}{size}{rights}"
            else:
                yield f"downgrade {before} to {each.version}{size}{rights}"
        yield from (f"remove {each}" for each in old.values())
        yield from (f"enable {id}" for id in self.enable)
        yield from (f"disable {id}" for id in self.disable)
        if any(r.id == a.id and r.version > a.version for r in self.retire for a in self.add):
            yield "An older version may not understand a newer one's data. Restore an older save."
        yield from self.notes


class Listing(NamedTuple):
    """One result of a search."""

    id: str
    """The mod's id."""
    version: str
    """Its newest version."""
    description: str
    """One line about it, as plain text."""
    language: str
    """One of "lua", "python" and "data"."""
    installed: str | None
    """The version that is installed, if any."""
    is_outdated: bool
    """Whether that is older."""

    def __str__(self) -> str:
        rights = "  Python" * languages()[self.language].has_full_rights
        state = "" if self.installed is None else f"  [{self.installed} is installed]"
        state = state.replace(f"[{self.version} is ", "[")
        return f"{self.id} {self.version}{rights}{state}  {self.description}".rstrip()


class Planner:
    """The mod folder as it is now, and the indexes. `addresses` win over those of the player."""

    def __init__(
        self,
        folder: Path,
        limits: Limits,
        *,
        addresses: Sequence[str] = (),
        default: Sequence[str] = (),
        entry_points: bool = False,
    ) -> None:
        delete_unfinished_installs(folder)
        repository = FolderRepository(folder, limits, entry_points=entry_points)
        ids = sorted(repository.scan())
        if repository.settings_problem is not None:
            raise repository.settings_problem
        self._limits = limits
        self._indexes = Indexes(addresses or repository.indexes or default, limits)
        self._repository = repository
        self._local: dict[str, list[Release]] = {}
        for id in ids:
            for copy in repository.copies(id):
                if isinstance(copy, ModSource):
                    self._local.setdefault(id, []).append(Release.of(copy))
        self._enabled = {
            id: each[0] for id, each in self._local.items() if not repository.is_disabled(id)
        }

    def search(self, words: list[str]) -> tuple[list[Listing], int]:
        """Return the first matches, and how many there are."""
        self._indexes.require_any()
        ids = sorted(self._indexes.matching(words), key=lambda each: each not in words)
        newest = (each for id in ids[:_LISTED] for each in self._indexes.releases(id)[:1])
        return list(map(self._listing, newest)), len(ids)

    def install(self, specs: Sequence[str]) -> Plan:
        """Plan to add mods, each a path or an id with an optional range, and all that they need."""
        needs, given = [], {}
        for spec in specs:
            if is_path(spec):
                release = Release.of(read_for_install(Path(spec), self._limits))
                given[release.id] = release
                needs.append(Requirement(release.id))
            else:
                needs.append(_requirement(spec))
        return self._resolved(needs, updating=(), given=given)

    def fetch(self, versions: Mapping[str, str]) -> Plan:
        """Plan to add these versions of mods, and note each that no index has."""
        self._indexes.require_any()
        absent = [
            id
            for id, version in versions.items()
            if all(each.version != Version.parse(version) for each in self._indexes.releases(id))
        ]
        plan = self.install([f"{id} =={v}" for id, v in versions.items() if id not in absent])
        plan.notes += [f"no index has {id} {versions[id]}. Ask its author for it." for id in absent]
        return plan

    def update(self, ids: Sequence[str]) -> Plan:
        """Plan to move these mods, or all, to the newest versions that fit together."""
        self._indexes.require_any()
        for id in ids:
            self._require(id)
        wanted = list(ids or self._enabled)
        off = [id for id in wanted if id not in self._enabled]
        plan = self._resolved(list(map(Requirement, off)), updating=wanted, given={})
        plan.enable = [id for id in plan.enable if id not in off]
        chosen = {id: self._local[id][0] for id in wanted} | {each.id: each for each in plan.add}
        for id in wanted:
            for newest in self._indexes.releases(id)[:1]:
                if newest.version > chosen[id].version:
                    why = (
                        "it does not fit the others, or the game"
                        if chosen[id].is_zip
                        else "your copy is not a zip"
                    )
                    plan.notes.append(f"{newest} is not installed, since {why}.")
        return plan

    def remove(self, id: str) -> Plan:
        copies = self._require(id)
        users = [
            each.id
            for each in self._enabled.values()
            if each.id != id and any(r.id == id for r in each.depends)
        ]
        if users:
            raise ModError(
                f"{', '.join(users)} cannot run without it. Remove or disable that first.", mod=id
            )
        if own := next((each for each in copies if not each.is_zip), None):
            problem = f"{own.path} is not a zip, so it may be your own work"
            raise ModError(f"{problem}. Delete it yourself, or disable it.", mod=id)
        return Plan(retire=list(copies))

    def sync(self, pins: Mapping[str, Pin]) -> Plan:
        """Plan to have exactly these versions enabled."""
        chosen, problems = {}, []
        for id, pin in pins.items():
            try:
                chosen[id] = self._pinned(id, pin)
            except _UnavailableError as error:
                problems.append(error.message)
        if problems:
            raise ModError("\n  ".join(["not every mod can be had:", *problems[:20]]))
        plan = self._plan(chosen, tidied=pins)
        plan.disable = [id for id in self._enabled if id not in pins]
        return plan

    def pins(self) -> dict[str, Pin]:
        """Return the enabled mods, for a lock file."""
        return {id: Pin(each.version, each.sha256) for id, each in self._enabled.items()}

    def _listing(self, newest: Release) -> Listing:
        assert newest.entry is not None
        about = newest.entry.manifest.description or newest.entry.manifest.name
        own = self._local[newest.id][0].version if newest.id in self._local else None
        return Listing(
            printable(newest.id),
            str(newest.version),
            printable(" ".join(shorten(about, 200).split())),
            newest.language,
            installed=None if own is None else str(own),
            is_outdated=own is not None and own < newest.version,
        )

    def _pinned(self, id: str, pin: Pin) -> Release:
        local = self._local.get(id, [])
        if own := next((each for each in local if not each.is_zip), None):
            if own.version != pin.version:
                raise _UnavailableError(
                    f"{id} {pin.version}: {own.path} is your own {own.version}. Move it away."
                )
            return own
        for each in local:
            if each.version == pin.version and pin.sha256 in (None, each.sha256):
                return each
        cause = "no index has it." if self._indexes.are_set else NO_INDEX
        for each in self._indexes.releases(id):
            if each.version == pin.version:
                if pin.sha256 in (None, each.sha256):
                    return each
                cause = "the index has a different file under that version."
        raise _UnavailableError(f"{id} {pin.version}: {cause}")

    def _resolved(
        self, wanted: list[Requirement], *, updating: Sequence[str], given: dict[str, Release]
    ) -> Plan:
        local = {**self._local, **{id: [each] for id, each in given.items()}}
        own = {id for id, copies in self._local.items() if not copies[0].is_zip}
        for id in own & given.keys():
            raise ModError(
                f"{self._local[id][0].path} is that mod too, and not a zip. Move it away.",
                mod=id,
            )
        asked = {each.id for each in wanted}
        unmet = {
            (r, need)
            for r in self._enabled.values()
            for need in self._unmet(r, is_asked=r.id in asked)
        }
        kept = (Need(Requirement(id), is_installed=True) for id in self._enabled if id not in asked)
        choices = Choices(local, own | given.keys(), set(updating), unmet, self._indexes)
        chosen = resolve([*map(Need, wanted), *kept], choices)
        changed = [id for id, each in chosen.items() if each is not self._local.get(id, [None])[0]]
        return self._plan(chosen, tidied=[*changed, *updating])

    def _unmet(self, release: Release, *, is_asked: bool) -> Iterator[Requirement]:
        def is_there(requirement: Requirement) -> bool:
            other = self._enabled.get(requirement.id)
            return other is not None and requirement.allows(other.version)

        yield from (each for each in release.depends if not (is_asked or is_there(each)))
        yield from filter(is_there, release.conflicts)

    def _plan(self, chosen: Mapping[str, Release], *, tidied: Collection[str]) -> Plan:
        """Return the plan that leads to `chosen`, and leaves one zip of each mod in `tidied`."""
        plan = Plan(enable=[id for id in sorted(chosen) if self._repository.is_disabled(id)])
        for id, release in sorted(chosen.items()):
            local = self._local.get(id, [])
            plan.add += [release] * (release not in local)
            plan.retire += [
                each for each in local if id in tidied and each is not release and each.is_zip
            ]
        for each in plan.retire:
            if each.path and chosen[each.id].entry:
                hashes = {release.sha256 for release in self._indexes.releases(each.id)}
                if each.sha256 in hashes:
                    plan.published.add(each.path)
        return plan

    def _require(self, id: str) -> list[Release]:
        if id not in self._local:
            for copy in self._repository.copies(id):
                raise ModError(f"{copy.path} cannot be read. Delete it yourself.", mod=id)
            raise ModError(
                f"no mod '{shorten(id, 100)}' is installed.{did_you_mean(id, self._local)}"
            )
        return self._local[id]


class _UnavailableError(ModError):
    """A pinned version cannot be had."""


def is_path(spec: str) -> bool:
    """Return whether what a player typed names a file or folder, as opposed to a mod's id."""
    has_ending = spec.lower().endswith((".zip", *suffixes()))
    has_folder = "/" in spec or os.sep in spec or spec in (".", "..")
    return (has_ending or has_folder) and "://" not in spec


def _requirement(spec: str) -> Requirement:
    if "://" in spec:  # It is not quoted, since it may hold a password.
        raise ModError("an address is not a mod. Download the zip first, or name its index.")
    try:
        requirement = Requirement.parse(spec)
        if re.fullmatch(r"(.* )?v?\d+\.[\d.]+", requirement.id):
            raise ValueError(f'{spec!r:.100} is not one mod. For a version, write "lava == 2.0"')
        return requirement
    except ValueError as problem:
        raise ModError(f"{problem}.") from None
