"""How a value that crosses is to be read. scripts/calls.lua has the same numbers."""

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
