"""Reading the value for a control from a console line."""

import contextlib
import json
import math
from typing import Any

from modhost.core.errors import ModError
from modhost.core.text import SWITCH_WORDS, shorten
from modhost.ui.widgets import WIDGET_TEXT, Checkbox, Choice, Control, Slider


def unquoted(text: str) -> str:
    """Return the text in double quotes, with JSON's escapes, or else the text as it was typed."""
    with contextlib.suppress(ValueError):
        if text.startswith('"'):
            return str(json.loads(text))
    return text


def value_for(control: Control, text: str | None) -> Any:
    """Return what a control's function is given. With no text, a checkbox changes over."""
    if text is None:
        if isinstance(control, Checkbox):
            return not control.value
        raise ModError(f"'{control.name}' needs a value after its name.")
    WIDGET_TEXT.check(len(text := unquoted(text)))
    if isinstance(control, Checkbox):
        value, allowed = SWITCH_WORDS.get(text.lower()), "on or off"
    elif isinstance(control, Slider):
        value, allowed = _number(control, text), f"a number from {control.min} to {control.max}"
    elif isinstance(control, Choice):
        value = next((each for each in control.options if str(each) == text), None)  # type: ignore[assignment]
        allowed = f"one of {', '.join(map(str, control.options))}"
    else:
        return text
    if value is None:
        raise ModError(
            f"'{control.name}' takes {shorten(allowed, 300)}, not {shorten(text, 60)!r}."
        )
    return value


def _number(slider: Slider, text: str) -> Any:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    return slider.nearest(number) if slider.min <= number <= slider.max else None
