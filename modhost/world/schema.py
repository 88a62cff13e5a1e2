"""What the models of the world's saved state are built from."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from modhost.world.limits import LARGEST_NUMBER

Number: TypeAlias = Annotated[int, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
Count: TypeAlias = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]
Positive: TypeAlias = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]


class State(BaseModel):
    """Its validator is built on first use, which keeps the import quick."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class FrozenState(State):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
