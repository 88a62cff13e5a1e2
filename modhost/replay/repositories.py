"""The mods of a replay: the recorded ones, or the current ones. Neither writes any file."""

import contextlib
import dataclasses
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from modhost.core.errors import ModError
from modhost.core.faults.fault import Fault
from modhost.host.recording.entries import Copy, OperationDone
from modhost.loader.discovery.candidates import Candidate, ModSource
from modhost.loader.manifests.versions import Version
from modhost.loader.repositories.base import ModRepository
from modhost.loader.repositories.folder import FolderRepository
from modhost.loader.repositories.transaction import Change
from modhost.replay.recording import Recording


class RecordedRepository(ModRepository):
    """The mod folder as it was recorded, at the operation last passed to `expect`.

    With `only`, it has no other mods. Each of `replacements` stands in for the mod of its id.
    Recorded Python has full rights only if the user has given `trust`.
    """

    def __init__(
        self,
        recording: Recording,
        game_version: Version,
        only: Collection[str] | None = None,
        replacements: Iterable[ModSource] = (),
        *,
        trust: bool = False,
    ) -> None:
        self.game_version = game_version
        self._recording, self._only, self._trust = recording, only, trust
        self._replacements = {each.id: each for each in replacements}
        self._candidates: dict[int, Candidate] = {}
        self._copies: dict[str, list[Candidate]] = {}
        self._numbers: dict[str, list[int]] = {}
        """The recorded copies of each mod, at this operation."""
        self._changed: set[str] = set()
        self._operation = recording.operations[0]
        self._disabled: set[str] = set()

    def expect(self, operation: OperationDone) -> None:
        self._operation = operation
        self.language = operation.language or self.language
        self.order = self.order if operation.order is None else operation.order
        self.keys = self.keys if operation.bindings is None else operation.bindings
        self._changed |= self._disabled ^ set(operation.disabled)
        self._disabled = set(operation.disabled)
        self._numbers |= operation.copies
        for id, numbers in operation.copies.items():
            if (copies := self._copies_for(id, numbers)) is not None:
                self._copies[id] = copies
                self._changed.add(id)

    def missing(self) -> list[str]:
        """Return the mods that ran in the recording, and that it does not have."""
        return []

    def notes(self) -> list[str]:
        """Return what a reader of the replay's result should know about its mods."""
        return [
            f"the recorded run had a fault too: {Fault(first.mod, first.where, first.message)}"
            for first in self._recording.faults[:1]
            if not self._replacements
        ]

    def scan(self, id: str | None = None, *, debounce: bool = False) -> set[str]:
        changed, self._changed = self._changed, set()
        return changed

    def copies(self, id: str) -> list[Candidate]:
        return self._copies.get(id, [])

    def is_disabled(self, id: str) -> bool:
        return id in self._disabled

    def is_trusted(self, source: ModSource) -> bool:
        """Return whether the user trusts a recorded copy, and the player did by then."""
        if source.id in self._replacements:  # `Replay` has taken the hash off a trusted one.
            return False
        copy = self._recording.copies[int(source.trust_hash or "")]
        return self._trust and (not copy.needs_trust or copy.number in self._operation.trusted)

    def was_waiting(self, source: ModSource) -> bool:
        operation, is_confined = self._operation, self._recording.heading.python == "sandboxed"

        def could_run(copy: Copy) -> bool:
            needs_sandbox = is_confined or copy.manifest.get("rights") == "sandbox"
            is_trusted = not copy.needs_trust or copy.number in operation.trusted
            return copy.number in operation.sandboxed or (is_trusted and not needs_sandbox)

        own = next((n for n, each in self._candidates.items() if each is source), None)
        # A last working copy is no longer listed, and goes on as it was.
        numbers = [each for each in self._numbers.get(source.id, []) if own in (None, each)]
        return bool(numbers) and not any(could_run(self._recording.copies[n]) for n in numbers)

    def set_disabled(self, id: str, *, disabled: bool) -> None:
        pass

    def change_setting(self, id: str, key: str, value: object) -> Callable[[], object]:
        return lambda: None

    def trust(self, source: ModSource) -> None:
        pass

    def apply(self, change: Change) -> None:
        pass

    def install(self, path: Path) -> str:
        if not self._operation.id:
            raise ModError("nothing was installed.")
        return self._operation.id

    def _copies_for(self, id: str, numbers: list[int]) -> list[Candidate] | None:
        if self._only is not None and id not in self._only:
            return []
        if numbers and id in self._replacements:
            if self._copies.get(id) and id not in self._operation.started:
                return None
            settings = self._recording.copies[numbers[0]].settings
            return [_with_settings(self._replacements[id], settings)]
        for number in numbers:
            if number not in self._candidates:
                self._candidates[number] = self._recording.candidate(number)
        return [self._candidates[number] for number in numbers]


