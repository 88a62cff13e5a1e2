"""Language codes, and the order in which their files are tried."""

import functools
import locale
import os
import re
import warnings
from collections.abc import Iterable
from typing import Final, NamedTuple

from modhost.core.errors import ModError

ENGLISH: Final = "en"

_CODE: Final = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")
_VARIABLES: Final = ("LC_ALL", "LC_MESSAGES", "LANG")


class _Subtags(NamedTuple):
    """What a code most likely means: `zh-HK` is Chinese, in Traditional script, in Hong Kong."""

    family: str
    """The language, or the one that it is a form of, as `nb` is of `no`."""
    language: str
    script: str
    region: str
    states_region: bool
    parent_region: str
    """The region whose usage this one follows, as Angola does Portugal's. Else its own."""


def normalize(code: str) -> str | None:
    """Return a code as it is usually written, such as `pt-BR`, or None if it is not one."""
    if not _CODE.fullmatch(code):
        return None
    first, *rest = code.lower().replace("_", "-").split("-")
    return "-".join([first, *(each.title() if len(each) == 4 else each.upper() for each in rest)])


def checked_language(code: object) -> str:
    if not isinstance(code, str) or (language := normalize(code)) is None:
        raise ModError(f'{code!r:.40} is not a language code. Write one like "en" or "pt-BR".')
    return language


def system_language() -> str:
    """Return the first language that `LANGUAGE` lists, as gettext does, or else the locale's."""
    for entry in os.environ.get("LANGUAGE", "").split(":"):
        if language := normalize(re.split("[.@]", entry)[0]):
            return language
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        try:
            code, _ = locale.getdefaultlocale(_VARIABLES)
        except ValueError:
            return ENGLISH
    return normalize(code or "") or ENGLISH


@functools.lru_cache(maxsize=256)
def native_name(code: str) -> str:
    """Return what a language's speakers call it, or else its code."""
    import babel

    try:
        return babel.Locale.parse(code, sep="-").display_name or code
    except (ValueError, babel.UnknownLocaleError):
        return code


def matches(language: str, available: Iterable[str]) -> list[str]:
    """Return the available forms of a language, closest first: `pt-BR`, `pt`, another `pt`."""
    same = (each for each in available if _is_same_language(language, each))
    return sorted(same, key=lambda each: (_distance(language, each), each))


def is_plain_english(code: str) -> bool:
    """Return whether a code says no more than `en` does, as `en-US`."""
    return _is_same_language(ENGLISH, code) and _subtags(code).region == _subtags(ENGLISH).region


def _is_same_language(wanted: str, code: str) -> bool:
    return wanted == code or _subtags(wanted).family == _subtags(code).family


def _distance(wanted: str, code: str) -> tuple[bool, ...]:
    """Return the ways in which `code` is not what is wanted, the gravest first."""
    if wanted == code:
        return ()
    ours, its = _subtags(wanted), _subtags(code)
    return (
        its.script != ours.script,
        its.language != ours.language,
        its.language not in (ours.language, ours.family),
        not (its.states_region and its.region == ours.region),
        not (its.states_region and its.region == ours.parent_region),
        its.states_region,
        its.parent_region != ours.parent_region,
        its.region != _subtags(its.language).region,
    )


@functools.lru_cache(maxsize=256)
def _subtags(code: str) -> _Subtags:
    from babel.core import get_global

    likely, parents = get_global("likely_subtags"), get_global("parent_exceptions")
    first, *rest = code.split("-")
    language, *implied = get_global("language_aliases").get(first, first).split("_")
    script, region = _script_and_region([*rest, *implied])
    names = (f"{language}_{script}", f"{language}_{region}", language)
    usual = next((likely[each] for each in names if each in likely), "")
    usual_script, usual_region = _script_and_region(usual.split("_")[1:])
    script, place = script or usual_script, region or usual_region
    parent = parents.get(f"{language}_{place}") or parents.get(f"{language}_{script}_{place}", "")
    family = parents.get(language, "root").partition("_")[0]
    return _Subtags(
        family=language if family == "root" else family,
        language=language,
        script=script,
        region=place,
        states_region=bool(region),
        parent_region=_script_and_region(parent.split("_")[1:])[1] or place,
    )


def _script_and_region(subtags: list[str]) -> tuple[str, str]:
    return (
        next((each for each in subtags if len(each) == 4 and each.isalpha()), ""),
        next((each for each in subtags if len(each) < 4), ""),
    )
