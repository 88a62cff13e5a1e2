"""One rule matches a file's name, whatever opens it and wherever the mod lies."""

import io
import json
import struct
import zipfile
import zlib
from pathlib import Path

import pytest

from modhost import expose
from modhost.world import World
from tests.loader.packing import fill, lua

DECOMPOSED = "e\u0301te\u0301"


@pytest.fixture
def case_sensitive(tmp_path):
    (tmp_path / "probe").touch()
    if (tmp_path / "PROBE").exists():
        pytest.skip("this disk cannot hold two names that differ only in case")


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Data/Level.TXT", "data/level.txt"),
        ("data/level.txt", r".\DATA\\Level.txt"),
        (f"{DECOMPOSED}/a.txt", "ÉTÉ/a.txt"),
        ("été.txt", f"{DECOMPOSED}.txt"),
    ],
)
def test_read_ignores_case_and_normal_form(notes_of, stored, asked):
    assert notes_of({"main.lua": lua(f"mod:read [[{asked}]]"), stored: "found"}) == ["found"]


@pytest.mark.usefixtures("case_sensitive")
def test_an_exact_name_wins_and_every_matching_folder_is_searched(notes_of):
    reads = ", ".join(f"mod:read '{name}'" for name in ("d/a", "d/A", "D/a", "d/b"))
    files = {"d/a": "1", "d/A": "2", "D/a": "3", "D/b": "4"}
    assert notes_of({"main.lua": lua(reads), **files}) == [("1", "2", "3", "4")]


@pytest.mark.parametrize("name", ["absent.txt", "data", "data/", "."])
def test_a_folder_is_not_a_file(notes_of, name):
    main = lua(f"select(2, pcall(mod.read, mod, '{name}'))")
    assert "there is no file" in notes_of({"main.lua": main, "data/a": ""})[0]


def test_a_one_file_mod_reads_itself_in_any_case(mods, game, start):
    mods.write("lava.lua", source := lua("mod:read 'LAVA.lua'"))
    start()
    assert game.notes == [source]


def test_editing_a_file_that_was_read_in_another_case_reloads(mods, game, start):
    fill(mods, {"m/main.lua": lua("mod:read 'data/a.txt'"), "m/Data/A.txt": "old"})
    host = start()
    host.rescan()
    mods.write("m/Data/A.txt", "new")
    host.rescan()
    assert game.notes == ["old", "new"]


@pytest.mark.skipif("sys.platform == 'win32'", reason="making links needs a privilege")
def test_a_link_out_of_the_mod_is_refused_in_any_case(mods, tmp_path, start):
    (tmp_path / "outside.txt").write_text("private")
    mods.write("m/main.lua", lua("mod:read 'LINK/Outside.txt'"))
    (mods / "m/link").symlink_to(tmp_path)
    assert "leaves the mod" in start().faults[0].message


def test_a_path_argument_follows_the_rule_as_far_as_it_exists(mods, start):
    class Editor:
        @expose
        def copy(self, source: Path, target: Path) -> None:
            target.write_text(source.read_text())

    fill(mods, {"m/main.lua": "mod.game:copy('art/a.txt', 'ART/b.txt')", "m/Art/A.txt": "x"})
    assert start(Editor()).faults == []
    assert (mods / "m/Art/b.txt").read_text() == "x"


def test_a_map_and_its_tileset_follow_the_rule(mods, start):
    size = {"tilewidth": 8, "tileheight": 8}
    yard = {"type": "map", "orientation": "orthogonal", "width": 3, "height": 2, **size}
    yard |= {"tilesets": [{"firstgid": 1, "source": "../Sets/Grass.tsj"}], "layers": []}
    mods.write("m/Maps/Yard.tmj", json.dumps(yard))
    mods.write("m/sets/grass.tsj", json.dumps({"type": "tileset", "name": "grass", **size}))
    mods.write("m/main.lua", "mod.game:load_map 'maps/yard.tmj'")
    host = start(World())
    assert (host.faults, host.game.get_map("yard").width) == ([], 3)


def zip_with_raw_names(entries):
    """zipfile marks every name but an ASCII one as UTF-8, so the names are put in afterwards."""
    buffer, stand_ins = io.BytesIO(), {}
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, (name, content, extra) in enumerate(entries):
            entry = zipfile.ZipInfo(f"{number}".ljust(len(name), "@"))
            entry.extra, stand_ins[entry.filename.encode()] = extra, name
            archive.writestr(entry, content)
    data = buffer.getvalue()
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in, name)
    return data


def unicode_path(raw, name):
    timestamp = struct.pack("<HHBL", 0x5455, 5, 1, 0)
    data = struct.pack("<BL", 1, zlib.crc32(raw)) + name.encode()
    return timestamp + struct.pack("<HH", 0x7075, len(data)) + data


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp850", name) for name in ("søn", "compañía", "Núñez", "ação", "größe")),
        *(("gbk", name) for name in ("地图", "boss中", "ちず", "a\uff081\uff09")),
        ("utf-8", "compañía"),
    ],
)
def test_unmarked_zip_names_are_decoded(mods, game, start, encoding, name):
    main = lua(f"mod:read '{name}.txt', (require '{name}')")
    files = {"main.lua": main, f"{name}.txt": "text", f"{name}.lua": "return 7"}
    entries = [(f"{name}/{file}".encode(encoding), text, b"") for file, text in files.items()]
    mods.write("m.zip", zip_with_raw_names(entries))
    start()
    assert game.notes == [("text", 7)]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp850", "NÚÑEZ"), ("cp850", "Íñigo"), ("cp437", "π"), ("gbk", "小"), ("gbk", "地圖")],
)
def test_an_ambiguous_zip_name_is_settled_by_what_the_mod_asks(mods, game, start, encoding, name):
    main = (b"main.lua", lua(f"mod:read '{name}.txt'"), b"")
    mods.write("m.zip", zip_with_raw_names([main, (f"{name}.txt".encode(encoding), "text", b"")]))
    start()
    assert game.notes == ["text"]


@pytest.mark.parametrize("raw", ["карта.lua".encode("cp866"), b"_____.lua"])
def test_info_zips_unicode_name_is_used_unless_it_is_stale(mods, game, start, raw):
    entries = [
        (b"main.lua", lua("require 'карта', (require 'renamed')"), b""),
        (raw, "return 1", unicode_path(raw, "карта.lua")),
        (b"renamed.lua", "return 2", unicode_path(b"before.lua", "before.lua")),
    ]
    mods.write("m.zip", zip_with_raw_names(entries))
    start()
    assert game.notes == [(1, 2)]


def test_a_unicode_name_cannot_lead_out_of_the_zip(mods, start):
    entries = [(b"main.lua", "", b""), (b"safe.lua", "", unicode_path(b"safe.lua", "../x.lua"))]
    mods.write("m.zip", zip_with_raw_names(entries))
    assert "leads out of the zip" in start().faults[0].message
