"""Ends callbacks that keep triggering each other.

Past the depth limit the suspects are left out of every dispatch until the outermost one is over.
Nothing is unwound, so the game's own code in between finishes as usual, and a cycle that branches
ends as quickly as a simple one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from modhost.core.errors import ModError
from modhost.core.running import MAX_DEPTH, WATCH_DEPTH, Cause, Running

C = TypeVar("C", bound=Cause)


def admit(running: Running, callbacks: Sequence[C]) -> Sequence[C]:
    """Those of `callbacks` that may run at the present depth."""
    if running.depth == 0:
        running.guard_depth = WATCH_DEPTH
        running.suspects.clear()
        return callbacks
    culprit = _trigger(running, callbacks)
    if running.depth >= MAX_DEPTH:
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
    problem = (
        f"these keep triggering each other, and were stopped {MAX_DEPTH} calls deep: {names}. "
        "Check whether there is anything left to do before triggering the next."
    )
    culprit.owner.report(ModError(problem), where=culprit.where, hook=culprit.name)


def _trigger(running: Running, callbacks: Sequence[Cause]) -> Cause | None:
    """The callback that set this dispatch off, even by way of a task of the game's."""
    return running.cause or next(reversed(callbacks), None)


def _key(callback: Cause) -> tuple[str, str, str]:
    # Not the identity: a hook that adds itself anew each time is still the same suspect.
    return callback.owner.id, callback.name, callback.where
