"""What a Lua table or string may stand for, wherever its type stands in an annotation."""

import os
import sys
from collections import OrderedDict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, NewType, NotRequired, TypedDict, TypeVar

import pydantic
import pytest
from typing_extensions import TypeAliasType

from modhost import Event, Hookable, expose
from tests.support import Arcade, PaddleHooks

T = TypeVar("T")


@dataclass
class Ghost(Hookable[PaddleHooks]):
    x: int = 0


class Haunt(NamedTuple):
    ghost: Ghost


class Sighting(pydantic.BaseModel):
    ghost: Ghost


@dataclass
class Purse:
    _gold: int


def game_that_takes(kind):
    class Game(Arcade):
        @expose
        def take(self, thing: kind) -> None:
            self.note(thing)

    return Game()


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        (Ghost, "{ x = 1 }"),
        (Haunt, "{ { x = 1 } }"),
        (Sighting, "{ ghost = { x = 1 } }"),
        (Purse, "{ _gold = 1 }"),
    ],
)
def test_a_table_cannot_stand_for_a_game_object_or_a_private_field(mods, start, kind, table):
    mods.write("a.lua", f"mod.game:take({table}, nil)")
    host = start(game_that_takes(kind))
    assert host.game.notes == []
    assert "'thing' must be" in host.faults[0].message


@dataclass
class Skin:
    files: list[Path]


class Theme(pydantic.BaseModel):
    skin: Skin
    file: Path | None = pydantic.Field(None, alias="File")


@pydantic.dataclasses.dataclass
class Sound:
    file: Path


class Sheet(NamedTuple):
    file: Path


class Options(TypedDict):
    file: Path
    scale: NotRequired[int]


@dataclass
class Box(Generic[T]):
    item: T


@dataclass
class Tree:
    file: Path
    below: "list[Tree]"


Many = TypeAliasType("Many", list[T], type_params=(T,))
PLACES = {  # An annotation, the Lua for a path at %s, and where the game then finds it.
    "plain": (Path, "%s", lambda got: got),
    "PathLike": (os.PathLike[str], "%s", lambda got: got),
    "or a string": (str | Path, "%s", lambda got: got),
    "NewType": (NewType("File", Path), "%s", lambda got: got),
    "bound": (TypeVar("P", bound=Path), "%s", lambda got: got),
    "alias": (TypeAliasType("File", Path), "%s", lambda got: got),
    "generic alias": (Many[Path], "{ %s }", lambda got: got[0]),
    "lazy alias": (TypeAliasType("Each", Iterable[T], type_params=(T,))[Path], "{ %s }", min),
    "key": (dict[Path, int], "{ [%s] = 1 }", min),
    "deque": (deque[Path], "{ %s }", min),
    "ordered": (OrderedDict[str, Path], "{ a = %s }", lambda got: got["a"]),
    "named tuple": (Sheet, "{ %s }", lambda got: got.file),
    "TypedDict": (Options, "{ file = %s }", lambda got: got["file"]),
    "dataclass": (Skin, "{ files = { %s } }", lambda got: got.files[0]),
    "generic": (Box[Path], "{ item = %s }", lambda got: got.item),
    "recursive": (
        Tree,
        "{ file = 'main.lua', below = { { file = %s, below = {} } } }",
        lambda got: got.below[0].file,
    ),
    "model": (Theme, "{ skin = { files = { %s } } }", lambda got: got.skin.files[0]),
    "model's alias": (
        Theme,
        "{ skin = { files = { 'main.lua' } }, File = %s }",
        lambda got: got.file,
    ),
    "root model": (pydantic.RootModel[list[Path]], "{ %s }", lambda got: got.root[0]),
    "pydantic dataclass": (Sound, "{ file = %s }", lambda got: got.file),
}
if sys.version_info >= (3, 12):
    exec("type Nested = Path | list[Nested]")
    PLACES["type statement"] = (globals()["Nested"], "{ { %s } }", lambda got: got[0][0])


@pytest.mark.parametrize(("kind", "value", "find"), PLACES.values(), ids=PLACES)
def test_a_path_stays_inside_the_mod(kind, value, find, mods, start, tmp_path):
    mods.write("a/main.lua", "")
    own = mods.write("a/own.txt", "")
    host = start(game_that_takes(kind))
    for path in (tmp_path.as_posix(), "../secret.txt"):
        assert "outside the mod" in host.command(f"lua a mod.game:take({value % repr(path)})")
    assert host.command(f"lua a mod.game:take({value % repr('own.txt')})") == "nil"
    assert [find(got) for got in host.game.notes] == [own.resolve()]


class Played(Event):
    sheet: Sheet


def test_a_path_in_an_event_stays_inside_the_mod_that_wrote_it(mods, start, tmp_path):
    own = mods.write("a/own.txt", "")
    mods.write("a/main.lua", 'mod.events:on("Played", function(e) e.sheet = { FILE } end)')
    host, games = start(), Sheet(tmp_path / "game.txt")
    host.command("lua a FILE = 'own.txt'")
    assert host.events.emit(Played(sheet=games)).sheet == Sheet(own.resolve())
    host.command(f"lua a FILE = '{tmp_path.as_posix()}'")
    assert host.events.emit(Played(sheet=games)).sheet == games
    assert "outside the mod" in host.faults[0].message
