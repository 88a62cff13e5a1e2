"""Leaving an object's hooks out of its copies and pickles, since they belong to one instance."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Final

_COPIERS: Final = ("__getstate__", "__copy__", "__deepcopy__")
_MARK: Final = "__modhost_hides_hooks__"


def leave_hooks_out_of_copies(cls: type) -> None:
    for name in _COPIERS:
        method = getattr(cls, name, None)
        if inspect.isfunction(method) and not hasattr(method, _MARK):
            setattr(cls, name, with_hooks_hidden(method))


def with_hooks_hidden(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def copier(self: Any, *args: Any, **keywords: Any) -> Any:
        fields = dict(vars(self))
        if (relay := fields.pop("hooks", None)) is None:
            return method(self, *args, **keywords)
        # Two new dicts, as the result may hold the same one that the method saw.
        object.__setattr__(self, "__dict__", fields)
        try:
            return method(self, *args, **keywords)
        finally:
            object.__setattr__(self, "__dict__", {**vars(self), "hooks": relay})

    setattr(copier, _MARK, True)
    return copier
