"""Repeating a recording's budget stops, which depended on the machine that made it."""

from typing import Final

from modhost.core.errors import ModError
from modhost.host.recording import entries
from modhost.host.saves.snapshot import Snapshot
from modhost.host.state import HostState

_LENIENCY: Final = 20
"""How much slower than the recording's machine this one may be."""


class RecordedStops:
    """Stops mods where the recording does and nowhere else, and then takes over its state."""

    def __init__(self, host: HostState, timeline: list[entries.Timed]) -> None:
        self._host = host
        self._due: set[tuple[str, int]] = set()
        self._faults: dict[str, entries.Faulted] = {}
        self._uncertain: set[int] = set()
        pending: list[int] | None = None
        for entry in timeline:
            if isinstance(entry, entries.Faulted) and entry.is_stop:
                self._due.add((entry.mod, entry.tick))
                self._faults.setdefault(entry.mod, entry)
                pending = pending or []
            elif isinstance(entry, entries.Correction):
                self._uncertain.update(pending or ())
                pending = None
            elif pending is not None:
                pending.append(id(entry))
        host.supervisor.leniency = self._leniency

    def is_uncertain(self, check: entries.Checked) -> bool:
        """Return whether a check lies between a stop and its correction."""
        return id(check) in self._uncertain

    def play(self, stop: entries.Faulted) -> None:
        self._faults[stop.mod] = stop
        if not stop.precedes_its_step:  # Otherwise that step is yet to be played.
            self._stop(stop.mod)

    def _stop(self, id: str) -> None:
        """Stop a mod that has got further here than it did in the recording."""
        record, fault = self._host.mods.get(id), self._faults[id]
        if record is not None and record.instance is not None:
            record.instance.stop(ModError(fault.message, where=fault.where))

    async def correct(self, entry: entries.Correction) -> None:
        snapshot = Snapshot.from_json(entry.save)
        for id in self._faults:
            if id not in snapshot.mods or snapshot.mods[id].absent:
                self._stop(id)
        await self._host.clock.run_pending()
        self._host.snapshots.correct(snapshot)

    def _leniency(self, id: str) -> float:
        return 1 if (id, self._host.clock.ticks) in self._due else _LENIENCY