class CurrentRepository(RecordedRepository):
    """The current mods with the recorded settings, loaded and unloaded when the recorded ones were.

    A mod that the recording never had is present from the start.
    """

    def __init__(self, recording: Recording, repository: FolderRepository) -> None:
        super().__init__(recording, repository.game_version)
        self._repository = repository
        best = (each[0] for done in recording.operations for each in done.copies.values() if each)
        self._versions = {
            copy.id: copy.manifest.get("version")
            for copy in map(recording.copies.__getitem__, best)
            if copy.problem is None
        }
        self._needed_trust = {copy.id for copy in recording.copies.values() if copy.needs_trust}
        self._present = repository.scan()
        switched = {id for each in recording.operations for id in each.disabled}
        # The recorded run may have disabled a mod, but a recording never starts disabled Python.
        self._skipped = {
            id
            for id in self._present
            if repository.is_disabled(id)
            and (id not in switched or _has_full_rights(repository.copies(id)))
        }
        for id in self._present - self._skipped - {copy.id for copy in recording.copies.values()}:
            self._copies[id] = repository.copies(id)
            self._changed.add(id)

    def missing(self) -> list[str]:
        return sorted(self._recording.started - self._present)

    def notes(self) -> list[str]:
        ran = self._recording.started
        notes = [f"{id} was in the recording, and is disabled now." for id in ran & self._skipped]
        for id in self._present - self._skipped:
            best = next(iter(self._repository.copies(id)), None)
            if id in ran and isinstance(best, ModSource):
                if mismatch := best.manifest.game.mismatch(self.game_version):
                    notes.append(f"{id} was in the recording, and {mismatch}")
                elif self._lacks_trust(best) and not best.language.confines(best.manifest.rights):
                    problem = f"{id} was in the recording, and its Python is not trusted."
                    notes.append(f"{problem} If you trust its author, run: modhost trust {id}")
            if id not in self._versions:
                notes.append(f"{id} was not in the recording.")
            elif isinstance(best, ModSource) and best.version != self._versions[id]:
                notes.append(f"{id} was version {self._versions[id]}, and is {best.version} now.")
        return sorted(notes)

    def is_trusted(self, source: ModSource) -> bool:
        """Check trust. A mod that was trusted partway through the recording waits until then."""
        copies, trusted = self._recording.copies, self._operation.trusted
        waiting = self._needed_trust - {copies[n].id for n in trusted if n in copies}
        return source.id not in waiting and self._repository.is_trusted(source)

    def _lacks_trust(self, source: ModSource) -> bool:
        with contextlib.suppress(ModError):  # A damaged list of trusted files trusts nothing.
            return source.trust_hash is not None and not self._repository.is_trusted(source)
        return True

    def _copies_for(self, id: str, numbers: list[int]) -> list[Candidate] | None:
        if numbers and self._copies.get(id) and id not in self._operation.started:
            return None  # An edit that did not run.
        copies = [self._recording.copies[number] for number in numbers]
        if id in self._skipped or not any(copy.problem is None for copy in copies):
            return []
        recorded = next(copy.settings for copy in copies if copy.problem is None)
        return [_with_settings(copy, recorded) for copy in self._repository.copies(id)]


def _has_full_rights(copies: list[Candidate]) -> bool:
    return any(isinstance(copy, ModSource) and copy.language.has_full_rights for copy in copies)


def _with_settings(candidate: Candidate, recorded: dict[str, object]) -> Candidate:
    if not isinstance(candidate, ModSource):
        return candidate
    settings = {
        name: each.default for name, each in candidate.manifest.settings.items()
    } | candidate.settings
    for name in settings.keys() & recorded.keys():
        with contextlib.suppress(ValueError):
            settings[name] = candidate.manifest.settings[name].check(recorded[name])
    return dataclasses.replace(candidate, settings=settings)
