"""The errors that stand for somebody's mistake, as opposed to a bug in the host."""


class ModError(Exception):
    """A mistake, told with its cause and cure and, where known, its mod, file and line."""

    def __init__(
        self, message: str, *, where: str | None = None, mod: str | None = None, trace: str = ""
    ) -> None:
        super().__init__(message)
        self.message = message
        self.where = where
        self.mod = mod
        self.trace = trace

    def __str__(self) -> str:
        return ": ".join(part for part in (self.mod, self.where, self.message) if part)


class HookError(ModError):
    """`add_hook` refused a hook."""


class LimitError(ModError):
    """Something passed a stated limit. The message names the setting."""
