"""Which versions of each mod one request may choose from, and which mod an id means."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Final

from modhost.core.text import did_you_mean
from modhost.loader.index.installed import Installed
from modhost.loader.index.releases import NO_INDEX, Indexes, Release
from modhost.loader.manifests.manifest import API
from modhost.loader.manifests.requirements import Requirement

_VERSIONS_SHOWN: Final = 6


@dataclass
class Choices:
    """What there is to choose from. An index is read only if a question comes to it."""

    installed: Installed
    indexes: Indexes
    named: Collection[str] = ()
    """The ids that the player typed, which may come from another index than their copies did."""
    updating: Collection[str] = ()
    """The mods for which a newer version is better than the installed one."""
    given: Mapping[str, Release] = field(default_factory=dict)
    """The mods that the player gave as paths."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The new ids of installed mods that are to be replaced under them."""
    _meant: dict[str, str] = field(default_factory=dict, init=False)

    def of(self, id: str) -> Iterator[Release]:
        """Yield a mod's versions, best first. Of those in an index, only what fits the game."""
        copies = self.installed.copies.get(id, [])
        local = [*copies[:1], *filter(self.fits, copies[1:])]
        if id in self.given:
            yield self.given[id]
        elif self.installed.why_fixed(id):
            yield from local[: 1 if id in self.installed.held else None]
        else:
            newer = []
            if id in self.updating and local:
                is_trying = not local[0].version.precedence.is_final
                newer = [
                    each
                    for each in self._usable(id)
                    if (each.version > local[0].version or not self.fits(local[0]))
                    and (is_trying or each.version.precedence.is_final)
                ]
            yield from newer
            yield from local
            seen = {each.version for each in (*newer, *local)}
            yield from (each for each in self._usable(id) if each.version not in seen)

    def fits(self, release: Release) -> bool:
        return release.fits(self.installed.game_version)

    def mismatch(self, id: str, requirement: Requirement) -> str | None:
        """Return why the best version that a requirement allows does not fit the game, if so."""
        if id in self.given:
            releases = [self.given[id]]
        else:
            published = [] if self.installed.why_fixed(id) else self.published(id)
            releases = [*published, *self.installed.copies.get(id, ())]
        best = next((each for each in releases if requirement.allows(each.version)), None)
        mismatch = best.mismatch(self.installed.game_version) if best else None
        return mismatch and f"{best} {mismatch}"

    def published(self, id: str) -> list[Release]:
        """Return the versions in the indexes that a mod may come from."""
        if id not in self.installed.copies:
            return self.indexes.releases(id)
        own = self.indexes.beside(self.installed.copies[id][0])
        return own + self.elsewhere(id) if id in self.named else own

    def elsewhere(self, id: str) -> list[Release]:
        """Return the versions of an installed mod that the player must ask for by name."""
        first = self.indexes.releases(id)
        return [] if first is self.indexes.beside(self.installed.copies[id][0]) else first

    def meant_by(self, id: str) -> str:
        """Return the id of the mod that serves those who ask for `id`."""
        if id not in self._meant:
            self._meant[id] = self.renamed.get(id) or self._find(id)
        return self._meant[id]

    def successor(self, id: str) -> str | None:
        """Return the one mod that claims `id` as a former id, unless an index still has `id`."""
        if self.indexes.releases(id):
            return None
        return claims[0] if len(claims := self._claimants(id)) == 1 else None

    def obstacle(self, id: str) -> str | None:
        """Return what keeps an installed mod from versions that exist, and the cure."""
        if id not in self.installed.copies or id in self.given:
            return None
        if (why := self.installed.why_fixed(id)) or id in self.named:
            return why
        for other in self.elsewhere(id)[:1]:
            problem = f"{other.index} has {other}, but does not list your copy"
            cure = f'To take it: install "{id} == {other.version}"'
            return f"{problem}, so it may be another mod. {cure}"
        if new := self.successor(id):
            return f"{new} says that it is {id}, renamed. To change to it: update {id}"
        return None

    def supply(self, id: str) -> str:
        """Return in words which versions of a mod there are."""
        if id in self.given:
            return f"{self.given[id].path} is {self.given[id]}"
        if not self.indexes.are_set:
            return NO_INDEX
        published = sorted(self.published(id), key=lambda each: each.version, reverse=True)
        if not published:
            if claims := self._claimants(id)[:_VERSIONS_SHOWN]:
                return f"no index has {id}. Each of these claims its id: {', '.join(claims)}."
            ids = [each for _, index in self.indexes for each in index.mods]
            several = " Install one mod at a time." * (" " in id)
            return f"no index has {id}.{several or did_you_mean(id, ids)}"
        shown = list(map(self._shown, published[:_VERSIONS_SHOWN]))
        older = " and older" * (len(published) > len(shown))
        return f"the index has {id} {', '.join(shown)}{older}"

    def _find(self, id: str) -> str:
        if id in self.installed.copies or id in self.given:
            return id
        # What is here serves as it will when it loads, unless the player asks for the other.
        given = {each.id for each in self.given.values() if id in each.former_ids}
        here = given | {self.installed.current_id(id)} - {id}
        if len(here) == 1 and not (id in self.named and self.indexes.releases(id)):
            return here.pop()
        return self.successor(id) or id

    def _claimants(self, id: str) -> list[str]:
        here = (*self.given.values(), *(each[0] for each in self.installed.copies.values()))
        claims = {each.id for each in here if id in each.former_ids}
        return sorted(claims.union(*(index.claims.get(id, ()) for _, index in self.indexes)) - {id})

    def _usable(self, id: str) -> Iterator[Release]:
        return filter(self.fits, self.published(id))

    def _shown(self, release: Release) -> str:
        made_for = "a newer game" if release.api > API else release.game
        return f"{release.version}" + f" (for {made_for})" * (not self.fits(release))
