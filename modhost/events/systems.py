"""Systems: functions that run every tick, with the readers and writers that they annotate."""

import functools
import typing
from collections.abc import Callable
from typing import Any, Literal

from modhost.core.dispatch.callbacks import CallbackList
from modhost.core.errors import ModError
from modhost.core.exposure.functions import defined_at, is_positional
from modhost.core.exposure.introspection import hints_of, signature_of
from modhost.core.ownership.owner import Registration
from modhost.events.event import is_model
from modhost.events.event_types import NameOrType
from modhost.events.queues import EventReader, EventWriter, QueueRegistry


def add_system(
    systems: CallbackList, queues: QueueRegistry, fn: Callable[..., object]
) -> Registration:
    is_python = callable(fn) and not is_positional(fn)
    arguments = queue_arguments(fn, queues) if is_python else {}
    return systems.add(fn, adapt=lambda target: functools.partial(target, **arguments))


def queue_arguments(
    fn: Callable[..., object], queues: QueueRegistry, skip: int = 0
) -> dict[str, Any]:
    """Return a reader or writer for each parameter annotated as one, except the first `skip`."""
    hints, arguments = hints_of(fn), {}
    for name, parameter in list(signature_of(fn).parameters.items())[skip:]:
        end, kind = typing.get_origin(hints.get(name)), _event_kind(hints.get(name))
        if end in (EventReader, EventWriter) and kind is not None:
            queue = queues.open(kind)
            arguments[name] = queue.reader if end is EventReader else queue.writer
        elif parameter.default is parameter.empty:
            raise ModError(
                f"the host has no value for the parameter '{name}'. Annotate it as "
                "EventReader[Type] or EventWriter[Type], with a type at the top of its module.",
                where=defined_at(fn) or None,
            )
    return arguments


def _event_kind(annotation: Any) -> NameOrType | None:
    kind = next(iter(typing.get_args(annotation)), None)
    if typing.get_origin(kind) is Literal:
        return str(typing.get_args(kind)[0])
    return kind if is_model(kind) else None
