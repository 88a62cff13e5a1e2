"""Telling quickly whether a Python mod's values have changed, which nothing announces."""

import contextlib
import functools
import io
import marshal
import pickle
from collections import deque
from collections.abc import Hashable
from types import FunctionType, MethodType
from typing import Any

from modhost.core.state.dumper import CONTAINERS, fields
from modhost.core.state.referents import is_from_mod
from modhost.core.values.data import Record
from modhost.python.top_level import cell_contents


class _Walker(pickle.Pickler):
    """pickle's fast walk over built-in data. Its output is only compared, and is never loaded."""

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        members: Any = None
        if isinstance(value, FunctionType):
            cells = list(map(cell_contents, value.__closure__ or ()))
            members = value.__code__.co_firstlineno, cells, value.__defaults__, value.__kwdefaults__
        elif isinstance(value, MethodType):
            members = value.__func__, value.__self__
        elif isinstance(value, functools.partial):
            members = value.func, value.args, value.keywords
        elif type(value) is deque:  # Its fields would hold another deque, without end.
            members = list(value)
        elif isinstance(value, (*CONTAINERS, Record)) or is_from_mod(type(value)):
            members = fields(value)
        elif isinstance(value, str | int | float) or (
            type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()
        ):
            members = repr(value)
        return tuple, ((id(value), id(type(value))),), members


def revision_of(value: Any) -> Hashable:
    """Return a value that differs from an earlier one if anything inside `value` has changed."""
    with contextlib.suppress(ValueError):  # It takes only built-in data, and is twice as fast.
        return marshal.dumps(value)
    try:
        _Walker(out := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    except (RecursionError, pickle.PicklingError):
        return object()
    return out.getvalue()
