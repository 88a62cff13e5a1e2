"""Parsing and formatting Fluent. The library is imported when a file is first read."""

import functools
from typing import Any, Final, NamedTuple

from modhost.content.translations.languages import ENGLISH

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
        return ParsedFile(ast.Resource([]), {}, [(1, "Its braces nest too deeply. Use fewer.")])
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
        from modhost.content.translations.formatting import Formatter

        try:
            formatter = Formatter([language, language.partition("-")[0], ENGLISH])
        except ValueError:  # Babel cannot read every well-formed code.
            formatter = Formatter([ENGLISH])
        for text in texts:
            formatter.add_resource(parse(text).resource, allow_overrides=True)
        self.format: Final = functools.lru_cache(maxsize=2048)(
            lambda key, arguments: formatter.format(key, dict(arguments))
        )


bundle_of: Final = functools.lru_cache(maxsize=64)(Bundle)


def _cause_of(junk: Any, text: str) -> str:
    error, end = junk.annotations[0], junk.span.end
    if "\n\t" in text[junk.span.start : end + 1]:
        return "Fluent cannot read a line that begins with a tab. Indent with spaces."
    if text.startswith(("\xa0", "\u3000"), error.span.start):
        return "It has a character that only looks like a space. Type its spaces again."
    cure = _CURES.get(error.code, "")
    if "=" not in junk.content.partition("\n")[0]:
        cure = " Write it as: key = text"
    return f"{error.message}.{cure}"
