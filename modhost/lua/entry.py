"""The way from Python into a Lua function, made short for numbers and known objects."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    from modhost.lua.references import LuaFunction

PACKED_ARGUMENTS: Final = -1
_NATIVE: Final = frozenset({int, float, bool, type(None)})


def make_entry(function: LuaFunction, *, waits: bool, returns: bool) -> Callable[..., Any]:
    runtime = function.runtime
    known = runtime.handles.by_identity
    mode = waits + 2 * returns

    def entry(*args: Any) -> Any:
        mask, bit, crossing = 0, 1, []
        for value in args:
            if type(value) not in _NATIVE:
                if (value := known.get(id(value))) is None or bit > 1 << 32:
                    return runtime.call(function, mode, PACKED_ARGUMENTS, args)
                mask |= bit
            crossing.append(value)
            bit += bit
        return runtime.call(function, mode, mask, crossing)

    return entry
