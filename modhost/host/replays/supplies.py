"""The mods of a replay: the recorded ones, or today's. Neither touches the player's files."""

import contextlib
import dataclasses
from pathlib import Path

from modhost.core.errors import ModError
from modhost.host.replays.entries import Done
from modhost.host.replays.recording import Recording
from modhost.loader.shelf import Shelf
from modhost.loader.source import Found, ModSource
from modhost.loader.supply import Supply


class RecordedSupply(Supply):
    """Holds what the folder held, as of the operation that it was last told to `expect`."""

    def __init__(self, recording: Recording) -> None:
        self.ids = {copy.id for copy in recording.copies.values()}
        """Every mod that it has, at any time."""
        self._recording = recording
        self._found: dict[int, Found] = {}
        self._copies: dict[str, list[Found]] = {}
        self._changed: set[str] = set()
        self._operation: Done | None = None
        self._disabled: set[str] = set()

    def expect(self, operation: Done) -> None:
        self._operation = operation
        self._changed |= self._disabled ^ set(operation.disabled)
        self._disabled = set(operation.disabled)
        for id, numbers in operation.copies.items():
            if (copies := self._copies_for(id, numbers, operation)) is not None:
                self._copies[id] = copies
                self._changed.add(id)

    def scan(self, id: str | None = None, *, patient: bool = False) -> set[str]:
        changed, self._changed = self._changed, set()
        return changed

    def copies(self, id: str) -> list[Found]:
        return self._copies.get(id, [])

    def is_disabled(self, id: str) -> bool:
        return id in self._disabled

    def is_trusted(self, source: ModSource) -> bool:
        trusted = self._operation.trusted if self._operation else []
        return source.unseen_python in [str(number) for number in trusted]

    def set_disabled(self, id: str, *, disabled: bool) -> None:
        pass

    def trust(self, source: ModSource) -> None:
        pass

    def install(self, path: Path) -> str:
        if self._operation is None or not self._operation.id:
            raise ModError("nothing was installed.")
        return self._operation.id

    def _copies_for(self, id: str, numbers: list[int], operation: Done) -> list[Found] | None:
        for number in numbers:
            if number not in self._found:
                self._found[number] = self._recording.found(number)
        return [self._found[number] for number in numbers]


class TodaysSupply(RecordedSupply):
    """Today's code with the recorded settings. It comes, restarts and goes when the recorded did.

    A mod that the recording never had is there from the start.
    """

    def __init__(self, recording: Recording, shelf: Shelf) -> None:
        super().__init__(recording)
        self._shelf = shelf
        recorded, self.ids = self.ids, shelf.scan()
        for id in self.ids - recorded:
            if not shelf.is_disabled(id):
                self._copies[id] = shelf.copies(id)
                self._changed.add(id)

    def is_trusted(self, source: ModSource) -> bool:
        return self._shelf.is_trusted(source)

    def _copies_for(self, id: str, numbers: list[int], operation: Done) -> list[Found] | None:
        if numbers and self._copies.get(id) and id not in operation.started:
            return None  # An edit that did not run.
        copies = [self._recording.copies[number] for number in numbers]
        if not any(copy.problem is None for copy in copies):
            return []
        recorded = next(copy.settings for copy in copies if copy.problem is None)
        return [_with_settings(copy, recorded) for copy in self._shelf.copies(id)]


def _with_settings(found: Found, recorded: dict[str, object]) -> Found:
    if not isinstance(found, ModSource):
        return found
    settings = dict(found.settings)
    for name in settings.keys() & recorded.keys():
        with contextlib.suppress(ValueError):
            settings[name] = found.manifest.settings[name].check(recorded[name])
    return dataclasses.replace(found, settings=settings)
