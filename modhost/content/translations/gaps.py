"""What `modhost check` says of translations that lack something, or have no effect."""

from collections.abc import Collection, Iterator, Mapping
from typing import Final

from modhost.content.translations.languages import ENGLISH, fallbacks
from modhost.core.fs.files import Resource
from modhost.core.ownership.owner import GAME
from modhost.core.text import did_you_mean

_LISTED: Final = 8
_NOT_MODS: Final = (GAME.id, "modhost")


def gaps_in(
    domain: str, keys: Mapping[str, set[str]], file: Resource, mods: Collection[str]
) -> Iterator[str]:
    """Yield what is amiss among one mod's keys, by language. `file` is one of its files."""
    if domain not in mods and domain not in _NOT_MODS:
        yield f"{file}: no mod '{domain}' runs, so this has no effect.{did_you_mean(domain, mods)}"
    elif ENGLISH not in keys and domain not in _NOT_MODS:
        cure = "To translate another mod, name the file locale/LANGUAGE/MODID.ftl."
        yield f"{file}: {domain} has no English to fall back to. {cure}"
    english = keys.get(ENGLISH, set())
    for language in sorted(keys.keys() - {ENGLISH}):
        inherited = (keys[each] for each in fallbacks(language, keys) if each != ENGLISH)
        lacking = sorted(english.difference(*inherited))
        if lacking:
            more = len(lacking) - _LISTED
            listed = ", ".join(lacking[:_LISTED]) + f" and {more} more" * (more > 0)
            yield f"{domain} has no {language} for: {listed}."
        for key in sorted(keys[language] - english)[:_LISTED]:
            if hint := did_you_mean(key, lacking):
                yield f"{domain} has '{key}' in {language}, but not in English.{hint}"
