"""Parsing and formatting Fluent. The library is imported when a file is first read."""

from __future__ import annotations

import contextlib
import functools
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from modhost.content.translations.languages import ENGLISH
from modhost.core.limits import FixedLimit

if TYPE_CHECKING:
    from fluent.runtime import FluentBundle

FILE_LENGTH: Final = FixedLimit(500_000, "characters in a translation file", "Shorten it.")

_CURES: Final = {"E0010": " Write it as: *[other] text"}

Arguments = tuple[tuple[str, Any], ...]


class ParsedFile(NamedTuple):
    """One `.ftl` file."""

    resource: Any
    lines: dict[str, int]
    """The line of each message."""
    errors: list[tuple[int, str]]
    """Each line that could not be read, and why."""


@functools.lru_cache(maxsize=128)
def parse(text: str) -> ParsedFile:
    from fluent.syntax import FluentParser, ast

    try:
        resource = FluentParser().parse(text)
    except RecursionError:
        return ParsedFile(ast.Resource([]), {}, [(1, "its braces are nested too deeply")])
    parsed, line, position = ParsedFile(resource, {}, []), 1, 0
    for entry in resource.body:
        start = (entry.id if isinstance(entry, ast.Message) else entry).span.start  # type: ignore[union-attr]
        line, position = line + text.count("\n", position, start), start
        if isinstance(entry, ast.Message):
            parsed.lines[entry.id.name] = line
        elif isinstance(entry, ast.Junk):
            parsed.errors.append((line, _cause_of(entry, text)))
    return parsed


class Bundle:
    """The messages of one mod in one language. A later file replaces an earlier one's."""

    def __init__(self, language: str, texts: tuple[str, ...]) -> None:
        self._bundle = _new_bundle(language)
        for text in texts:
            self._bundle.add_resource(parse(text).resource, allow_overrides=True)
        self.format: Final = functools.lru_cache(maxsize=2048)(self._format)

    def _format(self, key: str, arguments: Arguments) -> tuple[str, str] | None:
        """Return a message or its `.attribute`, and what went wrong. None if there is none."""
        id, _, attribute = key.partition(".")
        if not self._bundle.has_message(id):
            return None
        try:
            message = self._bundle.get_message(id)
            if (
                pattern := message.attributes.get(attribute) if attribute else message.value
            ) is None:
                return None
            text, errors = self._bundle.format_pattern(pattern, dict(arguments))
        except (ArithmeticError, RecursionError, TypeError) as error:
            text, errors = key, [error]
        return text if isinstance(text, str) else key, _explain(errors[0]) if errors else ""


bundle_of: Final = functools.lru_cache(maxsize=64)(Bundle)


def _new_bundle(language: str) -> FluentBundle:
    from fluent.runtime import FluentBundle

    with contextlib.suppress(ValueError):  # Babel cannot read every well-formed code.
        return FluentBundle([language, language.partition("-")[0], ENGLISH], use_isolating=False)
    return FluentBundle([ENGLISH], use_isolating=False)


def _cause_of(junk: Any, text: str) -> str:
    error, end = junk.annotations[0], junk.span.end
    if "\n\t" in text[junk.span.start : end + 1]:
        return "Fluent cannot read a line that begins with a tab. Indent with spaces."
    cure = _CURES.get(error.code, "")
    if "=" not in junk.content.partition("\n")[0]:
        cure = " Write it as: key = text"
    return f"{error.message}.{cure}"


def _explain(error: Exception) -> str:
    cause, _, name = str(error).partition(": ")
    if cause == "Unknown message":
        return f"there is no message '{name}'. For an argument, write {{ ${name} }}"
    if cause == "Unknown external":
        return f"it needs the argument '{name}'. Pass that to mod.t, or correct its name here"
    return str(error).rstrip(".")
