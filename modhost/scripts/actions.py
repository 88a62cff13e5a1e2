"""What scripts are made of. Making an action runs nothing."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.scheduling.clock import checked_seconds
from modhost.scripts.memory_quota import charge, footprint

if TYPE_CHECKING:
    from modhost.services.service import Handlers

__all__ = ["all", "any", "fork", "jump", "label", "menu", "say", "wait", "when"]

LONGEST_TEXT: Final = 10_000
_MOST_CHOICES: Final = 1_000


class Action:
    """One step of a script. Making it runs nothing."""

    __noun__ = "action"

    def __post_init__(self) -> None:
        charge(self, footprint(*vars(self).values()))


Actions: TypeAlias = Any
"""An action, or a list of them."""
Text: TypeAlias = str | Callable[[], str]


@dataclass(frozen=True, eq=False)
class Say(Action):
    text: str | Callback
    speaker: str


@dataclass(frozen=True, eq=False)
class Menu(Action):
    prompt: str | Callback
    choices: tuple[tuple[str | Callback, Actions], ...]


@dataclass(frozen=True, eq=False)
class Wait(Action):
    seconds: float


@dataclass(frozen=True, eq=False)
class When(Action):
    condition: Callback
    then: Actions
    otherwise: Actions


@dataclass(frozen=True, eq=False)
class Label(Action):
    name: str


@dataclass(frozen=True, eq=False)
class Jump(Action):
    label: str


@dataclass(frozen=True, eq=False)
class Parallel(Action):
    until: Literal["all", "any", "fork"]
    branches: tuple[Actions, ...]


@dataclass(frozen=True, eq=False)
class Trigger(Action):
    """It knows its service only by way of `handlers`, so it keeps no unloaded mod alive."""

    handlers: Handlers
    name: str
    args: tuple[Any, ...]


def say(text: Text, speaker: str = "") -> Action:
    """Shows a line until the player advances. `text` may be a function that gives it."""
    return Say(_text(text), _plain_text(speaker))


def menu(prompt: Text, *choices: Any) -> Action:
    """Lets the player choose. Each choice is a pair of its text and its actions."""
    pairs: Any = choices
    if len(choices) == 1 and isinstance(choices[0], Mapping):
        pairs = list(choices[0].items())
    elif len(choices) == 1 and _is_list(choices[0]) and _is_list(next(iter(choices[0]), ())):
        pairs = choices[0]
    if not pairs or [pair for pair in pairs if not (_is_list(pair) and pair)]:
        raise ModError(
            'a menu needs choices, each its text and then its actions: ("Yes", say("Good")).'
        )
    if len(pairs) > _MOST_CHOICES:
        raise ModError(f"a menu may have {_MOST_CHOICES:,} choices. Split it.")
    return Menu(_text(prompt), tuple((_text(text), actions) for text, *actions in pairs))


def wait(seconds: float) -> Action:
    """Waits for game time, or until the player skips."""
    return Wait(checked_seconds(seconds))


def when(condition: Callable[[], object], then: Actions, otherwise: Actions = ()) -> Action:
    """Asks `condition` when the script gets here, and runs one of the two."""
    return When(_held(condition, "the condition"), then, otherwise)


def label(name: str) -> Action:
    """A place to jump to. A save resumes at the last one passed if the script has changed."""
    return Label(_plain_text(name))


def jump(label: str) -> Action:
    """Goes on at a label. Unless that is in the same parallel branch, all branches cancel."""
    return Jump(_plain_text(label))


def all(*branches: Actions) -> Action:
    """Runs the branches side by side until all are done."""
    return Parallel("all", _branches(branches))


def any(*branches: Actions) -> Action:
    """Runs the branches side by side until one is done, and cancels the others."""
    return Parallel("any", _branches(branches))


def fork(*actions: Actions) -> Action:
    """Starts one branch that nobody waits for."""
    return Parallel("fork", (actions,))


def _branches(branches: tuple[Actions, ...]) -> tuple[Actions, ...]:
    """A lone list is the list of branches, as in Lua's `all { a, b }`."""
    return tuple(branches[0]) if len(branches) == 1 and _is_list(branches[0]) else branches


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str)


def _text(text: Text) -> str | Callback:
    return _held(text, "a script's text") if callable(text) else _plain_text(text)


def _plain_text(text: str) -> str:
    if not isinstance(text, str) or len(text) > LONGEST_TEXT:
        raise ModError(f"a script's text is a string of up to {LONGEST_TEXT:,} characters.")
    return text


def _held(fn: Callable[[], object], name: str) -> Callback:
    callback = Callback(fn, name)
    callback.hold()
    return callback
