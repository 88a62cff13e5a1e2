"""Live views of the containers among a hook's arguments."""

import contextlib
import operator
from collections.abc import Callable
from typing import Any

from modhost.bridge.field_views import as_read
from modhost.bridge.slots import Slot
from modhost.core.errors import ModError
from modhost.core.exposure.expose import HELD_TYPE, Field
from modhost.core.values.containers import view_kind
from modhost.core.values.validation import accepts_anything


class _Call:
    """Has an argument as its one field, since a view is always of an object's field."""

    __noun__ = "call"

    def __init__(self, value: object) -> None:
        self.value = value


def argument_viewer(name: str, annotation: Callable[[], Any]) -> Callable[[Any], Any]:
    """Return a function that gives a view of a container, and any other value as it is."""

    def declared() -> Any:
        with contextlib.suppress(ModError):  # Reading it needs no annotation.
            if not accepts_anything(found := annotation()):
                return found
        return HELD_TYPE

    slot = Slot(name, Field(declared, writable=True), operator.attrgetter("value"))
    return lambda value: as_read(slot, _Call(value), value) if view_kind(value) else value
