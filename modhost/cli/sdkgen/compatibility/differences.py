"""One way in which an API differs from an earlier one."""

from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["added", "deprecated", "changed", "breaks"]


class Difference(NamedTuple):
    """A line of the comparison. Only the kind "breaks" stops a mod from working."""

    kind: Kind
    subject: str
    detail: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, self))
