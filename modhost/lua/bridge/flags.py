"""The flags and status codes of calls between Python and Lua. calls.lua has the same numbers."""

from typing import Final


class Status:
    """The kind of a result. Not an enum, whose members lupa would pass as Python objects."""

    PACKED: Final = 1
    HANDLE: Final = 2
    FAILED: Final = 3
    WAITING: Final = 4
    STOPPED: Final = 5
    FAILED_WITH_LINE: Final = 6
    SEVERAL: Final = 7
    CHANGED: Final = 8
    """An export's count of results, the results, and a table's number, a key and a value for each
    of its changes."""


class CallFlags:
    """The bits that describe a call into Lua."""

    WAITS: Final = 1
    RETURNS: Final = 2
    PACKED: Final = 4
    """All its arguments are in one string."""
    EXPORTS: Final = 8
    """All its results count, and a table with methods among them stays in Lua."""
    SHOWN: Final = 16
    """A table is returned as the text that the console shows for it."""
    FIRST_HANDLE: Final = 32
    """Its first argument is a game object's number. Each higher bit means the same for the next."""
