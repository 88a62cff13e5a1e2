"""Noticing that a saved timer uses a top-level variable which a restart has reset."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

from modhost.core.program import Functions, Program
from modhost.core.scheduling.timers import Timer
from modhost.core.text import printable
from modhost.host.persistence.places import Places
from modhost.host.persistence.timer_records import TimerRecord


def note_reads(records: list[TimerRecord], functions: Functions, program: Program) -> None:
    """Add to the record of each timer from play what it shares with the top level."""
    for record in records:
        if record.id in functions and not (record.from_start or record.made_for):
            record.reads = _reads(program, functions[record.id].function)


def changed_reads(
    resumed: list[tuple[Timer, TimerRecord]], program: Program, places: Places
) -> Iterator[str]:
    """Yield a line for each timer that finds a variable other than it was, with no edit between."""
    for timer, record in resumed:
        if record.reads and record.edition == places.edition and timer.active and timer.callback:
            now = _reads(program, timer.callback.function)
            if names := sorted(k for k in now if record.reads.get(k, now[k]) != now[k]):
                yield (
                    f"{places.prefix(record.where)}mod.{record.kind} goes on, but the restart has "
                    f"reset what it uses: {printable(', '.join(names))}. Keep that in mod.storage, "
                    "or in a local of the function that sets the timer."
                )


def _reads(program: Program, function: Callable[..., Any]) -> dict[str, str]:
    outlines = program.top_level_reads(function).items()
    return {name: f"{zlib.crc32(outline.encode()):08x}" for name, outline in outlines}
