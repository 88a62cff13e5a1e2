"""What `modhost check` says is amiss among one mod's translations."""

from collections.abc import Collection, Iterator, Mapping
from typing import Final

from modhost.content.translations.bundles import parse
from modhost.content.translations.files import TranslationFile
from modhost.content.translations.languages import ENGLISH, matches
from modhost.core.ownership.owner import GAME
from modhost.core.text import did_you_mean

_LISTED: Final = 8
_NOT_MODS: Final = (GAME.id, "modhost")


def gaps_in(
    domain: str, languages: Mapping[str, list[TranslationFile]], mods: Collection[str]
) -> Iterator[str]:
    """Yield a line for each gap. `languages` has the files that translate `domain`."""
    keys = {
        code: {key for each in files for key in parse(each.read()).lines}
        for code, files in languages.items()
    }
    file, in_english = next(iter(languages.values()))[0].file, matches(ENGLISH, keys)
    if domain not in mods and domain not in _NOT_MODS:
        yield f"{file}: no mod '{domain}' runs, so this has no effect.{did_you_mean(domain, mods)}"
    elif not in_english and domain not in _NOT_MODS:
        cure = "To translate another mod, name the file locale/LANGUAGE/MODID.ftl."
        yield f"{file}: {domain} has no English to fall back to. {cure}"
    english = {key for code in in_english for key in keys[code]}
    for language in sorted(keys.keys() - in_english):
        lacking = sorted(english.difference(*(keys[each] for each in matches(language, keys))))
        if lacking:
            more = len(lacking) - _LISTED
            listed = ", ".join(lacking[:_LISTED]) + f" and {more} more" * (more > 0)
            yield f"{domain} has no {language} for: {listed}."
        for key in sorted(keys[language] - english)[:_LISTED]:
            if hint := did_you_mean(key, lacking):
                yield f"{domain} has '{key}' in {language}, but not in English.{hint}"
    for files in languages.values():
        yield from list(_repeated_in(files))[:_LISTED]


def _repeated_in(files: list[TranslationFile]) -> Iterator[str]:
    """Yield a line for each key that one mod has in two of a language's files."""
    places: dict[tuple[str, str], str] = {}
    for each in files:
        for key, line in parse(each.read()).lines.items():
            here = f"{each.file}:{line}"
            if earlier := places.get((each.mod, key)):
                yield f"{earlier}: '{key}' is replaced by the one at {here}. Rename or delete one."
            places[each.mod, key] = here
