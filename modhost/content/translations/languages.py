"""Language codes, and the order in which their files are tried."""

import functools
import locale
import re
import warnings
from collections.abc import Iterable
from typing import Final

from modhost.core.errors import ModError

ENGLISH: Final = "en"

_CODE: Final = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")
_VARIABLES: Final = ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE")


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


def fallbacks(language: str, available: Iterable[str]) -> list[str]:
    """Return the available languages to try: `pt-BR`, `pt`, another `pt`, and then English."""
    codes, order = sorted(available), []
    for wanted in (language, ENGLISH):
        parts = wanted.split("-")
        order += ["-".join(parts[:count]) for count in range(len(parts), 0, -1)]
        order += [each for each in codes if each.partition("-")[0] == parts[0]]
    return [each for each in dict.fromkeys(order) if each in codes]
