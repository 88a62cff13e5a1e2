"""How what crosses is to be read. scripts/calls.lua has the same numbers."""

from typing import Final


class Status:
    """Plain integers: lupa would hand Lua an enum's member as a Python object."""

    PACKED: Final = 1
    HANDLE: Final = 2
    FAILED: Final = 3
    WAITING: Final = 4
    STOPPED: Final = 5
    FAILED_THERE: Final = 6
    """Failed, with a message that already names its line."""


class How:
    """The bits that describe a call into Lua."""

    WAITS: Final = 1
    RETURNS: Final = 2
    PACKED: Final = 4
    """All its arguments are in one string."""
    FIRST_HANDLE: Final = 8
    """Its first argument is a game object's number. Each higher bit says so of the next."""
