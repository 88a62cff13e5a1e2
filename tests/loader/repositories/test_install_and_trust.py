import hashlib

import pytest

from modhost import ModError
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


def test_trust_does_not_cover_a_zip_swapped_since_the_host_asked(mods, game, start):
    mods.write("snake.zip", zipped({"main.py": python("1")}))
    host = start()
    mods.write("snake.zip", zipped({"main.py": python("2")}))
    host.trust("snake")
    host.rescan()
    assert game.notes == [1]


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
