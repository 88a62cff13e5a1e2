"""Working out what a request would change in the mod folder. Nothing is changed here."""

import contextlib
import copy
import functools
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Concatenate, Final, NamedTuple, ParamSpec

from modhost.bridge.languages import languages, suffixes
from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.text import printable, shorten
from modhost.loader.index.choices import Choices
from modhost.loader.index.installed import Installed
from modhost.loader.index.releases import NO_INDEX, Indexes, Release
from modhost.loader.index.resolver import resolve
from modhost.loader.manifests.game_requirement import UNVERSIONED
from modhost.loader.manifests.requirements import Requirement
from modhost.loader.manifests.versions import Version
from modhost.loader.pins import Pin
from modhost.loader.repositories.install import delete_unfinished_installs, read_for_install

P = ParamSpec("P")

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
    names_indexes: bool = False
    """Internal: whether there are several indexes, so that each line says which."""
    check: Callable[[], None] = field(default=lambda: None, repr=False, compare=False)
    """Internal: raises `ModError` if the plan has gone stale."""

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
            size = f" from {each.index}" * (self.names_indexes and bool(each.entry)) + size
            rights = ", Python, sandboxed" if each.is_sandboxed else ", Python with full rights"
            rights *= languages()[each.language].has_full_rights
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
    """Its newest version that fits the game or, if none does, its newest."""
    description: str
    """One line about it, as plain text."""
    language: str
    """One of "lua", "python" and "data"."""
    installed: str | None
    """The version that is installed, if any."""
    is_outdated: bool
    """Whether `version` fits the game, and the installed one is older or does not."""
    problem: str = ""
    """Why no version fits the game, with the cure."""
    is_sandboxed: bool = False
    """Whether it is Python that would run in the sandbox."""

    def __str__(self) -> str:
        rights = "  Python" * languages()[self.language].has_full_rights
        state = "" if self.installed is None else f"  [{self.installed} is installed]"
        state = state.replace(f"[{self.version} is ", "[")
        problem = f"  [{self.problem}]" * bool(self.problem)
        return f"{self.id} {self.version}{rights}{state}{problem}  {self.description}".rstrip()


def _checked(
    make: "Callable[Concatenate[Planner, P], Plan]",
) -> "Callable[Concatenate[Planner, P], Plan]":
    """Give a method's plans their `check`: the same request must still lead to the same steps."""

    def steps(plan: Plan) -> object:
        files = ((e.id, e.version, e.path, e.sha256) for e in (*plan.add, *plan.retire))
        return list(files), plan.enable, plan.disable

    @functools.wraps(make)
    def method(planner: "Planner", /, *args: P.args, **kwargs: P.kwargs) -> Plan:
        plan = make(planner, *args, **kwargs)
        shown = steps(plan)

        def check() -> None:
            with contextlib.suppress(ModError):
                if steps(make(planner.rescanned(), *args, **kwargs)) == shown:
                    return
            raise ModError(
                "this plan is stale: the mods have changed since it was made, so nothing was done."
                " Give the command again, for a new plan."
            )

        plan.check = check
        return plan

    return method


