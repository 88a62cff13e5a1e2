"""The errors for a user's mistakes, as opposed to bugs in the host."""


class ModError(Exception):
    """A mistake by a mod, a game or a player. Its message states the cause and the cure."""

    def __init__(
        self, message: str, *, where: str | None = None, mod: str | None = None, trace: str = ""
    ) -> None:
        super().__init__(message)
        self.message = message
        """The cause and the cure, without the mod or the place."""
        self.where = where
        """The file or `file:line`, if known."""
        self.mod = mod
        """The mod's id, if known."""
        self.trace = trace
        """The traceback through the mod's own code."""

    def __str__(self) -> str:
        return ": ".join(part for part in (self.mod, self.where, self.message) if part)


class HookError(ModError):
    """Raised when `add_hook` refuses a hook."""


class LimitError(ModError):
    """Raised when a limit is exceeded. The message states the limit."""


class StoppedError(LimitError):
    """Unwinds a Python mod's code once that mod has been stopped for taking too long."""


class MissingMemberError(ModError, AttributeError):
    """A mod is offered no such member. As an `AttributeError`, it lets `hasattr` work."""
