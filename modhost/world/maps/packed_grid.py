"""The saved form of a grid of numbers."""

import base64
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from modhost.world.schema import FrozenStateModel


class PackedGrid(FrozenStateModel):
    """A grid of numbers as run-length encoded text.

    zlib's output differs between its builds, and a recording must hash the same on every machine.
    """

    width: Annotated[int, Field(ge=1)]
    height: Annotated[int, Field(ge=1)]
    values: str
    """Row by row: the bytes that one number takes, a colon, and the numbers in base64."""
    runs: str = ""
    """How many cells each value fills, written the same way. Empty if each fills one."""

    @classmethod
    def of(cls, cells: NDArray[Any]) -> Self:
        (height, width), flat = cells.shape, cells.ravel()
        starts = np.flatnonzero(np.concatenate(([True], flat[1:] != flat[:-1])))
        if len(starts) > flat.size // 3:
            return cls(width=width, height=height, values=_text(flat))
        runs = np.diff(starts, append=flat.size)
        return cls(width=width, height=height, values=_text(flat[starts]), runs=_text(runs))

    @model_validator(mode="after")
    def _is_filled(self) -> Self:
        count = len(_numbers(self.values))
        runs = _numbers(self.runs) if self.runs else np.broadcast_to(1, count)
        if len(runs) != count or int(runs.sum(dtype=np.int64)) != self.width * self.height:
            raise ValueError("its cells do not fill it")
        return self

    def highest(self) -> int:
        return int(_numbers(self.values).max())

    def to_array(self) -> NDArray[np.uint32]:
        values = _numbers(self.values).astype(np.uint32)
        flat = np.repeat(values, _numbers(self.runs)) if self.runs else values
        return flat.reshape(self.height, self.width)


def _text(numbers: NDArray[Any]) -> str:
    size = np.min_scalar_type(numbers.max()).itemsize
    return f"{size}:{base64.b64encode(numbers.astype(f'<u{size}').tobytes()).decode()}"


def _numbers(text: str) -> NDArray[Any]:
    size, _, digits = text.partition(":")
    if size not in ("1", "2", "4"):
        raise ValueError("its numbers have no size")
    return np.frombuffer(base64.b64decode(digits, validate=True), f"<u{size}")
