from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import pytest

from modhost import Registry, Resource
from tests.support import Arcade


@dataclass(frozen=True)
class Stats:
    speed: int = 1


@dataclass
class Monster:
    hp: int
    power: int = 1
    tags: list[str] = field(default_factory=list)
    stats: Stats = Stats()
    picture: Resource | None = None
    on_hit: Callable[[int], int] | None = None
    on_death: Callable[[], Awaitable[None]] | None = None

    def __post_init__(self):
        if self.hp < 1:
            raise ValueError("hp must be positive")


class Dungeon(Arcade):
    def __init__(self):
        super().__init__()
        self.monsters = Registry("monster", Monster)
        self.monsters.define("orc", hp=10, power=3)

    def attach(self, context):
        context.add_registry(self.monsters)


@pytest.fixture
def game():
    return Dungeon()
