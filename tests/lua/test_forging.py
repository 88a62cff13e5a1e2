from dataclasses import dataclass
from pathlib import Path

import pytest
from pydantic import BaseModel

from modhost import Hookable, expose
from tests.support import Arcade, PaddleHooks


@dataclass
class Ghost(Hookable[PaddleHooks]):
    x: int = 0


@dataclass
class Skin:
    files: list[Path]


class Theme(BaseModel):
    skin: Skin


@dataclass
class Purse:
    _gold: int


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        (Ghost, "{ x = 1 }"),
        (Skin, "{ files = { '/etc/passwd' } }"),
        (Theme, "{ skin = { files = { '/etc/passwd' } } }"),
        (Purse, "{ _gold = 1 }"),
    ],
)
def test_a_table_cannot_stand_for_a_game_object_a_path_or_a_private_field(mods, start, kind, table):
    class Game(Arcade):
        @expose
        def take(self, thing: kind) -> None:
            self.note(thing)

    mods.write("a.lua", f"mod.game:take({table})")
    host = start(Game())
    assert host.game.notes == []
    assert "'thing' must be" in host.faults[0].message
