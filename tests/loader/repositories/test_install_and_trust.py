import hashlib
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from modhost import ModError
from tests.loader.index.conftest import run
from tests.loader.packing import fill, lua, python, states, zipped
from tests.support import ModFolder


@pytest.fixture
def downloads(tmp_path):
    return ModFolder(tmp_path / "my downloads")


def contents(folder):
    return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["lava.lua", "lava/main.lua", "lava.zip"])
def test_install_of_a_newer_download_runs_it_and_destroys_nothing(name, mods, downloads, start):
    def content(value):
        return zipped({"main.lua": lua(value)}) if name.endswith(".zip") else lua(value)

    fill(mods, {name: content(1), "settings.toml": "# mine"})
    downloads.write(name, content(2))
    host, before = start(), contents(mods)
    for _ in range(2):
        assert host.install(downloads / name.partition("/")[0]) == "lava"
    assert host.game.notes == [1, 2]
    assert before.items() < contents(mods).items()
    assert len(contents(mods)) == len(before) + 1


@pytest.mark.parametrize("quote", ["", '"'])
def test_install_from_the_console_takes_a_pasted_path(quote, mods, downloads, start):
    mods.path.rmdir()
    host, line = start(), f"install {quote}{downloads.write('lava.lua', lua())}{quote}"
    assert host.command(line) == "lava loaded"
    host.unload("lava")
    assert host.command(line) == "lava loaded"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.lua", "no such file"), ("settings.toml", "not a mod"), ("x.zip", "empty"), ("..", "")],
)
def test_install_of_what_is_no_mod_writes_nothing(name, cause, mods, downloads, start):
    fill(downloads, {"settings.toml": "", "x.zip": "", "main.lua": ""})
    with pytest.raises(ModError, match=cause or "the mod folder itself"):
        start().install(downloads / name)
    assert list(mods.path.iterdir()) == []


@pytest.mark.usefixtures("no_sandbox")
def test_zipped_python_waits_for_trust_in_that_very_file(mods, game, start, user_folder):
    file = mods.write("snake.zip", zipped({"main.py": python("1")}))
    host = start()
    assert (states(host), game.notes) == ({"snake": "waiting"}, [])
    assert "full rights" in host.mods["snake"].problem
    assert "trust snake" in host.command("load snake")
    assert host.command("trust snake") == "snake loaded"
    assert (
        hashlib.sha256(file.read_bytes()).hexdigest() in (user_folder / "trusted.json").read_text()
    )
    assert list(contents(mods)) == [file]
    assert states(start()) == {"snake": "loaded"}
    mods.write("snake.zip", zipped({"main.py": python("2")}))
    host.rescan()
    assert (states(start()), game.notes) == ({"snake": "waiting"}, [1, 1])
    host.trust("snake")
    assert game.notes == [1, 1, 2]


@pytest.mark.usefixtures("no_sandbox")
def test_trust_does_not_cover_a_zip_swapped_since_the_host_asked(mods, game, start):
    mods.write("snake.zip", zipped({"main.py": python("1")}))
    host = start()
    mods.write("snake.zip", zipped({"main.py": python("2")}))
    host.trust("snake")
    host.rescan()
    assert game.notes == [1]


@pytest.mark.usefixtures("no_sandbox")
def test_a_damaged_trust_file_trusts_nothing_and_is_kept(mods, start, user_folder):
    mods.write("snake.zip", zipped({"main.py": ""}))
    (user_folder / "trusted.json").write_text("{")
    host = start()
    assert "trusted.json" in host.command("trust snake")
    assert states(host) == {"snake": "waiting"}
    assert (user_folder / "trusted.json").read_text() == "{"


def test_with_python_off_no_command_runs_a_python_mod(mods, downloads, game, start):
    fill(mods, {"a.py": python(), "b.zip": zipped({"main.py": python()}), "z.lua": lua("1")})
    host = start(python=False)
    for line in (
        "load a",
        "reload a",
        "enable a",
        "trust b",
        f"install {downloads.write('c.py', python())}",
    ):
        assert "Python mods are switched off" in host.command(line)
    assert game.notes == [1]


RAN = "open(__import__('os').environ['MODHOST_HOME'] + '/ran', 'w').close()"


@pytest.mark.parametrize(
    "files", [{"snake.py": RAN}, {"snake/main.py": RAN, "snake/art/a.txt": "a"}], ids=str
)
@pytest.mark.parametrize("how", ["console", "command line"])
@pytest.mark.usefixtures("no_sandbox")
def test_installed_python_waits_for_trust(files, how, mods, downloads, start, user_folder):
    fill(downloads, files)
    source = downloads / next(iter(files)).partition("/")[0]
    if how == "console":
        assert "trust snake" in start().command(f"install {source}")
    else:
        assert "trust snake" in run("install", source, "--mods", mods, "--yes")
    host = start()
    assert (states(host), (user_folder / "ran").exists()) == ({"snake": "waiting"}, False)
    host.trust("snake")
    assert (user_folder / "ran").exists()


@pytest.mark.parametrize("name", ["test_lava.py", "deep/conftest.py", "pytest.ini", "x.PYW"])
def test_a_lua_mod_that_holds_any_python_is_installed_as_a_zip(name, mods, downloads, start):
    fill(downloads, {"lava/main.lua": lua(), f"lava/{name}": ""})
    host = start()
    for _ in range(2):
        host.install(downloads / "lava")
    assert ([path.name for path in contents(mods)], states(host)) == (
        ["lava.zip"],
        {"lava": "loaded"},
    )


@pytest.mark.parametrize(
    "files",
    [
        {"snake.7z": "7z"},
        {"mod.toml": ""},
        {"both.zip": zipped({"a/main.py": "", "b/main.py": ""})},
        {"deep.zip": zipped({"a/b/c/main.py": ""})},
        {"odd.zip": zipped({"main.py": ""}, zipfile.ZIP_BZIP2)},
    ],
    ids=lambda files: next(iter(files)),
)
def test_advice_to_unpack_says_that_python_would_then_run(files, mods):
    fill(mods, files)
    assert "Any Python in it would then run" in run("list", "--mods", mods)


@pytest.mark.parametrize("how", ["console", "command line"])
def test_a_rename_that_windows_refuses_at_first_is_tried_again(
    how, mods, downloads, start, monkeypatch
):
    rename, refused = Path.rename, set()

    def scanned(source, target):
        if source not in refused:
            refused.add(source)
            raise PermissionError(13, "in use by a virus scanner")
        return rename(source, target)

    file, host = downloads.write("lava.lua", lua()), start()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", scanned)
        patch.setattr("modhost.core.fs.atomic.sys", SimpleNamespace(platform="win32"))
        host.install(file) if how == "console" else run("install", file, "--mods", mods, "--yes")
    assert refused
    assert list(contents(mods)) == [mods / "lava.lua"]
