"""The words of the game and of each mod, in the player's language."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Hashable, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Final, TypeAlias

from modhost.content.translations.bundles import Arguments, Bundle, bundle_of, parse
from modhost.content.translations.files import Report, TranslationFile, find_files
from modhost.content.translations.gaps import gaps_in
from modhost.content.translations.languages import ENGLISH, is_plain_english, matches, native_name
from modhost.core.faults.fault import logger
from modhost.core.fs.files import Files, Folder
from modhost.core.limits import Limits
from modhost.core.ownership.owner import GAME
from modhost.core.text import shorten

Sources: TypeAlias = Mapping[Hashable, tuple[str, Callable[[], Files]]]
"""Each mod's id and files, in load order, by what changes when those files do."""

_KEYS_NOTED: Final = 1000
_IN_MANIFEST: Final = ("mod-name", "mod-description")
"""The manifest has these in the mod's own words, so they need no language as a last resort."""


class LazyText(str):
    """A message's English text. `str` of it is that message in the player's language."""

    translate_now: Callable[[], str]

    def __str__(self) -> str:
        return self.translate_now()


class Translations:
    """`host.translations`: the messages of the game and of mods, which are read on first use."""

    def __init__(
        self,
        mods: Callable[[], Sources] = dict,
        report: Report = lambda fault: logger.error("%s", fault),
    ) -> None:
        self.language = ENGLISH
        """The player's language, such as "pt-BR". The console's `language` changes it."""
        self.is_used = False
        """Internal: whether a mod's start-up has taken a message."""
        self._mods, self._report = mods, report
        self._folders: dict[Hashable, tuple[str, Callable[[], Files]]] = {}
        self._files: dict[Hashable, list[TranslationFile]] = {}
        self._is_current = False
        self._by_domain: dict[str, dict[str, list[TranslationFile]]] = {}
        self._chains: dict[tuple[str, str, bool], list[tuple[str, Bundle]]] = {}
        self._missing: dict[tuple[str, str], None] = {}

    def add_folder(self, folder: str | os.PathLike[str], domain: str = GAME.id) -> None:
        """Add the game's own words, from the `locale` folder inside `folder`."""
        self._folders[Path(folder), domain] = domain, lambda: Folder(Path(folder), Limits())
        self.invalidate()

    def text(
        self, key: str, args: Mapping[str, Any] | None = None, *, domain: str = GAME.id
    ) -> str:
        """Return a message of the game's, or of the mod `domain`. If there is none, its key."""
        if (found := self.find(key, args, domain=domain)) is not None:
            return found
        if len(self._missing) < _KEYS_NOTED:
            self._missing[domain, shorten(key, 100)] = None
        return key

    def find(
        self, key: str, args: Mapping[str, Any] | None = None, *, domain: str = GAME.id
    ) -> str | None:
        """Return a message, or None. `name.part` is an attribute of the message `name`."""
        return self._format(domain, self.language, key, _arguments(args) if args else ())

    def lazy(self, key: str, args: Mapping[str, Any] | None = None) -> str:
        """Return a message of the game's for a script, which translates it when it is shown."""
        text = LazyText(self._format(GAME.id, ENGLISH, key, _arguments(args or {})) or key)
        text.translate_now = lambda: self.text(key, args)
        return text

    def title_of(self, registry: str, full_name: str) -> str:
        """Return what players call a definition: its `REGISTRY-NAME`, or else its bare name."""
        found = self.about(registry, full_name)
        return full_name.rpartition(":")[2].replace("_", " ") if found is None else found

    def about(
        self, registry: str, full_name: str, part: str = "", args: Mapping[str, Any] | None = None
    ) -> str | None:
        """Return a definition's message, or one attribute of it, from the mod that defined it."""
        mod, _, name = full_name.rpartition(":")
        key = f"{registry.rpartition(':')[2]}-{name}".replace(".", "-")
        return self.find(f"{key}.{part}" if part else key, args, domain=mod or GAME.id)

    def languages(self) -> dict[str, str]:
        """Return the code and own name of each language for which there is a file."""
        self._refresh()
        found = {code for each in self._by_domain.values() for code in each}
        codes = {ENGLISH, *(code for code in found if not is_plain_english(code))}
        return {code: native_name(code) for code in sorted(codes)}

    @property
    def version(self) -> object:
        """Internal: a value that differs whenever a message may."""
        self._refresh()
        return self.language, [key for key, files in self._files.items() if files]

    def invalidate(self) -> None:
        """Internal: note that mods may have come, gone or changed."""
        self._is_current = False

    def check(self) -> Iterator[str]:
        """Internal: read every file, which reports broken lines, and yield what is missing."""
        self._refresh()
        for domain, key in self._missing:
            yield f"{domain} asks for the message '{key}', which no file of its has."
        known = {id.casefold() for id, _ in {**self._folders, **self._mods()}.values()}
        for domain, languages in self._by_domain.items():
            yield from gaps_in(domain, languages, known)

    def _format(self, domain: str, language: str, key: str, arguments: Arguments) -> str | None:
        self._refresh()
        wanted = domain, language, key not in _IN_MANIFEST
        if (chain := self._chains.get(wanted)) is None:
            chain = self._chains[wanted] = list(self._chain(*wanted))
        for code, bundle in chain:
            text, problem = bundle.format(key, arguments)
            if problem:
                self._report_message(domain, code, key, problem)
            if text is not None:
                return text
        return None

    def _chain(self, domain: str, language: str, or_any: bool) -> Iterator[tuple[str, Bundle]]:
        """Yield a language's forms, English, and with `or_any` what a mod has instead of that."""
        languages = self._by_domain.get(domain.casefold(), {})
        codes = [*matches(language, languages), *matches(ENGLISH, languages)]
        own = [code for code, files in languages.items() if any(each.is_own for each in files)]
        if or_any and not matches(ENGLISH, own):
            codes += sorted(own)
        for code in dict.fromkeys(codes):
            yield code, bundle_of(code, tuple(each.read() for each in languages[code]))

    def _refresh(self) -> None:
        if self._is_current:
            return
        self._is_current, before = True, self._files
        wanted = {**self._folders, **self._mods()}
        if list(wanted) == list(before):
            return
        self._files, self._by_domain, self._chains = {}, {}, {}
        for key, (id, files) in wanted.items():
            is_known = key in before
            self._files[key] = before[key] if is_known else [*find_files(id, files(), self._report)]
        found = [file for files in self._files.values() for file in files]
        # A mod's own file comes first, so that another mod's translation of it wins.
        for file in sorted(found, key=lambda each: not each.is_own):
            self._by_domain.setdefault(file.domain, {}).setdefault(file.language, []).append(file)

    def _report_message(self, domain: str, language: str, key: str, cause: str) -> None:
        id = key.partition(".")[0]
        for file in reversed(self._by_domain[domain.casefold()][language]):
            if line := parse(file.read()).lines.get(id):
                file.report_once(line, f"'{key}': {cause}")
                return


def _arguments(args: Mapping[str, Any]) -> Arguments:
    return tuple((name, _argument(value)) for name, value in args.items())


def _argument(value: Any) -> str | int | float:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int | numbers.Integral):
        return int(value)
    # Fluent selects no plural for a Decimal.
    if isinstance(value, Decimal) and value.is_finite() and math.isfinite(value):
        return int(value) if value == int(value) else float(value)
    return float(value) if isinstance(value, numbers.Real) else str(value)
