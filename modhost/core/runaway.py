"""Ends callbacks that keep triggering each other.

Past the depth limit the suspects are left out of every dispatch until the outermost one is over.
Nothing is unwound, so the game's own code in between finishes as usual, and a cycle that branches
ends as quickly as a simple one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from modhost.core.errors import ModError
from modhost.core.running import MAX_DEPTH, WATCH_DEPTH, Running

if TYPE_CHECKING:
    from modhost.core.callbacks import Callback


def admit(running: Running, callbacks: Sequence[Callback]) -> Sequence[Callback]:
    """Those of `callbacks` that may run at the present depth."""
    if running.depth == 0:
        running.guard_depth = WATCH_DEPTH
        running.suspects.clear()
        return callbacks
    if running.depth >= MAX_DEPTH:
        _end_runaway(running)
        return ()
    if running.guard_depth == 0:
        return [callback for callback in callbacks if _key(callback) not in running.suspects]
    if running.depth == WATCH_DEPTH:
        running.suspects.clear()
    if culprit := _running_callback(running):
        running.suspects[_key(culprit)] = None
    return callbacks


def _end_runaway(running: Running) -> None:
    culprit = _running_callback(running)
    if culprit is not None:
        if running.guard_depth == 0 and _key(culprit) in running.suspects:
            return
        running.suspects[_key(culprit)] = None
    running.guard_depth = 0
    names = ", ".join(f"{owner}'s {name} at {where}" for owner, name, where in running.suspects)
    error = ModError(
        f"these keep triggering each other, and were stopped {MAX_DEPTH} calls deep: {names}. "
        "Check whether there is anything left to do before triggering the next."
    )
    if culprit is None or not culprit.owner.is_mod:
        raise error
    culprit.owner.report(error, where=culprit.where, hook=culprit.name)


def _running_callback(running: Running) -> Callback | None:
    from modhost.core.callbacks import Callback

    return running.caller if isinstance(running.caller, Callback) else None


def _key(callback: Callback) -> tuple[str, str, str]:
    # Not the identity: a hook that adds itself anew each time is still the same suspect.
    return callback.owner.id, callback.name, callback.where
