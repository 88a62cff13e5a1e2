"""What an author can do with nothing but a player's recording."""

import subprocess
import sys
import zipfile

import pytest

from modhost import SyncHost
from modhost.cli.last_run import keep_last_run
from modhost.tower import Tower
from tests.loader.index.conftest import run

PURSE = """
local limit = mod.settings.limit
mod.game.hero.mover:add_hook { on_step_end = function()
  local gold, seen = mod.game.hero.gold, { limit = limit, "a" }
  if gold > limit then error("too much gold") end
end }
"""


@pytest.fixture
def tape(mods, tmp_path, monkeypatch):
    mods.write("purse/mod.toml", "[settings]\nlimit = 5")
    mods.write("purse/main.lua", PURSE)
    mods.write("settings.toml", "[purse]\nlimit = 15")
    gild = "function() h.gold = h.gold + 10 end"
    mods.write("midas.lua", f"h = mod.game.hero h.mover:add_hook {{ on_step_end = {gild} }}")
    mods.write("idle.lua", "")
    mods.write("snake.py", "")
    with SyncHost(Tower(), mods, record=tmp_path / "tape") as host:
        for line in ("up", "down", "up"):
            host.command(line)
    (tmp_path / "desk" / "mods").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "desk")
    return tmp_path / "tape"


def test_the_missing_mods_are_named_first(tape):
    for command in ("replay", "bisect"):
        assert run(command, tape).startswith("These recorded mods are missing here: idle, midas,")


@pytest.mark.usefixtures("no_sandbox")
def test_a_missing_mod_is_named_once_and_an_untrusted_one_is_not_called_missing(tape):
    with zipfile.ZipFile("mods/snake.zip", "w") as archive:
        archive.writestr("snake/main.py", "")
    output = run("replay", tape)
    assert (output.count("idle"), output.count("missing")) == (1, 1)
    assert "missing here: idle, midas, purse." in output
    assert "is not trusted. If you trust its author, run: modhost trust snake" in output
    run("trust", "snake")
    assert "not trusted" not in run("replay", tape)


def test_each_fault_is_shown_with_its_locals(tape):
    output = run("replay", tape, "--as-recorded", "--trust")
    assert output.startswith("step 3 (down")
    assert '    gold = 20\n        seen = { "a", limit = 15 }' in output


@pytest.mark.usefixtures("no_sandbox")
def test_bisect_finds_the_pair_among_the_recorded_mods(tape):
    assert run("bisect", tape, "--as-recorded", "--no-python").endswith("causes it: midas, purse\n")
    assert "--trust" in run("bisect", tape, "--as-recorded")


def test_the_extracted_mods_play_the_same_and_a_fix_cures_the_fault(tape, tmp_path):
    assert "waits for modhost trust ID: snake" in run("replay", tape, "--extract", "out")
    assert "not an empty folder" in run("replay", tape, "--extract", "out")
    assert "step 3 (down" in run("replay", tape, "--mods", "out")
    assert "too much gold" in run("replay", tape, "--with", "out/purse", "--no-python")
    fixed = PURSE.replace('error("too much gold")', "mod.game.hero.gold = limit")
    (tmp_path / "desk/out/purse/main.lua").write_text(fixed)
    output = run("replay", tape, "--with", "out/purse", "--no-python")
    assert "gold: recorded 20, now 15" in output
    assert output.endswith("All 5 steps play with no fault.\n")


def test_until_hands_over_the_console(tape):
    command = [sys.executable, "-m", "modhost.cli", "replay", tape, "--as-recorded", "--trust"]
    typed = "lua purse limit, mod.game.hero.gold\nleft\n"
    done = subprocess.run([*command, "--until", "2"], input=typed, capture_output=True, text=True)
    assert "15\t10\n" in done.stdout
    assert "too much gold" in done.stdout.partition("15\t10")[2]


def test_the_last_five_runs_are_kept(user_folder, mods):
    for n in range(7):
        with keep_last_run(is_recorded=True) as file:
            file.write_text(str(n))
    assert sorted(each.read_text() for each in user_folder.glob("*.jsonl")) == list("23456")
