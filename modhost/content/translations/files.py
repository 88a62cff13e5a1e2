"""Finding the translation files of a mod or of the game."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from modhost.content.translations.languages import normalize
from modhost.core.errors import ModError
from modhost.core.fs.filenames import hidden_ending_problem
from modhost.core.fs.files import Files, MissingFileError, Resource

FOLDER: Final = "locale"
_ENDING: Final = ".ftl"


class TranslationFile(NamedTuple):
    """One file: whose it is, whom it translates, and into what."""

    mod: str
    domain: str
    """The id of the mod that it translates, or "game", in lower case."""
    language: str
    file: Resource


class Misnamed(NamedTuple):
    """A file that looks like a translation, and is not used."""

    problem: ModError


def find_files(mod: str, files: Files) -> Iterator[TranslationFile | Misnamed]:
    """Yield a mod's `locale/LANGUAGE.ftl` and `locale/LANGUAGE/MODID.ftl`."""
    try:
        for name in files.list_folder(FOLDER):
            if name.endswith("/"):
                for inner in files.list_folder(f"{FOLDER}/{name[:-1]}"):
                    yield from _file(mod, files, name + inner, _stem(inner), name[:-1])
            else:
                yield from _file(mod, files, name, mod, _stem(name))
    except MissingFileError:
        return
    except ModError as error:
        yield Misnamed(ModError(error.message, where=files.show(FOLDER)))


def _file(
    mod: str, files: Files, name: str, domain: str, code: str
) -> Iterator[TranslationFile | Misnamed]:
    file, language = files.find(f"{FOLDER}/{name}"), normalize(code)
    if name.lower().endswith(f"{_ENDING}.txt"):
        yield Misnamed(ModError(hidden_ending_problem(name), where=str(file)))
    elif name.lower().endswith(_ENDING) and language is None:
        problem = f"'{code}' is not a language code. Use one like en or pt-BR."
        yield Misnamed(ModError(problem, where=str(file)))
    elif name.lower().endswith(_ENDING) and language:
        yield TranslationFile(mod, domain.casefold(), language, file)


def _stem(name: str) -> str:
    return name[: -len(_ENDING)]
