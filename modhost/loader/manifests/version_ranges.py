"""Parses version ranges, in the notations of pip, npm, Cargo and RubyGems."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Final, Self, TypeAlias

from modhost.loader.manifests.versions import Version, lowest_precedence

_Test: TypeAlias = Callable[[Version], bool]

_CLAUSE: Final = re.compile(
    r"\s*(?P<operator>===|[<>=!~]=|~>|[<>=~^])?\s*(?P<version>[\w*][\w.*+!-]*+)\s*(?:,\s*)?"
)
_WILDCARD: Final = re.compile(r"(?:(?P<numbers>v?\d+(?:\.\d+)*)\.[x*]|\*)(?:\.[x*])*", re.I)
_FROM_TO: Final = re.compile(r"\s*(\S+)\s+-\s+(\S+)\s*")


@dataclass(frozen=True)
class Range:
    """A set of versions. The empty text means all of them."""

    text: str = ""
    _alternatives: tuple[list[_Test], ...] = field(default=([],), compare=False, repr=False)

    def __contains__(self, version: Version) -> bool:
        return any(all(test(version) for test in tests) for tests in self._alternatives)

    def possible_starts(self) -> Iterator[Version]:
        """Yield each version that it names and the next ones: all where a part of it may begin."""
        for clause in _CLAUSE.finditer(self.text):
            wildcard = _WILDCARD.fullmatch(clause["version"])
            if text := wildcard["numbers"] if wildcard else clause["version"]:
                with contextlib.suppress(ValueError):  # The next one may be too long.
                    yield (bound := Version.parse(text))
                    for numbers in (bound.numbers, (*bound.numbers, 0, 0, 0, 0)):
                        yield Version.parse(_next(numbers))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse a range, or raise `ValueError`."""
        body = text = text.strip()
        if body.startswith("(") and body.endswith(")"):
            body = body[1:-1]
        is_npm = body.startswith("@") or "||" in body
        parts = body.removeprefix("@").split("||")
        return cls(text, tuple(_tests(part, allow_bare=is_npm) for part in parts))


def _tests(text: str, *, allow_bare: bool) -> list[_Test]:
    if ends := _FROM_TO.fullmatch(text):
        low, high = map(Version.parse, ends.groups())
        return [_test(">=", low), lambda version: version <= high or _starts(version, high.numbers)]
    tests: list[_Test] = []
    at = 0
    while at < len(text) or not tests:
        if (clause := _CLAUSE.match(text, at)) is None:
            raise ValueError(f"{text!r} is not a valid range")
        operator, at = clause["operator"] or "", clause.end()
        if wildcard := _WILDCARD.fullmatch(clause["version"]):
            tests.append(_wildcard_test(operator, wildcard["numbers"]))
        elif operator or allow_bare:
            tests.append(_test(operator, Version.parse(clause["version"])))
        else:
            # Hosts disagree on whether "1.2" means exactly, at least, or compatible with.
            raise ValueError(f"{text!r} has a version with no operator")
    return tests


def _wildcard_test(operator: str, numbers: str | None) -> _Test:
    prefix = Version.parse(numbers).numbers if numbers else ()
    if operator in ("", "=", "==", "!="):
        return lambda version: _starts(version, prefix) != (operator == "!=")
    if numbers is None or operator in ("===", "~=", "~>"):
        raise ValueError(f"{operator} cannot take a wildcard")
    if operator in (">", "<="):
        return _test({">": ">=", "<=": "<"}[operator], Version.parse(_next(prefix)))
    return _test(operator, Version.parse(numbers))


def _test(operator: str, bound: Version) -> _Test:
    at, numbers = bound.precedence, bound.numbers  # The first of the numbers is the epoch.
    match operator:
        case "" if at.is_final and not bound.label:
            return lambda version: _starts(version, numbers)
        case "" | "=" | "==" | "===" | "!=":
            return lambda version: _matches(version, bound) != (operator == "!=")
        case ">=":
            return lambda version: version.precedence >= at
        case "<=":
            return lambda version: version.precedence <= at
        case ">":
            return lambda version: version.precedence > at
        case "<":  # "< 2" does not mean the pre-releases of 2.
            end = lowest_precedence(numbers) if at.is_final and at.post < 0 else at
            return lambda version: version.precedence < end
        case "^":
            first = next((n for n, number in enumerate(numbers) if n and number), len(numbers))
            fixed = numbers[: first + 1]
        case "~":
            fixed = numbers[:3]
        case _:
            fixed = numbers[: max(2, len(numbers) - 1)]
    return lambda version: version.precedence >= at and _starts(version, fixed)


def _matches(version: Version, bound: Version) -> bool:
    return version == bound if bound.label else version.precedence == bound.precedence


def _starts(version: Version, prefix: tuple[int, ...]) -> bool:
    return (*version.numbers, *[0] * len(prefix))[: len(prefix)] == prefix


def _next(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, (*numbers[1:-1], numbers[-1] + 1)))
