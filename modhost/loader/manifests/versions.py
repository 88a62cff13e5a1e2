"""A mod's version: PEP 440, semver, or a release with a label, such as `1.3.1-fabric`."""

import contextlib
import re
from dataclasses import dataclass, field
from typing import Final, NamedTuple, Self, TypeAlias

import packaging.version

from modhost.core.limits import FixedLimit

VERSION_LENGTH: Final = FixedLimit(1_000, "characters in a version", "Shorten it.")

_SEMVER: Final = re.compile(
    r"v?(?P<release>\d+(?:\.\d+)*+)(?:(?:[-_]|\.?(?=[a-z]))(?P<suffix>[a-z\d][\w.-]*+))?"
    r"(?:\+(?P<build>[\w.-]++))?",
    re.IGNORECASE | re.ASCII,
)
_LOWEST_PRE_RELEASE: Final = re.compile(r"v?\d+\.\d+\.\d+-0(?:\+.*)?", re.IGNORECASE)
"""Semver's bound before a release, as in `< 2.0.0-0`. PEP 440 would read a post-release."""
_STAGES: Final = {
    **dict.fromkeys(("dev", "snapshot", "nightly", "canary", "test", "wip"), "DEV"),
    **dict.fromkeys(("a", "alpha"), "alpha"),
    **dict.fromkeys(("b", "beta"), "beta"),
    **dict.fromkeys(("c", "rc", "pre", "preview"), "rc"),
}
"""The words that mark a pre-release. Upper case makes `DEV` sort before `alpha`."""

_Identifiers: TypeAlias = tuple[tuple[bool, int | str], ...]
"""Compares as semver specifies: numbers by value, and before words."""


class Precedence(NamedTuple):
    """The sort key of a version, without its label."""

    release: tuple[int, ...]
    """The epoch and the numbers, without trailing zeros."""
    is_final: bool = False
    pre: _Identifiers = ()
    post: int = -1
    dev: float = float("inf")


@dataclass(frozen=True, order=True)
class Version:
    """A version that can be compared. `1.2` equals `1.2.0`."""

    precedence: Precedence
    label: _Identifiers
    numbers: tuple[int, ...] = field(compare=False)
    """The epoch and the numbers, as many as were written."""
    text: str = field(compare=False)

    def __str__(self) -> str:
        return self.text

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse a version, or raise `ValueError`."""
        text = text.strip()
        if len(text) > VERSION_LENGTH.value:
            raise ValueError(VERSION_LENGTH.exceeded().message)
        if not _LOWEST_PRE_RELEASE.fullmatch(text):
            with contextlib.suppress(packaging.version.InvalidVersion):
                return cls._from_pep_440(packaging.version.Version(text))
        if parts := _SEMVER.fullmatch(text):
            return cls._from_semver(parts)
        raise ValueError(f'{text[:100]!r} is not a valid version. Write one like "1.2.0"')

    @classmethod
    def _from_pep_440(cls, version: packaging.version.Version) -> Self:
        numbers = (version.epoch, *version.release)
        post = -1 if version.post is None else version.post
        precedence = lowest_precedence(numbers)._replace(is_final=True, post=post)
        if version.pre is not None:
            precedence = _pre_release(precedence, list(map(str, version.pre)))
        if version.dev is not None:
            precedence = precedence._replace(dev=version.dev)
            if version.pre is None and version.post is None:
                precedence = _pre_release(lowest_precedence(numbers), ["dev", str(version.dev)])
        return cls(precedence, _identifiers(_words(version.local)), numbers, str(version))

    @classmethod
    def _from_semver(cls, parts: re.Match[str]) -> Self:
        numbers = (0, *map(int, parts["release"].split(".")))
        precedence, suffix = (
            lowest_precedence(numbers)._replace(is_final=True),
            _words(parts["suffix"]),
        )
        # A word such as "fabric" labels a release. Semver's own pre-releases have numbers or dots.
        stage = next((at for at, word in enumerate(suffix) if word in _STAGES), len(suffix))
        if re.match(r"\d|[a-zA-Z]+\.", parts["suffix"] or ""):
            stage = 0
        if suffix[stage:]:
            precedence = _pre_release(precedence, suffix[stage:])
        label = _identifiers(suffix[:stage] + _words(parts["build"]))
        return cls(precedence, label, numbers, parts[0].lstrip("vV"))


def checked_version(text: str) -> str:
    """Return the text of a version as the host writes it, or raise `ValueError`."""
    return str(Version.parse(text))


def lowest_precedence(numbers: tuple[int, ...]) -> Precedence:
    """Return the precedence just before a release and all of its pre-releases."""
    while numbers and numbers[-1] == 0:
        numbers = numbers[:-1]
    return Precedence(numbers)


def _pre_release(precedence: Precedence, words: list[str]) -> Precedence:
    words = [_STAGES.get(words[0], words[0]), *words[1:]]
    if words[1:] == ["0"]:  # PEP 440 reads "beta" as "beta.0".
        words.pop()
    return precedence._replace(is_final=False, pre=_identifiers(words))


def _words(text: str | None) -> list[str]:
    return re.findall(r"[a-z]+|\d+", (text or "").lower())


def _identifiers(words: list[str]) -> _Identifiers:
    return tuple((False, int(word)) if word.isdigit() else (True, word) for word in words)
