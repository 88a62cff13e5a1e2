"""Stops callbacks that keep triggering each other.

At the depth limit, the suspects are left out of every dispatch until the outermost one ends.
Nothing is unwound, so the game's own code in between finishes as usual, and a cycle that branches
ends as quickly as a simple one.
"""

from collections.abc import Sequence
from typing import TypeVar

from modhost.core.limits import CALLBACK_DEPTH
from modhost.core.ownership.running import WATCH_DEPTH, Cause, Running

C = TypeVar("C", bound=Cause)


def admit(running: Running, callbacks: Sequence[C]) -> Sequence[C]:
    """Return those of `callbacks` that may run at the current depth."""
    if running.depth == 0:
        running.guard_depth = WATCH_DEPTH
        running.suspects.clear()
        return callbacks
    culprit = _trigger(running, callbacks)
    if running.depth >= CALLBACK_DEPTH.value:
        _end_runaway(running, culprit)
        return ()
    if running.guard_depth == 0:
        return [callback for callback in callbacks if _key(callback) not in running.suspects]
    if running.depth == WATCH_DEPTH:
        running.suspects.clear()
    if culprit is not None:
        running.suspects[_key(culprit)] = None
    return callbacks


def _end_runaway(running: Running, culprit: Cause | None) -> None:
    if culprit is None or (running.guard_depth == 0 and _key(culprit) in running.suspects):
        return
    running.suspects[_key(culprit)] = None
    running.guard_depth = 0
    names = ", ".join(f"{owner}'s {name} at {where}" for owner, name, where in running.suspects)
    error = CALLBACK_DEPTH.exceeded(f"these keep triggering each other, and were stopped: {names}")
    culprit.owner.report(error, where=culprit.where, hook=culprit.name)


def _trigger(running: Running, callbacks: Sequence[Cause]) -> Cause | None:
    """Return the callback that triggered this dispatch, even through a task of the game's."""
    return running.cause or next(reversed(callbacks), None)


def _key(callback: Cause) -> tuple[str, str, str]:
    # Not the identity: a hook that adds itself again each time is still the same suspect.
    return callback.owner.id, callback.name, callback.where
