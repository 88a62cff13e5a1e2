import struct
import zipfile

import pytest

from modhost import Limits
from tests.loader.packing import fill, lua, python, states, zipped

LUA, PYTHON = lua(), python()
LITTER = dict.fromkeys(
    [
        *("__MACOSX/lava/._main.lua", "._main.lua", ".DS_Store", "Thumbs.db", "desktop.ini"),
        *("__pycache__/main.pyc", "main.lua~", ".main.lua.swp", "#main.lua#", "main.lua.bak"),
        *("big.zip.crdownload", "big.zip.part", ".git/main.lua", "README.md", "test_lava.py"),
    ],
    b"\0\xff",
)
GOOD = {
    "lua file": {"lava.lua": LUA},
    "python file": {"lava.py": PYTHON},
    "main.lua": {"lava/main.lua": LUA},
    "init.lua": {"lava/init.lua": LUA},
    "main.py": {"lava/main.py": PYTHON},
    "__init__.py": {"lava/__init__.py": PYTHON},
    "capitals": {"lava/Main.LUA": LUA, "lava/MOD.TOML": ""},
    "python in capitals": {"lava/Main.PY": PYTHON},
    "doubled ending": {"lava.lua.lua": LUA},
    "flat zip": {"lava.ZIP": zipped({"main.lua": LUA})},
    "zip of a file": {"lava.lua.zip": zipped({"lava.lua": LUA, "__MACOSX/._lava.lua": ""})},
    "wrapped zip": {"lava-main.zip": zipped({"lava-main/": "", "lava-main/main.lua": LUA})},
    "wrapped folder": {"lava/lava-main/main.lua": LUA},
    "wrapped twice": {"lava-1.2 (1)/lava-1.2/lava/main.lua": LUA},
    "backslashes": {"lava.zip": zipped({"lava\\": "", "lava\\main.lua": LUA})},
    "dotted zip paths": {"lava.zip": zipped({"./main.lua": LUA})},
    "litter beside": {"lava.lua": LUA, **LITTER},
    "litter inside": {"lava/main.lua": LUA, **{f"lava/{k}": v for k, v in LITTER.items()}},
    "litter in a zip": {"lava.zip": zipped({"lava/main.lua": LUA, **LITTER})},
    "notepad lua": {"lava.lua": "\ufeff" + LUA.replace("\n", "\r\n")},
    "notepad python": {"lava.py": "\ufeff" + PYTHON.replace("\n", "\r\n")},
    "notepad manifest": {"x/main.lua": LUA, "x/mod.toml": '\ufeffid = "lava"\r\napi = 1\r\n'},
}


@pytest.mark.parametrize("files", GOOD.values(), ids=GOOD)
def test_an_ordinary_form_loads_without_a_fault(files, mods, game, start):
    fill(mods, files)
    host = start()
    assert (states(host), game.notes, host.faults) == ({"lava": "loaded"}, ["hi"], [])


@pytest.mark.parametrize(
    ("name", "id", "version"),
    [
        ("lava-1.2 (1).lua", "lava", "1.2"),
        ("lava_v2.0.1.py", "lava", "2.0.1"),
        ("hot lava.py", "hot lava", "0"),
        ("熔岩 地板/main.py", "熔岩 地板", "0"),
        ("熔岩.lua", "熔岩", "0"),
        ("floor2.lua", "floor2", "0"),
    ],
)
def test_a_name_gives_the_default_id_and_version(name, id, version, mods, start):
    mods.write(name, "")
    record = start().mods[id]
    assert (record.state, record.version) == ("loaded", version)


@pytest.mark.skipif("sys.platform == 'win32'", reason="making links needs a privilege")
def test_a_linked_folder_loads_and_a_dead_link_is_reported_until_deleted(mods, tmp_path, start):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/main.lua").write_text(LUA)
    (mods / "lava").symlink_to(tmp_path / "work")
    (mods / "dead").symlink_to(tmp_path / "nowhere")
    host = start()
    assert states(host) == {"dead": "failed", "lava": "loaded"}
    assert "target does not exist" in host.mods["dead"].problem
    (mods / "dead").unlink()
    host.rescan()
    assert states(host) == {"lava": "loaded"}


def manifest(text):
    return {"bad/mod.toml": text, "bad/main.lua": LUA}


def patched(data, offset, layout, value):
    """The zip with one field of its first entry's directory record changed."""
    data = bytearray(data)
    struct.pack_into(layout, data, data.index(b"PK\x01\x02") + offset, value)
    return bytes(data)


