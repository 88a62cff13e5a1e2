"""The actions that scripts are made of, and the functions that create them."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal, TypeAlias

from modhost.core.dispatch.callbacks import Callback
from modhost.core.errors import ModError
from modhost.core.limits import FixedLimit
from modhost.core.scheduling.clock import checked_seconds
from modhost.scripts.handlers import ActionHandlers
from modhost.scripts.memory_quota import charge

__all__ = ["all", "any", "fork", "jump", "label", "menu", "say", "wait", "when"]

TEXT_LENGTH: Final = FixedLimit(10_000, "characters in a script's text", "Split it.")
MENU_CHOICES: Final = FixedLimit(1_000, "choices in a menu", "Split it.")


class Action:
    """One step of a script. Creating it runs nothing."""

    __noun__ = "action"

    def __post_init__(self) -> None:
        charge(self, tuple(vars(self).values()))


Actions: TypeAlias = Any
"""An action, or a list of them."""
Text: TypeAlias = str | Callable[[], str]

# Saves hold a hash of the names of these classes, so renaming one moves players back to a label.


@dataclass(frozen=True, eq=False)
class Say(Action):
    """A line to show."""

    text: str | Callback
    speaker: str


@dataclass(frozen=True, eq=False)
class Menu(Action):
    """A prompt, and each choice's text and actions."""

    prompt: str | Callback
    choices: tuple[tuple[str | Callback, Actions], ...]


@dataclass(frozen=True, eq=False)
class Wait(Action):
    """A pause in game time."""

    seconds: float


@dataclass(frozen=True, eq=False)
class When(Action):
    """A conditional."""

    condition: Callback
    then: Actions
    otherwise: Actions


@dataclass(frozen=True, eq=False)
class Label(Action):
    """A jump's target."""

    name: str


@dataclass(frozen=True, eq=False)
class Jump(Action):
    """A jump to a label."""

    label: str


@dataclass(frozen=True, eq=False)
class Parallel(Action):
    """The branches of an `all`, `any` or `fork`."""

    until: Literal["all", "any", "fork"]
    branches: tuple[Actions, ...]


@dataclass(frozen=True, eq=False)
class Trigger(Action):
    """A service's action. It refers only to `handlers`, so it keeps no unloaded mod alive."""

    handlers: ActionHandlers
    name: str
    args: tuple[Any, ...]


class TriggerList(Action):
    """Triggers that run in a row."""

    def __init__(self, triggers: tuple[Trigger, ...]) -> None:
        self.triggers: Final = triggers
        charge(self, size=sys.getsizeof(triggers))


def say(text: Text, speaker: str = "") -> Action:
    """Show a line until the player advances. `text` may be a function that returns it."""
    return Say(_text(text), _plain_text(speaker))


def menu(prompt: Text, *choices: Any) -> Action:
    """Let the player choose. Each choice is a pair of its text and its actions."""
    pairs: Any = choices
    if len(choices) == 1 and isinstance(choices[0], Mapping):
        pairs = list(choices[0].items())
    elif len(choices) == 1 and _is_list(choices[0]) and _is_list(next(iter(choices[0]), ())):
        pairs = choices[0]
    if not pairs or [pair for pair in pairs if not (_is_list(pair) and pair)]:
        raise ModError(
            'a menu needs choices, each its text and then its actions: ("Yes", say("Good")).'
        )
    MENU_CHOICES.check(len(pairs))
    return Menu(_text(prompt), tuple((_text(text), actions) for text, *actions in pairs))


def wait(seconds: float) -> Action:
    """Wait for game time, or until the player skips."""
    return Wait(checked_seconds(seconds))


def when(condition: Callable[[], object], then: Actions, otherwise: Actions = ()) -> Action:
    """Call `condition` when the script gets here, and run `then` or `otherwise`."""
    return When(_callback(condition, "the condition"), then, otherwise)


def label(name: str) -> Action:
    """Mark a place to jump to. A script resumes at the last one if an edit removes its place."""
    return Label(_plain_text(name))


def jump(label: str) -> Action:
    """Continue at a label. Unless it is in the same branch, this cancels all branches."""
    return Jump(_plain_text(label))


def all(*branches: Actions) -> Action:
    """Run the branches in parallel until all are done."""
    return Parallel("all", _branches(branches))


def any(*branches: Actions) -> Action:
    """Run the branches in parallel until one is done, and cancel the others."""
    return Parallel("any", _branches(branches))


def fork(*actions: Actions) -> Action:
    """Start a branch, without waiting for it."""
    return Parallel("fork", (actions,))


def _branches(branches: tuple[Actions, ...]) -> tuple[Actions, ...]:
    """Treat a single list as the list of branches, as in Lua's `all { a, b }`."""
    return tuple(branches[0]) if len(branches) == 1 and _is_list(branches[0]) else branches


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str)


def _text(text: Text) -> str | Callback:
    return _callback(text, "a script's text") if callable(text) else _plain_text(text)


def _plain_text(text: str) -> str:
    if not isinstance(text, str):
        raise ModError(f"a script's text must be a string, not {type(text).__name__}.")
    TEXT_LENGTH.check(len(text))
    return text


def _callback(fn: Callable[[], object], name: str) -> Callback:
    callback = Callback(fn, name)
    callback.owner.hold(callback)
    return callback
