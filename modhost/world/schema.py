"""Base classes and number types for the models of saved state."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from modhost.world.checks import LARGEST_NUMBER

Number: TypeAlias = Annotated[int, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
Count: TypeAlias = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]
Positive: TypeAlias = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]


class StateModel(BaseModel):
    """A model of saved state. Its validator is built on first use, to keep the import fast."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class FrozenStateModel(StateModel):
    """An immutable model of saved state."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
