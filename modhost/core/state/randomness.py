"""The seeded generator of the game and of each mod."""

import hashlib
import random
import struct
from typing import Any, Final, TypeAlias

RandomState: TypeAlias = tuple[int, int, int, int]

_WORD: Final = (1 << 64) - 1


def seeded_state(seed: object, name: str) -> RandomState:
    digest = hashlib.sha256(f"{seed}\0{name}".encode(errors="replace")).digest()
    return struct.unpack("<4Q", digest)


def state_to_hex(state: RandomState) -> str:
    return struct.pack(">4Q", *state).hex()


def state_from_hex(text: str) -> RandomState:
    return struct.unpack(">4Q", bytes.fromhex(text))


class Xoshiro256(random.Random):
    """`random.Random` on xoshiro256**, as Lua's is, so any mod's state is the same four words."""

    def __init__(self, state: RandomState = (0, 0, 0, 1)) -> None:
        super().__init__()
        self._state = state

    def seed(self, a: Any = None, version: int = 2) -> None:
        self._state = seeded_state(a, "")

    def getstate(self) -> RandomState:
        return self._state

    def setstate(self, state: tuple[Any, ...]) -> None:
        a, b, c, d = state
        self._state = a, b, c, d

    def random(self) -> float:
        return (self._next() >> 11) * 2.0**-53

    def getrandbits(self, k: int, /) -> int:
        words = -(-k // 64)
        data = b"".join(self._next().to_bytes(8) for _ in range(words))
        return int.from_bytes(data) >> (words * 64 - k)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # The base class would keep a spare value outside the state.
        return self.normalvariate(mu, sigma)

    def _next(self) -> int:
        a, b, c, d = self._state
        mixed = b * 5 & _WORD
        c ^= a
        d ^= b
        self._state = a ^ d, b ^ c, c ^ (b << 17 & _WORD), (d << 45 | d >> 19) & _WORD
        return (mixed << 7 | mixed >> 57) * 9 & _WORD
