"""Formatting one Fluent message. The library's errors, raised or listed, become a cause."""

import decimal
import functools
from collections.abc import Callable
from typing import Any, Final

from fluent.runtime import FluentBundle, resolver
from fluent.runtime.errors import FluentCyclicReferenceError, FluentFormatError
from fluent.runtime.prepare import Compiler
from fluent.runtime.types import FluentNone, FluentNumber, FluentType, NumberFormatOptions

from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.text import did_you_mean, it_has, shorten

REFERENCES: Final = FixedLimit(
    1_000, "messages and terms that one translation uses", "Check whether it refers to itself."
)
CHARACTERS: Final = FixedLimit(
    500_000, "characters that one translation puts together", "Split it into several messages."
)
_MOST_DIGITS: Final = 20
_CHOICES: Final = {
    "style": ("decimal", "percent", "currency"),
    "type": ("cardinal", "ordinal"),
    "useGrouping": ("true", "false", "auto", "always"),
}
_OPTIONS: Final = [*vars(NumberFormatOptions()), "type"]
_PRECISION: Final = decimal.Context(prec=400)
"""Enough for any float. Babel fails on a number with more digits than this."""


class Formatter(FluentBundle):
    """Messages in the first of `locales` that Babel knows."""

    def __init__(self, locales: list[str]) -> None:
        super().__init__(locales, {"NUMBER": _number}, use_isolating=False)
        self._references = self._characters = 0
        self._compiler = _Compiler(self._text_of)
        self._plural_form = self._category_of

    def format(self, key: str, arguments: dict[str, Any]) -> tuple[str | None, str]:
        """Return a message or its `.attribute`, or None if none can be shown, and what is wrong."""
        id, _, attribute = key.partition(".")
        if not self.has_message(id):
            return None, ""
        self._references = self._characters = 0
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
        if failures := [each for each in errors if not _is_survivable(each)]:
            return None, _explain(failures[0])
        # pygame refuses any text with a NUL.
        shown = text.replace("\0", "\N{REPLACEMENT CHARACTER}") if isinstance(text, str) else None
        return shown, _explain(errors[0]) if errors else ""

    def _lookup(self, entry_id: str, term: bool = False) -> Any:
        """Count references. Fluent's own limit misses those in arguments and selectors."""
        self._references += 1
        REFERENCES.check(self._references)
        return super()._lookup(entry_id, term)

    def _text_of(self, part: Any, environment: Any) -> "_Text":
        value = part(environment)
        text = value.format(self._babel_locale) if isinstance(value, FluentType) else value
        self._characters += len(text)
        CHARACTERS.check(self._characters)
        return _Text(text)

    def _category_of(self, number: float) -> Any:
        locale, is_ordinal = self._babel_locale, getattr(number, "is_ordinal", False)
        return (locale.ordinal_form if is_ordinal else locale.plural_form)(number)


class _Text(FluentType):
    """A part of a message. Fluent refuses one of over 2,500 characters if it is a `str`."""

    def __init__(self, text: str) -> None:
        self._text = text

    def format(self, locale: object) -> str:
        return self._text


class _Compiler(Compiler):
    """Fluent's compiler, with each part of a message resolved by `text_of`."""

    def __init__(self, text_of: Callable[[Any, Any], _Text]) -> None:
        self._text_of = text_of

    def compile_Placeable(self, _: Any, expression: Any, **kwargs: Any) -> Any:
        return expression

    def compile_Pattern(self, _: Any, elements: list[Any], **kwargs: Any) -> Any:
        if len(elements) == 1 and isinstance(elements[0], resolver.Literal):
            return elements[0]
        return resolver.Pattern([functools.partial(self._text_of, each) for each in elements])


def _number(value: Any = None, *_: Any, **options: Any) -> Any:
    """Check the arguments of NUMBER, which Fluent would pass to Babel as they are."""
    if not isinstance(value, FluentNumber | FluentNone):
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
        is_flag = name == "useGrouping" and not isinstance(given, str)
        if name in _CHOICES and given not in _CHOICES[name] and not is_flag:
            raise ModError(f"{name} must be one of {', '.join(_CHOICES[name])}")
    if isinstance(value, FluentNone):
        return value
    if options.get("useGrouping") == "false":
        options["useGrouping"] = False
    is_ordinal = options.pop("type", None) == "ordinal"
    number: Any = type(value)(value, **options)
    number.is_ordinal = is_ordinal
    return number


def _is_survivable(error: Exception) -> bool:
    return isinstance(error, FluentFormatError) and type(error) is not FluentCyclicReferenceError


def _explain(error: Exception) -> str:
    """Return the cause and the cure, as a sentence."""
    if isinstance(error, RecursionError | FluentCyclicReferenceError):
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
