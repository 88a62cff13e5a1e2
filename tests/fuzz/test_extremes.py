"""Inputs that chance seldom finds: very large ones, and those of other systems."""

import locale
import os
import zipfile

import pytest

from modhost import Limits, ModError
from modhost.replay.recording import Recording

TOO_DEEP = "too many levels of nesting in a TOML file (the limit is 32)"


@pytest.mark.parametrize("file", ["lava/mod.toml", "settings.toml"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("a." * 400_000 + "a = 1", TOO_DEEP, id="dotted key"),
        pytest.param("a = {" + "'a' . " * 100_000 + "a = 1}", TOO_DEEP, id="inline key"),
        pytest.param("a = " + "[" * 100_000, TOO_DEEP, id="lists"),
        pytest.param("[lava]\nrate = 0x" + "f" * 5000, "64 bits", id="hexadecimal"),
        pytest.param("[lava]\nrate = " + "9" * 400, "64 bits", id="too large for a float"),
        pytest.param("[lava]\nrate = " + "9" * 5000, "64 bits", id="too long for int"),
        pytest.param("#" * 1_000_001, "in a TOML file (the limit is 1,000,000)", id="length"),
    ],
)
def test_toml_past_a_limit_is_refused(start, mods, file, text, cause):
    mods.write("lava/main.lua", "")
    mods.write("lava/mod.toml", "settings.rate = 0.5")
    mods.write(file, text)
    assert cause in str(start().faults[0])


def test_thousands_of_unknown_settings_give_twenty_faults(start, mods):
    mods.write("lava.lua", "")
    mods.write("settings.toml", "[lava]\n" + "".join(f"a{n} = 1\n" for n in range(5000)))
    host = start()
    assert (host.mods["lava"].state, len(host.faults)) == ("loaded", 20)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "cp1252"])
def test_settings_in_another_encoding_still_disable_until_mended(start, mods, encoding):
    for id in ("café", "lava", "moss", "thé"):
        mods.write(f"{id}.lua", f"mod.game:note('{id}')")
    text = '# é\r\ndisabled = ["lava", "café"]\r\n'
    mods.write("settings.toml", text.encode(encoding))
    host = start()
    assert "not UTF-8" in str(host.faults[0])
    mods.write("settings.toml", text)
    host.rescan()
    assert host.game.notes == ["moss", "thé"]


def zip_unmarked(file, files, encoding):
    """zipfile marks all but ASCII names as UTF-8, so the names are put in afterwards."""
    names = {str(n) * len(name.encode(encoding)): name for n, name in enumerate(files)}
    with zipfile.ZipFile(file, "w") as archive:
        for stand_in, name in names.items():
            archive.writestr(stand_in, files[name])
    for stand_in, name in names.items():
        file.write_bytes(file.read_bytes().replace(stand_in.encode(), name.encode(encoding)))


@pytest.mark.parametrize(
    ("encoding", "stored", "asked"),
    [("gbk", "地图", "地图"), ("cp437", "Müller", "Müller"), ("utf-8", "e\u0301te\u0301", "été")],
)
def test_zip_names_as_other_systems_write_them_are_found(start, mods, encoding, stored, asked):
    main = f"mod.game:note(mod:read('{asked}.txt'), (require '{asked}'))"
    files = {"main.lua": main, f"{stored}.txt": "text", f"{stored}.lua": "return 7"}
    zip_unmarked(mods / "lava.zip", {f"{stored}/{k}": v for k, v in files.items()}, encoding)
    assert start().game.notes == [("text", 7)]


def test_zip_name_in_an_unknown_encoding_is_named_as_the_cause(start, mods):
    zip_unmarked(mods / "lava.zip", {"main.lua": "mod:read('ちず.txt')", "ちず.txt": ""}, "sjis")
    assert "names may not be UTF-8" in str(start().faults[0])


def test_zip_with_an_endless_path_is_refused(start, mods):
    with zipfile.ZipFile(mods / "lava.zip", "w") as archive:
        archive.writestr("(1)" * 20_000 + "x.lua", "")
    assert "in a path in a zip (the limit is 1,000)" in str(start().faults[0])


def test_digits_of_another_script_are_part_of_an_id(start, mods):
    mods.write("lava-\u0663.lua", "")
    assert start().mods["lava-\u0663"].state == "loaded"


def test_python_entry_wins_over_a_package_of_its_name(start, mods):
    mods.write("lava/main.py", "def awake(mod): mod.game.note('entry')")
    mods.write("lava/main/__init__.py", "")
    assert start().game.notes == ["entry"]


@pytest.mark.parametrize("command", ["save", "restore", "install"])
@pytest.mark.parametrize("name", ["a\0b", "x" * 5000], ids=["nul", "long"])
def test_impossible_file_name_is_a_reply_and_no_fault(start, tmp_path, command, name):
    host = start()
    reply = host.command(f"{command} {tmp_path / name}")
    assert any(
        cause in reply for cause in ("no file can", "no such file", "there is no file", "cannot be")
    )
    assert not host.faults


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_named_pipe_is_refused_and_not_waited_for(start, game, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert "not a file" in start().command(f"save {pipe}")
    with pytest.raises(ModError, match="not a file"):
        Recording(pipe, game, Limits())


def test_pairs_orders_strings_by_bytes_in_any_locale(start, mods):
    keys = ["", "B", "Z", "_x", "a", "a b", "ab", "é"]
    table = ", ".join(f"['{key}'] = 1" for key in keys)
    mods.write("lava.lua", f"for key in pairs {{ {table} }} do mod.game:note(key) end")
    before = locale.setlocale(locale.LC_COLLATE)
    try:
        locale.setlocale(locale.LC_COLLATE, "en_US.UTF-8")
    except locale.Error:
        pytest.skip("needs the locale en_US.UTF-8")
    try:
        assert start().game.notes == keys
    finally:
        locale.setlocale(locale.LC_COLLATE, before)
