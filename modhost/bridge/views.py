"""The values that stand for a container in a guest."""

from typing import Any, ClassVar, NamedTuple

from modhost.core.exposure.expose import expose


class ReadOnly(NamedTuple):
    """A copy of a container that the guest cannot write to, at any depth."""

    value: Any
    names: tuple[str, ...] = ()
    """Those of a named tuple."""
    is_computed: bool = False
    """Whether a property made it for this one read, so that sorting it loses nothing."""


class View:
    """A container that the guest reads and changes in place. Its indexes start at 1."""

    __noun__ = "table"

    kind: ClassVar[str] = "list"
    """How a guest treats it: as a "list", a "table" with any keys, or another mod's "shared"."""

    @property
    def identity(self) -> int:
        """The same for all views of one container."""
        raise NotImplementedError

    @expose
    def get(self, key: Any) -> Any:
        raise NotImplementedError

    @expose
    def set(self, key: Any, value: Any) -> bool | None:
        """Assign an item. Return True if `settle` is to be called when the mod's call ends."""
        raise NotImplementedError

    @expose
    def length(self) -> int:
        raise NotImplementedError

    @expose
    def keys(self, after: Any = None) -> list[Any]:
        """Return the keys in order: all, or those that follow a key, even a removed one."""
        raise NotImplementedError

    @expose
    def as_value(self) -> Any:
        """Return what the view stands for where it is passed on or stored."""
        raise NotImplementedError
