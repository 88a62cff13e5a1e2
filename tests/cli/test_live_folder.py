"""Every form of mod, changed in every way under a real `modhost run` with its default timings."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.loader.packing import zipped
from tests.support import ModFolder

CODE = {
    "lua": 'function awake(mod) mod:log("%s") end',
    "py": 'def awake(mod): mod.log("%s")',
}
FORMS = [(form, language) for form in ("file", "folder", "zip") for language in CODE]
ONLY_LINUX = pytest.mark.skipif("sys.platform != 'linux'", reason="others refuse such names")
NOT_UTF8 = b"caf\xe9".decode(errors="surrogateescape")


def path_of(mods, prefix, form, language):
    ending = {"file": f".{language}", "folder": "", "zip": ".zip"}[form]
    return mods / f"{prefix}_{form}_{language}{ending}"


def write_all(mods, text):
    for form, language in FORMS:
        path, code = path_of(mods, "my", form, language), CODE[language] % text
        if form == "folder":
            mods.write(f"{path.name}/main.{language}", code)
        else:
            mods.write(path.name, zipped({f"main.{language}": code}) if form == "zip" else code)


def ids(prefix):
    return [f"{prefix}_{form}_{language}" for form, language in FORMS]


def expect_running(session, prefix, text):
    *others, untrusted = ids(prefix)
    session.expect(*(f"[{id}] {text}" for id in others), f"trust {untrusted}")
    session.type(f"trust {untrusted}\n")
    session.expect(f"[{untrusted}] {text}")


@pytest.mark.parametrize(
    ("folder", "polling"),
    [("mods", ""), ("mods", "1"), pytest.param(NOT_UTF8, "", marks=ONLY_LINUX)],
    ids=["events", "polling", "in a path that is not UTF-8"],
)
@pytest.mark.usefixtures("no_sandbox")
def test_each_form_is_added_edited_broken_renamed_and_deleted(
    folder, polling, start, tmp_path, monkeypatch
):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", polling)
    mods = ModFolder(tmp_path / folder)
    session = start(False, mods.path)
    session.type("mods\n")
    session.expect("no mods")

    write_all(mods, "added")
    expect_running(session, "my", "added")

    write_all(mods, 'broken" "')
    mods.write("my_zip_py.zip", b"PK\x03\x04 cut short")
    for name in ("my_file_py.py", "my_folder_py/main.py"):
        mods.write(name, "def awake(")
    session.expect(*(f"{id}: " for id in ids("my")))

    write_all(mods, "edited")
    expect_running(session, "my", "edited")

    for each in FORMS:
        path_of(mods, "my", *each).rename(path_of(mods, "new", *each))
    session.expect(
        *(f"{id} unloaded" for id in ids("my")), *(f"[{id}] edited" for id in ids("new"))
    )

    for path in mods.path.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    session.expect(*(f"{id} unloaded" for id in ids("new")))
    session.type("quit\n")
    assert session.exit_status() == 0


@pytest.mark.parametrize("language", ["--lua", "--python"])
def test_a_mod_made_by_modhost_new_joins_the_running_game(language, start, tmp_path):
    mods = ModFolder(tmp_path / "mods")
    session = start(False, mods.path)
    session.type("mods\n")
    session.expect("no mods")
    command = [sys.executable, "-m", "modhost.cli", "new", "lava", language, "--mods", mods.path]
    subprocess.run(command, check=True, cwd=tmp_path, capture_output=True)
    session.expect("lava loaded")


@ONLY_LINUX
def test_names_that_are_not_utf8_stop_neither_game_nor_watcher_nor_replay(start, tmp_path):
    mods = ModFolder(tmp_path / "mods")
    mods.write("a/main.lua", CODE["lua"] % "first")
    session = start(False, mods.path)
    session.expect("[a] first")
    mods.write(f"a/{NOT_UTF8}.txt", "")
    mods.write(f"a/{NOT_UTF8}.lua", "")
    mods.write(f"{NOT_UTF8}.lua", CODE["lua"] % "odd name")
    session.expect("odd name")
    mods.write("b.lua", CODE["lua"] % "later")
    session.expect("[b] later")
    session.type(f"save {tmp_path / 'slot'}\nrestore {tmp_path / 'slot'}\nquit\n")
    session.expect("restored")
    assert session.exit_status() == 0
    replay = [sys.executable, "-m", "modhost.cli", "replay", "--mods", os.fspath(mods)]
    assert subprocess.run(replay, capture_output=True).returncode == 0