ZIP = zipped({"main.lua": LUA})
BOMB = zipped({"main.lua": b" " * 3_000_000})
BROKEN = {
    "compiled Lua": ({"bad.luac": b"\x1bLua"}, "source code", "Rename it"),
    "empty zip": ({"bad.zip": b""}, "is empty", "Download it again"),
    "truncated zip": ({"bad.zip": ZIP[:-30]}, "cut short", "Download it again"),
    "web page": ({"bad.zip": "<html>404</html>"}, "not a zip", "Download it again"),
    "damaged zip": ({"bad.zip": patched(ZIP, 16, "<I", 1)}, "damaged", "Download it again"),
    "zip of nothing": ({"bad.zip": zipped({})}, "no entry file", "Add one"),
    "password": ({"bad.zip": patched(ZIP, 8, "<H", 1)}, "password", "Unpack it"),
    "lzma": ({"bad.zip": zipped({"main.lua": LUA}, zipfile.ZIP_LZMA)}, "compression", "Unpack"),
    "zip in a zip": ({"bad.zip": zipped({"in.zip": ZIP})}, "only holds a zip", "Put in.zip"),
    "pack": ({"bad.zip": zipped({"a/main.lua": "", "b/main.lua": ""})}, "several", "Put each"),
    "rar": ({"bad.rar": b"Rar!"}, "only zip", "Unpack it"),
    "tarball": ({"bad.tar.gz": b"\x1f\x8b"}, "only zip", "Unpack it"),
    "bomb": ({"bad.zip": BOMB}, "expands to too much", "Limits.zip_bytes"),
    "lying bomb": ({"bad.zip": patched(BOMB, 24, "<I", 10)}, "damaged", "Download"),
    "crowded zip": ({"bad.zip": zipped({f"{n}": "" for n in range(21)})}, "too many", "mod_files"),
    "crowded folder": ({f"bad/{n}": "" for n in range(21)}, "too many", "mod_files"),
    "huge file": ({"bad.lua": b" " * 10_001}, "too large", "file_bytes"),
    **{
        f"leaves by {path}": ({"bad.zip": zipped({"main.lua": LUA, path: ""})}, "out of", "Delete")
        for path in ("../x.lua", "a/../../x", "..\\x", "/x", "C:\\x", "C:x", "\\\\host\\share\\x")
    },
    "no entry": ({"bad/code.lua": LUA}, "no entry file", "such as code.lua"),
    "two entries": ({"bad/main.lua": "", "bad/main.py": ""}, "both", "Keep one"),
    "main.lua.txt": ({"bad/main.lua.txt": LUA}, "ends in .txt", "Rename it to main.lua"),
    "file.lua.TXT": ({"bad.lua.TXT": LUA}, "ends in .txt", "Rename it to bad.lua"),
    "mod.toml.txt": ({"bad/mod.toml.txt": "", "bad/main.lua": ""}, ".txt", "to mod.toml"),
    "utf-16": ({"bad.lua": LUA.encode("utf-16")}, "not UTF-8", "Save it again"),
    "gbk": ({"bad.py": "\n# 熔岩".encode("gbk")}, "bad.py:2: this file is not UTF-8", "Save"),
    "ansi manifest": (manifest(b'author = "Ren\xe9"'), "not UTF-8", "Save it again"),
    "misspelt key": (manifest("api = 1\ndepend = []"), "mod.toml:2", "Did you mean 'depends'"),
    "new api": (manifest("shiny = 1\napi = 3"), "requires api 3", "Update the game"),
    "curly quotes": (manifest("id = \u201cx\u201d"), "not valid TOML", "straight quotes"),
    "hard space": (manifest("api =\xa01"), "'api =\\xa01' is not valid TOML", "ordinary spaces"),
    "quoted number": (manifest('api = "1"'), "must be a number", "without quotes"),
    "number version": (manifest("version = 1.10"), "'version'", "in quotes"),
    "no version": (manifest('version = "new"'), "not a valid version", "1.2.0"),
    "long version": (manifest(f'version = "{"1" * 1001}"'), "limit is 1,000", "Shorten it."),
    "long range": (manifest(f'depends = "a >{"1" * 998}"'), "limit is 1,000", "Shorten it."),
    "no range": (manifest('depends = ["tiles 1.0"]'), "no valid version range", "^1.2"),
    "path as id": (manifest('id = "../x"'), "'id'", "without any of"),
    "key too low": (manifest("[settings.a]\ndefault = 1\ndepends = []"), ":3", "Move it above"),
    "no default": (manifest("[settings.a]\nmin = 1"), "'settings.a'", "needs a 'default'"),
    "bad default": (manifest("[settings.a]\ndefault = 0\nmin = 1"), "default", "at least 1"),
}


@pytest.mark.parametrize(("files", "cause", "cure"), BROKEN.values(), ids=BROKEN)
def test_a_broken_form_names_file_cause_and_cure_and_stops_no_other(
    files, cause, cure, mods, start
):
    fill(mods, {**files, "good.lua": LUA})
    host = start(limits=Limits(zip_bytes=1_000_000, mod_files=20, file_bytes=10_000))
    host.rescan()
    assert (states(host), host.game.notes) == ({"bad": "failed", "good": "loaded"}, ["hi"])
    [fault] = host.faults
    assert fault.where.startswith(str(mods / "bad"))
    assert cause in str(fault)
    assert cure in fault.message


def test_a_zip_is_read_in_place_with_its_helpers_and_data(mods, game, start):
    main = lua('require("lib.name"), mod:read("数据/a.txt")')
    files = {"m\\main.lua": main, "m\\lib\\name.lua": "return 'n'", "m/数据/a.txt": "\ufeffa\r\n"}
    mods.write("lava.zip", zipped(files))
    start()
    assert game.notes == [("n", "a\n")]
    assert [path.name for path in mods.path.iterdir()] == ["lava.zip"]


@pytest.mark.parametrize(
    ("loser", "winner"),
    [
        ("lava-1.9.lua", "lava-1.10.lua"),
        ("lava.lua", "lava (1).lua"),
        ("lava (1).lua", "lava (1) (1).lua"),
        ("lava - Copy/main.lua", "lava/main.lua"),
    ],
)
def test_of_two_copies_the_newer_loads_and_both_are_named(loser, winner, mods, game, start):
    fill(mods, {loser: lua("1"), winner: lua("2")})
    [fault] = start().faults
    assert game.notes == [2]
    assert all(str(mods / name.partition("/")[0]) in fault.message for name in (loser, winner))


def test_of_two_copies_the_lower_loads_if_the_higher_fails(mods, game, start):
    fill(mods, {"lava-1.lua": lua("1"), "lava-2.lua": "error('no')"})
    assert (start().mods["lava"].version, game.notes) == ("1", [1])
