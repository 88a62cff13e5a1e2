"""Formatting one Fluent message. The library's errors, raised or listed, become a cause."""

import decimal
from typing import Any, Final

from fluent.runtime import FluentBundle
from fluent.runtime.errors import FluentFormatError
from fluent.runtime.types import FluentNone, NumberFormatOptions, fluent_number

from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.text import did_you_mean, it_has, shorten

REFERENCES: Final = FixedLimit(
    1_000, "messages and terms that one translation uses", "Check whether it refers to itself."
)
_MOST_DIGITS: Final = 20
_STYLES: Final = ("decimal", "percent", "currency")
_OPTIONS: Final = list(vars(NumberFormatOptions()))
_PRECISION: Final = decimal.Context(prec=400)
"""Enough for any float. Babel fails on a number with more digits than this."""


class Formatter(FluentBundle):
    """Messages in the first of `locales` that Babel knows."""

    def __init__(self, locales: list[str]) -> None:
        super().__init__(locales, {"NUMBER": _number}, use_isolating=False)
        self._references = 0

    def format(self, key: str, arguments: dict[str, Any]) -> tuple[str | None, str]:
        """Return a message or its `.attribute`, or None if none can be shown, and what is wrong."""
        id, _, attribute = key.partition(".")
        if not self.has_message(id):
            return None, ""
        self._references = 0
        try:
            message = self.get_message(id)
            pattern = message.attributes.get(attribute) if attribute else message.value
            if pattern is None:
                return None, ""
            with decimal.localcontext(_PRECISION):
                text, errors = self.format_pattern(pattern, arguments)
        except Exception as error:
            return None, _explain(error)
        # After a wrong reference, the rest of the text is still worth showing.
        if failures := [each for each in errors if not isinstance(each, FluentFormatError)]:
            return None, _explain(failures[0])
        # pygame refuses any text with a NUL.
        shown = text.replace("\0", "\N{REPLACEMENT CHARACTER}") if isinstance(text, str) else None
        return shown, _explain(errors[0]) if errors else ""

    def _lookup(self, entry_id: str, term: bool = False) -> Any:
        """Count references. Fluent's own limit misses those in arguments and selectors."""
        self._references += 1
        REFERENCES.check(self._references)
        return super()._lookup(entry_id, term)


def _number(value: Any = None, *_: Any, **options: Any) -> Any:
    """Check the arguments of NUMBER, which Fluent would pass to Babel as they are."""
    if not isinstance(value, int | float | FluentNone):
        raise ModError(f"NUMBER needs a number, not {value!r:.40}. Show text without NUMBER")
    for name, given in options.items():
        if name not in _OPTIONS:
            hint = did_you_mean(name, _OPTIONS) or it_has(_OPTIONS)
            raise ModError(f"NUMBER has no option '{name}'.{hint}")
        least = int("Significant" in name)
        if name.endswith("Digits") and not (
            isinstance(given, int) and least <= given <= _MOST_DIGITS
        ):
            wanted = f"a whole number from {least} to {_MOST_DIGITS}, without quotes"
            raise ModError(f"{name} must be {wanted}")
        if name == "style" and given not in _STYLES:
            raise ModError(f"style must be one of {', '.join(_STYLES)}")
    return fluent_number(value, **options)


def _explain(error: Exception) -> str:
    """Return the cause and the cure, as a sentence."""
    if isinstance(error, RecursionError):
        return "it refers to itself, or is nested too deeply. Write the text out."
    text = shorten(str(error.args[0] if error.args else type(error).__name__), 300)
    cause, _, name = text.partition(": ")
    if cause == "Unknown message":
        return f"there is no message '{name}'. For an argument, write {{ ${name} }}."
    if cause == "Unknown external":
        return f"it needs the argument '{name}'. Pass that to mod.t, or correct its name here."
    if not isinstance(error, ModError | FluentFormatError):
        return f"Fluent cannot format it ({text.rstrip('.')}). Check what is in its braces."
    return text if text.endswith((".", "?")) else f"{text}."
