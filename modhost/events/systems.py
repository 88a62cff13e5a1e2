"""Functions that run every tick, with their readers and writers filled in from annotations."""

import functools
import typing
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel

from modhost.core.dispatch.callbacks import Callback, CallbackList
from modhost.core.errors import ModError
from modhost.core.foreign import ForeignFunction
from modhost.core.functions import defined_at
from modhost.core.introspection import hints_of, signature_of
from modhost.core.owner import Registration
from modhost.events.queues import EventReader, EventWriter, Queues
from modhost.events.types import NameOrType


def add_system(systems: CallbackList, queues: Queues, fn: Callable[..., object]) -> Registration:
    is_python = callable(fn) and not isinstance(fn, ForeignFunction)
    arguments = queue_arguments(fn, queues) if is_python else {}
    system = Callback(
        fn, "a system", returns=False, adapt=lambda target: functools.partial(target, **arguments)
    )
    system.hold()
    systems.insert(system)
    return system


def queue_arguments(fn: Callable[..., object], queues: Queues, skip: int = 0) -> dict[str, Any]:
    """A reader or a writer for each parameter, after the first `skip`, that is annotated as one."""
    hints, arguments = hints_of(fn), {}
    for name, parameter in list(signature_of(fn).parameters.items())[skip:]:
        end, kind = typing.get_origin(hints.get(name)), _event_kind(hints.get(name))
        if end in (EventReader, EventWriter) and kind is not None:
            queue = queues.open(kind)
            arguments[name] = queue.reader if end is EventReader else queue.writer
        elif parameter.default is parameter.empty:
            raise ModError(
                f"nothing can be filled in for the parameter '{name}'. Annotate it as "
                "EventReader[Type] or EventWriter[Type], with a type at the top of its module.",
                where=defined_at(fn) or None,
            )
    return arguments


def _event_kind(annotation: Any) -> NameOrType | None:
    kind = next(iter(typing.get_args(annotation)), None)
    if typing.get_origin(kind) is Literal:
        return str(typing.get_args(kind)[0])
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None
