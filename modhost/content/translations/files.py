"""Finding and reading the translation files of a mod or of the game."""

from collections.abc import Callable, Iterator
from typing import Final, TypeAlias

from modhost.content.translations.bundles import parse
from modhost.content.translations.languages import normalize
from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault
from modhost.core.fs.filenames import hidden_ending_problem
from modhost.core.fs.files import Files, MissingFileError, Resource
from modhost.core.limits import FixedLimit

Report: TypeAlias = Callable[[Fault], None]

FILE_LENGTH: Final = FixedLimit(500_000, "characters in a translation file", "Shorten it.")
_FOLDER: Final = "locale"
_ENDING: Final = ".ftl"
_ERRORS_SHOWN: Final = 8


class TranslationFile:
    """One file: whose it is, whom it translates, and into what."""

    def __init__(
        self, mod: str, domain: str, language: str, file: Resource, report: Report
    ) -> None:
        self.mod: Final = mod
        self.domain: Final = domain.casefold()
        """The id of the mod that it translates, or "game", in lower case."""
        self.language: Final = language
        self.file: Final = file
        self._report = report
        self._text: str | None = None
        self._reported_lines: set[int] = set()

    @property
    def is_own(self) -> bool:
        """Whether it belongs to the mod that it translates."""
        return self.mod.casefold() == self.domain

    def read(self) -> str:
        """Return its text, or "" if it is unreadable. The first call reports what is broken."""
        if self._text is None:
            self._text = ""
            try:
                FILE_LENGTH.check(len(text := self.file.read_text()))
            except ModError as error:
                self._report(Fault(self.mod, error.where or str(self.file), error.message))
                return ""
            self._text = text
            for line, cause in parse(text).errors[:_ERRORS_SHOWN]:
                problem = f"this entry is left out. {cause}"
                self._report(Fault(self.mod, f"{self.file}:{line}", problem))
        return self._text

    def report_once(self, line: int, problem: str) -> None:
        if line not in self._reported_lines:
            self._reported_lines.add(line)
            self._report(Fault(self.mod, f"{self.file}:{line}", problem))


def find_files(mod: str, files: Files, report: Report) -> Iterator[TranslationFile]:
    """Yield a mod's translations, and report each file that only looks like one."""
    try:
        for name, domain, code in _candidates(mod, files):
            file = files.find(f"{_FOLDER}/{name}")
            if name.lower().endswith(f"{_ENDING}.txt"):
                report(Fault(mod, str(file), hidden_ending_problem(name)))
            elif not name.lower().endswith(_ENDING):
                continue
            elif language := normalize(code):
                yield TranslationFile(mod, domain, language, file, report)
            else:
                problem = f"'{code}' is not a language code. Use one like en or pt-BR."
                report(Fault(mod, str(file), problem))
    except MissingFileError:
        return
    except ModError as error:
        report(Fault(mod, files.show(_FOLDER), error.message))


def _candidates(mod: str, files: Files) -> Iterator[tuple[str, str, str]]:
    """Yield the name, domain and language of `LANGUAGE[.PART].ftl` and `LANGUAGE/MODID.ftl`."""
    for name in files.list_folder(_FOLDER):
        if name.endswith("/"):
            for inner in files.list_folder(f"{_FOLDER}/{name[:-1]}"):
                yield name + inner, inner[: -len(_ENDING)], name[:-1]
        else:
            yield name, mod, name.partition(".")[0]
