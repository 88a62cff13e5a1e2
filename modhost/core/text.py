"""Wording shared by the host's messages, and the rule that keeps a mod's text from forging one.

Only the host begins a line of output. A mod's own lines each get a mark, with `mark_lines`, and
a message that quotes a mod has its later lines indented, with `format_messages`.
"""

import difflib
import re
from collections.abc import Iterable
from typing import Final

from modhost.core.errors import ModError
from modhost.core.limits import NAME_LENGTH

# Controls and line breaks but tab and newline, direction overrides, and halves of broken UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_COMPARED: Final = 100

SWITCH_WORDS: Final = {
    "true": True,
    "on": True,
    "yes": True,
    "false": False,
    "off": False,
    "no": False,
}
"""What a player may type for a switch, in lower case."""


def checked_name(name: object, of: str) -> str:
    """Return `name`, or raise `ModError` if it is not a valid name for `of`, such as "a script"."""
    if not (isinstance(name, str) and name):
        raise ModError(f"{of} needs a name, which must be a non-empty string.")
    if len(name) > NAME_LENGTH.value:
        raise NAME_LENGTH.exceeded(f"the name of {of} is too long")
    return name


def printable(text: str) -> str:
    """Return `text` with control characters and invalid Unicode replaced."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def mark_lines(mark: str, text: str) -> str:
    """Return `text` as printable lines that each begin with `mark`."""
    return mark + printable(text).replace("\n", f"\n{mark}")


def format_messages(*messages: str) -> str:
    """Return printable lines in which each message begins one, and its other lines are indented."""
    return "\n".join(
        text.replace("\n", "\n  ") if re.search("\n(?!  )", text) else text
        for text in map(printable, messages)
    )


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}... ({len(text)} characters)"


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a sentence to append that suggests the closest known name, or "" if none is close."""
    nearest = difflib.get_close_matches(snake_case(name[:_LONGEST_COMPARED]), list(known), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def it_has(names: Iterable[str]) -> str:
    """Return a sentence to append that lists the names, or "" if there are none."""
    listed = ", ".join(sorted(names))
    return f" It has: {listed}." if listed else ""


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
