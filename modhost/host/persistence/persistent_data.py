"""One mod's `mod.persistent`, as the host holds it for a whole run."""

from collections.abc import Callable
from typing import Final, TypeAlias

from modhost.bridge.runtime import Runtime
from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.state.plain import Entries, PlainTable, dump_entries
from modhost.core.text import shorten

Changes: TypeAlias = dict[bytes, bytes | None]
"""New entries, with None for a key that was deleted."""


class PersistentData:
    """A mod's persistent entries, and the runtime that has them as a table while the mod runs."""

    def __init__(self) -> None:
        self.entries: Entries = {}
        self.is_read = False
        """Whether the mod has started in this run."""
        self._runtime: Runtime | None = None
        self._seen: Entries = {}
        """The entries as the runtime last gave them. It may spell a value unlike `entries`."""
        self._reported: Final[set[str]] = set()

    def attach(
        self,
        runtime: Runtime,
        limits: Limits,
        on_change: Callable[[Changes], None],
        report: Callable[[str], None],
    ) -> None:
        """Give the entries to a mod that is starting. `report` gets each problem once."""
        self._limits, self._on_change, self._report, self._seen = limits, on_change, report, {}
        if self.entries:
            runtime.load_persistent(dump_entries(self.entries))
            roots = runtime.dump_persistent()
            self._seen = PlainTable(roots).entries() if roots else {}
        self._runtime = runtime

    def detach(self) -> None:
        self._runtime, self._seen = None, {}

    def collect(self) -> None:
        """Take over the keys that the mod has changed since the last call."""
        try:
            if self._runtime is None or (roots := self._runtime.dump_persistent()) is None:
                return
            table = PlainTable(roots)
            self._limits.check("value_bytes", table.size, "mod.persistent is too large to keep")
        except ModError as error:
            self._report_once(f"{error.message} Its last stored data is kept.")
            return
        before, now = self._seen, table.entries()
        for key, what in table.refused.items():
            self._report_once(
                f"mod.persistent[{shorten(key.decode(), 200)}] holds {what}, so that key keeps "
                "its last stored value. Store only numbers, strings, booleans and tables of those."
            )
            if key in before:
                now[key] = before[key]
        self._seen = now
        changes = {key: now.get(key) for key in before | now if before.get(key) != now.get(key)}
        if changes:
            self.entries = with_changes(self.entries, changes)
            self._on_change(changes)

    def _report_once(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self._report(problem)


def with_changes(entries: Entries, changes: Changes) -> Entries:
    return {key: value for key, value in (entries | changes).items() if value is not None}
