"""A line of status text, which the game or the overlay shows."""

from collections.abc import Callable
from typing import Any, Final

from modhost.core.dispatch.callbacks import Callback
from modhost.core.ownership.resources import resource
from modhost.ui.colours import checked_colour
from modhost.ui.keys import SHOWN_LENGTH


class StatusLine(Callback):
    """A mod's function for one line, with its latest text."""

    __slots__ = ("colour", "icon", "text")

    def __init__(self, fn: Callable[[], object], icon: str | None, colour: str) -> None:
        super().__init__(fn, "a panel line", adapt=_as_text)
        self.icon: Final = None if icon is None else resource(icon)
        self.colour: Final = checked_colour(colour)
        self.text = ""


def _as_text(fn: Callable[..., Any]) -> Callable[[], str]:
    """Convert the result inside the callback, so that a failure to do so is the mod's fault."""
    return lambda: "" if (text := fn()) is None or text is False else str(text)[:SHOWN_LENGTH]