class Planner:
    """The mod folder as it is now, and the indexes. `addresses` win over those of the player."""

    def __init__(
        self,
        folder: Path,
        limits: Limits,
        *,
        game_version: Version = UNVERSIONED,
        addresses: Sequence[str] = (),
        default: Sequence[str] = (),
        entry_points: bool = False,
    ) -> None:
        delete_unfinished_installs(folder)
        self._limits, self._game_version = limits, game_version
        self._scan = functools.partial(
            Installed, folder, limits, game_version, entry_points=entry_points
        )
        self._installed = self._scan()
        self._indexes = Indexes(addresses or self._installed.repository.indexes or default, limits)

    def rescanned(self) -> "Planner":
        """Return a planner that has read the folder again, and fetches nothing."""
        other = copy.copy(self)
        other._installed, other._indexes = self._scan(), self._indexes.offline()
        return other

    def search(self, words: list[str]) -> tuple[list[Listing], int]:
        """Return the first matches, and how many there are."""
        self._indexes.require_any()
        ids = sorted(self._indexes.matching(words), key=lambda each: each not in words)
        choices = Choices(self._installed, self._indexes, named=ids[:_LISTED])
        published = filter(None, map(choices.published, choices.named))
        newest = (next(filter(choices.fits, each), each[0]) for each in published)
        return list(map(self._listing, newest)), len(ids)

    @_checked
    def install(self, specs: Sequence[str]) -> Plan:
        """Plan to add mods, each a path or an id with an optional range, and all that they need."""
        needs, given = [], {}
        for spec in specs:
            if is_path(spec):
                release = Release.of(read_for_install(Path(spec), self._limits))
                if why := self._installed.why_fixed(release.id):
                    raise ModError(why)
                given[release.id] = release
                needs.append(Requirement(release.id))
            else:
                needs.append(_requirement(spec))
        named = {each.id for each in needs}
        choices = Choices(self._installed, self._indexes, named, given=given)
        plan = self._resolved(needs, choices)
        added = {each.id for each in plan.add}
        passed_over = (choices.mismatch(each.id, each) for each in needs if each.id in added)
        plan.notes += filter(None, passed_over)
        return plan

    @_checked
    def fetch(self, versions: Mapping[str, str]) -> Plan:
        """Plan to add these versions of mods, and note each that cannot be had or does not fit."""
        self._indexes.require_any()
        needs, notes = [], []
        for id, version in versions.items():
            wanted = Version.parse(version)
            if not (found := next((e for e in self._offered(id) if e.version == wanted), None)):
                notes.append(f"no index has {id} {version}. Ask its author for it.")
            elif mismatch := found.mismatch(self._game_version):
                notes.append(f"{found} {mismatch}")
            else:
                needs.append(_requirement(f"{id} =={version}"))
        plan = self._resolved(needs, Choices(self._installed, self._indexes))
        plan.notes += notes
        return plan

    @_checked
    def update(self, ids: Sequence[str]) -> Plan:
        """Plan to move these mods, or all, to the newest versions that fit together."""
        self._indexes.require_any()
        installed = self._installed
        choices = Choices(installed, self._indexes)
        named = [installed.current_id(id) for id in ids]
        renamed = {}
        for id in named:
            installed.require(id)
            if not installed.why_fixed(id) and (new := choices.successor(id)):
                renamed[id] = new
        wanted = [id for id in named or installed.enabled if id not in renamed]
        updating = [*wanted, *renamed.values()]
        choices = Choices(installed, self._indexes, named, updating, renamed=renamed)
        off = [id for id in named if id not in installed.enabled]
        plan = self._resolved(list(map(Requirement, [*renamed, *off])), choices)
        plan.enable = [id for id in plan.enable if id not in off]
        added = {each.id: each for each in plan.add}
        for id in wanted:
            plan.notes += self._left_behind(added.get(id, installed.copies[id][0]), choices)
        return plan

    @_checked
    def remove(self, id: str) -> Plan:
        installed = self._installed
        copies = installed.require(id)
        users = [
            each.id
            for each in installed.enabled.values()
            if each.id != id and any(installed.current_id(r.id) == id for r in each.depends)
        ]
        if users:
            raise ModError(
                f"{', '.join(users)} cannot run without it. Remove or disable that first.", mod=id
            )
        if own := next((each for each in copies if not each.is_zip), None):
            problem = f"{own.path} is not a zip, so it may be your own work"
            raise ModError(f"{problem}. Delete it yourself, or disable it.", mod=id)
        if why := installed.why_fixed(id):
            raise ModError(why)
        return Plan(retire=list(copies))

    @_checked
    def sync(self, pins: Mapping[str, Pin]) -> Plan:
        """Plan to have exactly these versions enabled."""
        chosen, problems, notes = {}, [], []
        for id, pin in pins.items():
            try:
                chosen[id] = self._pinned(id, pin)
            except _UnavailableError as error:
                problems.append(f"{id} {pin.version}: {error.message}")
                continue
            mismatch = chosen[id].mismatch(self._game_version)
            if mismatch and chosen[id].path:  # It is installed already, and may go on waiting.
                notes.append(f"{chosen[id]} {mismatch}")
            elif mismatch:
                problems.append(f"{chosen[id]} {mismatch}")
        if problems:
            raise ModError("\n  ".join(["not every mod can be had:", *problems[:20]]))
        plan = self._plan(chosen, tidied=pins)
        plan.disable = [id for id in self._installed.enabled if id not in pins]
        plan.notes += notes
        return plan

    def pins(self) -> dict[str, Pin]:
        """Return the enabled mods, for a lock file."""
        return {id: Pin(each.version, each.sha256) for id, each in self._installed.enabled.items()}

    def _listing(self, newest: Release) -> Listing:
        assert newest.entry is not None
        about = newest.entry.manifest.description or newest.entry.manifest.name
        own = next(iter(self._installed.copies.get(newest.id, ())), None)
        mismatch = newest.mismatch(self._game_version)
        is_worse = own and (own.version < newest.version or not own.fits(self._game_version))
        return Listing(
            printable(newest.id),
            str(newest.version),
            printable(" ".join(shorten(about, 200).split())),
            newest.language,
            installed=None if own is None else str(own.version),
            is_outdated=bool(is_worse) and not mismatch,
            problem=printable(shorten(f"It {mismatch}", 300)) if mismatch else "",
            is_sandboxed=newest.is_sandboxed,
        )

    def _offered(self, id: str) -> list[Release]:
        """Return the versions of a mod that the player could have by naming it."""
        return Choices(self._installed, self._indexes, named=[id]).published(id)

    def _left_behind(self, chosen: Release, choices: Choices) -> Iterator[str]:
        """Yield why an update goes no further than `chosen`."""
        id = chosen.id
        if mismatch := chosen.mismatch(self._game_version):
            yield f"{chosen} {mismatch}"
        if id in self._installed.held:
            return
        if not chosen.is_zip:
            newest, why = self._indexes.releases(id)[:1], "your copy is not a zip"
        else:
            newest, why = choices.published(id)[:1], "it does not fit the others"
        for each in newest:
            if each.version > chosen.version:
                mismatch = each.mismatch(self._game_version)
                cause = f"it {mismatch}" if mismatch else f"{why}."
                yield f"{each} is not installed, since {cause}"
        if chosen.is_zip and id not in choices.named:
            for each in choices.elsewhere(id)[:1]:
                if each.version > chosen.version:
                    why = f"{each.index} does not list your copy, so it may be another mod"
                    yield f"{each} is not installed, since {why}. To take it: update {id}"
            if choices.successor(id) and (obstacle := choices.obstacle(id)):
                yield obstacle

    def _pinned(self, id: str, pin: Pin) -> Release:
        def fits(release: Release) -> bool:
            return release.version == pin.version and pin.sha256 in (None, release.sha256)

        local = self._installed.copies.get(id, [])
        if own := next((each for each in local if not each.is_zip), None):
            if own.version != pin.version:
                raise _UnavailableError(f"{own.path} is your own {own.version}. Move it away.")
            return own
        if (why := self._installed.why_fixed(id)) and not fits(local[0]):
            raise _UnavailableError(why)
        if found := next(filter(fits, local), None):
            return found
        # A hash names one file, whichever index has it.
        offers = (
            self._indexes.offers(id)
            if pin.sha256
            else [Choices(self._installed, self._indexes).published(id)]
        )
        if found := next(filter(fits, itertools.chain.from_iterable(offers)), None):
            return found
        for each in self._offered(id):
            if fits(each):
                problem = f"{each.index} has it, but does not list your copy"
                raise _UnavailableError(f'{problem}. To take it: install "{id} == {pin.version}"')
            if each.version == pin.version:
                raise _UnavailableError("the index has a different file under that version.")
        raise _UnavailableError("no index has it." if self._indexes.are_set else NO_INDEX)

    def _resolved(self, asked: list[Requirement], choices: Choices) -> Plan:
        installed = self._installed
        kept = [id for id in installed.enabled if id not in choices.renamed]
        chosen = resolve(asked, sorted(kept, key=lambda id: id not in choices.updating), choices)
        changed = [id for id, e in chosen.items() if e is not installed.copies.get(id, [None])[0]]
        plan = self._plan(chosen, tidied=[*changed, *choices.updating], renamed=choices.renamed)
        for id in dict.fromkeys(each.id for each in asked):
            if (new := choices.meant_by(id)) != id:
                plan.notes.append(f"{id} has been renamed {new}.")
        for each in plan.add:
            for id in each.former_ids:
                if id in kept and id != each.id:
                    plan.notes.append(f"{each.id} says that it is {id}, renamed. Both stay.")
                elif (other := installed.current_id(id)) not in (id, each.id):
                    plan.notes.append(f"{each.id} and {other} both claim {id}, so neither counts.")
        return plan

    def _plan(
        self,
        chosen: Mapping[str, Release],
        *,
        tidied: Collection[str],
        renamed: Collection[str] = (),
    ) -> Plan:
        """Return the plan that leads to `chosen`, and leaves one zip of each mod in `tidied`."""
        installed = self._installed
        plan = Plan(names_indexes=self._indexes.are_several)
        for id, release in sorted(chosen.items()):
            local = installed.copies.get(id, [])
            plan.add += [release] * (release not in local)
            plan.retire += [
                each for each in local if id in tidied and each is not release and each.is_zip
            ]
            # A new mod would take over the `disabled` of an id that it once had.
            ids = [id] if local else [e for e in release.ids if e not in installed.copies]
            plan.enable += filter(installed.repository.is_disabled, ids)
            if id in installed.held:
                plan.notes += filter(None, [installed.why_fixed(id)])
            if local and release.entry and release not in self._indexes.beside(local[0]):
                plan.notes.append(f"{id} now comes from {release.index}, as your copy did not.")
        for each in plan.retire:
            if each.path and chosen[each.id].entry and self._indexes.beside(each):
                plan.published.add(each.path)
        plan.retire += [each for id in renamed for each in installed.copies[id] if each.is_zip]
        return plan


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
        if requirement.is_game:
            raise ValueError("'game' is the game itself, which no index has. Name a mod")
        if re.fullmatch(r"(.* )?v?\d+\.[\d.]+", requirement.id):
            raise ValueError(f'{spec!r:.100} is not one mod. For a version, write "lava == 2.0"')
        return requirement
    except ValueError as problem:
        raise ModError(f"{problem}.") from None
