"""The tasks and registrations from play that no save holds. A restart names those that it loses."""

from collections.abc import Iterable, Iterator

from modhost.core.owner import Origin, Owner
from modhost.core.scheduling.task import Task
from modhost.host.persistence.places import Places
from modhost.host.persistence.timer_records import TimerRecord
from modhost.scripts.handlers import ActionHandler


def unsaved_records(
    owner: Owner, tasks: Iterable[Task[object]], places: Places
) -> list[TimerRecord]:
    """Describe a mod's waiting tasks, and what it has registered that start-up did not."""
    waiting = {
        places.relative(each.where): None
        for each in (task.callback for task in tasks)
        if each and each.where and not isinstance(each, ActionHandler)
        if getattr(each, "is_missed", True)
    }
    origins = {each.origin(): None for each in owner.registrations if not each.comes_back}
    added = (_record(each, places) for each in origins if each)
    return [
        *(TimerRecord(kind="task", where=where) for where in waiting),
        *(record for record in added if record.where),
    ]


def not_added_again(
    records: list[TimerRecord], owner: Owner, places: Places
) -> Iterator[TimerRecord]:
    """Yield the records, without those of registrations that start-up has made again."""
    is_wanted = any(each.kind == "callback" for each in records)
    origins = filter(None, (each.origin() for each in owner.registrations)) if is_wanted else ()
    added = {(each.what, places.relative(each.defined_at)) for each in origins}
    names = {what for what, _ in added}
    for record in records:
        if record.kind != "callback":
            yield record
        elif record.edition == places.edition:
            if (record.code, record.captures) not in added:
                yield record
        elif record.code not in names:  # An edit may have moved its lines.
            yield record


def _record(origin: Origin, places: Places) -> TimerRecord:
    return TimerRecord(
        kind="callback",
        where=places.relative(origin.where),
        code=origin.what,
        captures=places.relative(origin.defined_at),
        edition=places.edition,
    )
