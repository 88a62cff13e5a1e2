"""Finding the fewest mods with which a recording produces its first fault."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from modhost.core.faults.fault import Fault
from modhost.core.limits import Limits
from modhost.host.base import state_of
from modhost.host.lifecycle.rights import PythonRule
from modhost.loader import load_order
from modhost.replay.player import Replay
from modhost.replay.recording import Recording


@dataclass(frozen=True)
class Trial:
    """One replay that `bisect` has made."""

    number: int
    """Its position, from 1."""
    mods: int
    """How many mods it ran with."""
    faults: bool
    """Whether the fault occurred."""


@dataclass(frozen=True)
class Verdict:
    """The result of `bisect`."""

    fault: Fault | None
    """The first fault with all the mods, or None if there was nothing to find."""
    guilty: list[str]
    """The mods that are each required for the fault to occur, in load order."""
    needed: list[str]
    """Their dependencies, without which they cannot be tried."""
    replays: int
    """The number of replays that it took."""


async def bisect(
    recording: str | os.PathLike[str],
    new_game: Callable[[], Any],
    mods: str | os.PathLike[str] = "mods",
    *,
    as_recorded: bool = False,
    trust: bool = False,
    python: PythonRule = True,
    limits: Limits | None = None,
    on_trial: Callable[[Trial], object] = lambda trial: None,
) -> Verdict:
    """Find the fewest mods that reproduce the first fault of a recording's replay.

    The mod that the fault names is always one. Each other costs one binary search over the load
    order, in which every prefix loads. `as_recorded` and `trust` are those of `Replay`.
    """
    recorded = Recording(Path(recording), new_game(), limits or Limits())
    depends: dict[str, set[str]] = {}
    replays = 0

    with_dependencies = partial(load_order.with_dependencies, depends=depends)

    async def fault_with(only: set[str] | None, wanted: Fault | None) -> Fault | None:
        nonlocal replays
        replay = Replay(
            recorded,
            new_game(),
            mods,
            as_recorded=as_recorded,
            trust=trust,
            python=python,
            only=only,
            limits=limits,
        )
        found: list[Fault] = []

        def note(fault: Fault) -> None:
            if _matches(fault, wanted):
                found.append(fault)

        replay.on_fault.add(note)
        replay.host.on_fault.add(note)  # As recorded, those of the run are no mismatch.
        async with replay:
            while not (replay.done or found):
                await replay.advance()
            for id, record in {**replay.host.mods, **state_of(replay.host).mods.known}.items():
                needs = record.manifest.depends if record.manifest else ()
                if record.copies or id in replay.recording.started - set(replay.missing):
                    depends.setdefault(id, {each.id for each in needs})
        replays += 1
        on_trial(Trial(replays, len(depends if only is None else only), bool(found)))
        return found[0] if found else None

    if (fault := await fault_with(None, None)) is None:
        return Verdict(None, [], [], replays)
    guilty = {fault.mod} & depends.keys()
    suspects = [id for id in depends if id not in with_dependencies(guilty)]
    while suspects and not await fault_with(with_dependencies(guilty), fault):
        enough, too_few = len(suspects), 0
        while enough - too_few > 1:
            middle = (enough + too_few) // 2
            if await fault_with(with_dependencies({*guilty, *suspects[:middle]}), fault):
                enough = middle
            else:
                too_few = middle
        guilty.add(suspects[enough - 1])
        suspects = [id for id in suspects[: enough - 1] if id not in with_dependencies(guilty)]
    needed = with_dependencies(guilty) - guilty
    in_load_order = list(depends).index
    return Verdict(
        fault, sorted(guilty, key=in_load_order), sorted(needed, key=in_load_order), replays
    )


def _matches(fault: Fault, wanted: Fault | None) -> bool:
    """Return whether it is the wanted fault. The same line matches, whatever the message."""
    if wanted is None:
        return True
    has_line = wanted.where.rpartition(":")[2].isdigit()
    return (fault.mod, fault.where) == (wanted.mod, wanted.where) and (
        has_line or fault.message == wanted.message
    )
