"""A mod's calls as a save has them. docs/reference/save-format.md describes each field."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Final, Literal

from pydantic import BaseModel, Field, TypeAdapter

from modhost.core.state.definitions import Outlines
from modhost.core.state.dump import EMPTY, TAG, Dump, Node
from modhost.core.state.loader import load_value
from modhost.core.state.referents import GameObjects, Referents
from modhost.host.persistence.captures import Captures

OWN: Final = "mod"
"""The target of a timer that is tied to nothing."""
TASK: Final = "a waiting task"
KEYLESS: Final = "the game's key_of has no key for {}. Use its name or id instead."
WAIT_CURE: Final = (
    "a wait cannot be saved. Put what follows it in a mod.after, "
    "or start it inside mod.transient if losing it is fine."
)


class SavedCall(BaseModel, extra="forbid", strict=True, defer_build=True):
    """One call: with a `method`, one that can be made again, and with a `title`, any other."""

    method: str = ""
    title: str = ""
    id: Annotated[int, Field(ge=0, lt=1 << 53)] = 0
    where: str = ""
    scope: Literal["", "start-up"] | int = ""
    mod: str = ""
    late: bool = False
    over: bool = False
    due: Annotated[float, Field(allow_inf_nan=False)] | None = None
    turn: int = 0
    file: str = ""
    index: int = 0
    details: str = ""
    reads: dict[str, str] = {}
    keyless: bool = False
    target: Any = OWN
    args: list[Any] = []
    keywords: dict[str, Any] = {}

    @property
    def is_early(self) -> bool:
        """Whether a start-up or a keep made it at once, and so is expected to make it again."""
        return self.scope != "" and not self.late

    def to_data(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if v is not _DEFAULTS[k] and v != _DEFAULTS[k]}


_DEFAULTS: Final = {name: each.default for name, each in SavedCall.model_fields.items()}
_RECORDS: Final = TypeAdapter(list[SavedCall], config={"defer_build": True})


@dataclass(frozen=True)
class SavedCalls:
    """One mod's calls at one moment. The records stay the same while only time passes."""

    records: Dump = EMPTY
    time: float = 0
    edition: str = ""
    """A hash of the mod's code and settings."""
    outlines: Outlines = field(default_factory=dict)

    def read(self, game_objects: GameObjects) -> list[SavedCall]:
        """Raise `ValueError` if the records are not valid."""
        if self.records == EMPTY:
            return []
        return _RECORDS.validate_python(load_value(self.records, Referents(game_objects)) or [])

    def certain_losses(self, values: Dump) -> Iterator[str]:
        """Yield a line for each call that no start-up can make up for, once it is in a file."""
        numbers = {n for n, each in enumerate(values.references) if each.target is not None}

        def keyless(node: Node) -> str:
            is_keyless = node[TAG] == "object" and node["number"] in numbers
            return KEYLESS.format("an object that it has captured") if is_keyless else ""

        records = [each for each in self.read(GameObjects()) if not (each.is_early or each.over)]
        problems = Captures(values.roots()).problems(keyless) if records else {}
        for record in records:
            problem = WAIT_CURE if record.title == TASK else problems.get(record.id)
            if problem := problem or KEYLESS.format("its object") * record.keyless:
                what = f"{record.method or record.title} is left out: {problem}"
                yield f"{record.where}: {what}" if record.where else what


NO_CALLS: Final = SavedCalls()
