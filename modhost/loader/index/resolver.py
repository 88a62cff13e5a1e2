"""Choosing versions that fit together, with resolvelib."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Final, NamedTuple

import resolvelib

from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.text import did_you_mean
from modhost.loader.index.releases import NO_INDEX, Indexes, Release
from modhost.loader.manifests.manifest import API
from modhost.loader.manifests.requirements import Requirement

RESOLVER_STEPS: Final = FixedLimit(
    20_000, "steps in choosing versions", "Name the versions that you want."
)

_LINES_SHOWN, _VERSIONS_SHOWN = 8, 6


class _Absent(NamedTuple):
    """The choice of leaving a mod out, which is one way to satisfy a conflict."""

    id: str


class Need(NamedTuple):
    """A mod that must be there in one of these versions or, for a conflict, must not."""

    requirement: Requirement
    is_conflict: bool = False
    is_installed: bool = False
    """Whether it only keeps what the player has."""

    def allows(self, choice: Release) -> bool:
        return self.requirement.allows(choice.version) != self.is_conflict


class Choices(NamedTuple):
    """What there is to choose from."""

    local: Mapping[str, Sequence[Release]]
    """What is on this computer, best first."""
    fixed: Collection[str]
    """The mods that must stay in their local version."""
    updating: Collection[str]
    """The mods for which a newer version is better than the local one."""
    unmet: Collection[tuple[Release, Requirement]]
    """What installed mods lack or clash with already, which must not block other changes."""
    indexes: Indexes

    def of(self, id: str) -> Iterator[Release]:
        """Yield a mod's versions, best first. An index is read only if that comes to it."""
        local = self.local.get(id, ())
        if id in self.updating and id not in self.fixed and local:
            is_tried = not local[0].version.precedence.is_final
            newer = (each for each in self._published(id) if each.version > local[0].version)
            yield from (each for each in newer if is_tried or each.version.precedence.is_final)
        yield from local
        if id not in self.fixed:
            installed = {each.version for each in local}
            yield from (each for each in self._published(id) if each.version not in installed)

    def _published(self, id: str) -> Iterator[Release]:
        return (each for each in self.indexes.releases(id) if each.api <= API)


class _Provider(resolvelib.AbstractProvider[Need, Release | _Absent, str]):
    """Answers resolvelib's questions."""

    def __init__(self, choices: Choices) -> None:
        self._choices: Final = choices
        self._verdicts: dict[tuple[int, int], bool] = {}
        self._needs: dict[Release, list[Need]] = {}

    def identify(self, requirement_or_candidate: Need | Release | _Absent) -> str:
        given = requirement_or_candidate
        return given.requirement.id if isinstance(given, Need) else given.id

    def get_preference(self, identifier: str, **state: Any) -> Any:  # type: ignore[override]
        causes = (self.identify(each.requirement) for each in state["backtrack_causes"])
        return identifier not in causes, identifier not in self._choices.updating

    def find_matches(
        self,
        identifier: str,
        requirements: Mapping[str, Iterator[Need]],
        incompatibilities: Mapping[str, Iterator[Any]],
    ) -> Callable[[], Iterator[Release | _Absent]]:
        needs, refused = list(requirements[identifier]), list(incompatibilities[identifier])

        def matches() -> Iterator[Release | _Absent]:
            if all(each.is_conflict for each in needs):
                yield from (each for each in [_Absent(identifier)] if each not in refused)
                return
            for release in self._choices.of(identifier):
                if release not in refused and all(self.is_satisfied_by(n, release) for n in needs):
                    yield release

        return matches

    def is_satisfied_by(self, requirement: Need, candidate: Release | _Absent) -> bool:
        if isinstance(candidate, _Absent):
            return requirement.is_conflict
        if (key := (id(requirement), id(candidate))) not in self._verdicts:
            self._verdicts[key] = requirement.allows(candidate)
        return self._verdicts[key]

    def get_dependencies(self, candidate: Release | _Absent) -> list[Need]:
        if isinstance(candidate, _Absent):
            return []
        if candidate not in self._needs:
            needs = [*map(Need, candidate.depends), *(Need(e, True) for e in candidate.conflicts)]
            self._needs[candidate] = [
                each
                for each in needs
                if each.requirement.id != candidate.id
                and (candidate, each.requirement) not in self._choices.unmet
            ]
        return self._needs[candidate]


def resolve(needs: Sequence[Need], choices: Choices) -> dict[str, Release]:
    """Return a version of each mod that is needed, or raise `ModError` with who needs what."""
    resolver = resolvelib.Resolver(_Provider(choices), resolvelib.BaseReporter())
    try:
        chosen = resolver.resolve(needs, max_rounds=RESOLVER_STEPS.value).mapping
    except resolvelib.ResolutionImpossible as error:
        raise ModError(
            "\n  ".join(["no versions fit together:", *_explain(error.causes, choices)])
        ) from None
    except (resolvelib.ResolutionTooDeep, RecursionError):
        raise RESOLVER_STEPS.exceeded() from None
    return {id: each for id, each in chosen.items() if isinstance(each, Release)}


def _explain(causes: Iterable[Any], choices: Choices) -> Iterator[str]:
    lines, ids = {}, {}
    for need, parent in causes:
        who = f"{parent} {'conflicts with' if need.is_conflict else 'needs'}"
        asked = "you have" if need.is_installed else "you asked for"
        lines[f"{who if parent else asked} {need.requirement}"] = ids[need.requirement.id] = True
    yield from list(lines)[:_LINES_SHOWN]
    yield from (_supply(id, choices) for id in list(ids)[:_LINES_SHOWN])


def _supply(id: str, choices: Choices) -> str:
    if id in choices.fixed:
        own = choices.local[id][0]
        return f"{own} is at {own.path}, which is not a zip to replace. Edit it or move it away."
    if not choices.indexes.are_set:
        return NO_INDEX
    published = sorted(choices.indexes.releases(id), key=lambda each: each.version, reverse=True)
    if not published:
        ids = [each for _, index in choices.indexes for each in index.mods]
        several = " Install one mod at a time." * (" " in id)
        return f"no index has {id}.{several or did_you_mean(id, ids)}"
    shown = [
        f"{e.version}" + " (for a newer game)" * (e.api > API) for e in published[:_VERSIONS_SHOWN]
    ]
    return f"the index has {id} {', '.join(shown)}" + " and older" * (len(published) > len(shown))
