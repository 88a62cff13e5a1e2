"""A guest's calls of exposed members, by the numbers of a member and of an object."""

from collections.abc import Sequence
from typing import Any, Final

from modhost.bridge.changes import ModFunction
from modhost.bridge.handles import Handles
from modhost.bridge.members import Member, MemberTable, call_function, member_table
from modhost.core.errors import ModError
from modhost.core.exposure.expose import member_users
from modhost.core.exposure.functions import is_function
from modhost.hooks.hookable import Hookable

FUNCTION_CLASS: Final = -1
"""The class number of a Python function, which member 1 calls."""
MOD_FUNCTION_CLASS: Final = -2
"""That of another mod's function, whose arguments and results cross as an export's."""


class MemberCalls:
    """Numbers the members of the classes that one guest has met, and calls them for it."""

    def __init__(self, handles: Handles) -> None:
        self.members: Final = [Member("", call_function, object)] * 2
        """By number. 0 is never used."""
        self._handles: Final = handles
        self._numbered: set[type] = set()
        member_users.add(self)

    def class_of(self, handle: int) -> int:
        """Hold the object that the guest is making a proxy for, and return its class's number."""
        target, classes = self._handles.hold(handle), self._handles.classes
        # A hooked object is not held, so it is gone if the game dropped it as it returned it.
        cls = Hookable if target is None else type(target)
        if cls not in classes and is_function(target):
            return MOD_FUNCTION_CLASS if isinstance(target, ModFunction) else FUNCTION_CLASS
        return classes.setdefault(cls, len(classes))

    def number_members(
        self, class_number: int, *, is_known: bool
    ) -> tuple[int, MemberTable] | None:
        """Return a class's table and the number of its first member, unless the guest has them."""
        cls = list(self._handles.classes)[class_number]
        if is_known and cls in self._numbered:
            return None
        table, first = member_table(cls), len(self.members)
        self.members.extend(table.members)
        self._numbered.add(cls)
        return first, table

    def forget_members(self, cls: type) -> None:
        """Let go of a class's members, whose numbers the guest may go on using."""
        self._numbered = {each for each in list(self._numbered) if cls not in each.__mro__}
        for number, member in enumerate(self.members):
            if cls in member.cls.__mro__:
                self.members[number] = member.forwarding()

    def call(self, number: int, handle: int, args: Sequence[Any]) -> Any:
        """Check the object and the arguments, and return the member's result."""
        name, action, cls, allow_disposed, _ = self.members[number]
        target = self._handles.find(handle) if allow_disposed else self._handles.usable(handle)
        if isinstance(target, cls):
            result = action(target, args)
            if args and name != "index" and hasattr(cls, "__weight__"):
                self._handles.weigh(handle)
            return result
        table = member_table(cls)
        if target is None and issubclass(cls, Hookable):  # Dropped by the game.
            return {"disposed": True, "alive": False}.get(name, table.noun)
        raise ModError(f"'{name}' is a method of {table.subject}. Call it with a colon.")
