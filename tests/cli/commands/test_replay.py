import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from modhost import SyncHost
from modhost.cli import app
from modhost.tower import Tower

ROOT = Path(__file__).parents[3]
MODHOST = [sys.executable, "-m", "modhost.cli"]

ON_STEP = "local hero = mod.game.hero\nhero.mover:add_hook { on_step_end = function() %s end }"
BONUS = ON_STEP % "hero.gold = hero.gold + %s"
CLOCK = "mod:every(0.03, function() mod.storage.n = (mod.storage.n or 0) + math.random(9) end)"
MAP = """<map version="1.10" orientation="orthogonal" width="%d" height="1" tilewidth="16"
 tileheight="16" nextlayerid="2" nextobjectid="1"><layer id="1" name="ground" width="%d" height="1">
 <data encoding="csv">%s</data></layer></map>"""


def modhost(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.output.splitlines()


def record(mods, tape, lines):
    with SyncHost(Tower(), mods, record=tape) as host:
        for line in lines:
            host.command(line)
    return host


@pytest.fixture
def tape(user_folder):
    return user_folder / "last-run.jsonl"


def test_replay_exits_0_if_all_matches_and_1_with_what_differs_or_faults(mods, tape):
    mods.write("bonus.lua", BONUS % 1)
    record(mods, tape, ["wait 1", "up"])
    replay = ["replay", tape, "--mods", mods.path]
    assert modhost(*replay) == (0, ["All 4 steps match."])
    mods.write("bonus.lua", BONUS % 5)
    status, lines = modhost(*replay)
    assert (status, lines[0]) == (1, "step 3 (up, at 1.00 s) differs:")
    assert re.fullmatch(r"  game\.hero\S*gold: recorded 1, now 5", lines[1])
    mods.write("bonus.lua", BONUS % "nil")
    status, lines = modhost(*replay)
    assert (status, lines[0]) == (1, "step 3 (up, at 1.00 s) faults:")
    assert lines[1].startswith(f"  bonus: {mods.line('bonus.lua', 2)}: ")


@pytest.mark.parametrize("command", ["replay", "bisect"])
def test_missing_recording_exits_2_and_is_named(command):
    status, lines = modhost(command, "nowhere.jsonl")
    assert status == 2
    assert lines[0].startswith("modhost: there is no file nowhere.jsonl")


def test_bisect_shows_progress_and_prints_the_set_last(mods, tape):
    mods.write("lib.lua", "")
    mods.write("other.lua", "")
    mods.write("rich.lua", BONUS % 5)
    mods.write("victim/mod.toml", 'depends = ["lib"]')
    mods.write("victim/main.lua", ON_STEP % "assert(hero.gold == 0)")
    record(mods, tape, ["up"])
    status, lines = modhost("bisect", "--mods", mods.path)
    assert (status, lines[0]) == (0, "replay 1, with 4 mods: the fault")
    assert lines[-1] == "Smallest set that causes it: rich, victim"
    (mods / "rich.lua").unlink()
    assert modhost("bisect", "--mods", mods.path)[0] == 1


def test_record_flag_writes_there_and_a_failed_load_is_shown_once(mods, tmp_path, user_folder):
    mods.write("bad.lua", "error('the load failed')")
    mods.write("cmd.lua", "mod:command('boom', function() error('the command failed') end)")
    command = [*MODHOST, "run", "--mods", mods.path, "--record", tmp_path / "run.jsonl"]
    typed = "load bad\nreload bad\nboom\nload absent\nup\n"
    shown = subprocess.run(command, input=typed, capture_output=True, text=True, check=True).stdout
    assert shown.count("the load failed") == 3  # At the start, and for each command.
    assert shown.count("the command failed") == shown.count("no mod 'absent'") == 1
    assert [path.name for path in user_folder.iterdir()] == ["last-run.log"]
    assert modhost("replay", tmp_path / "run.jsonl", "--as-recorded")[0] == 0


def test_killed_run_leaves_its_log_and_replays_to_a_fault_after_the_last_command(
    start, tmp_path, user_folder
):
    (tmp_path / "late.lua").write_text(ON_STEP % "mod:after(0.3, function() error('boom') end)")
    session = start(terminal=True)
    session.expect("Type help")
    session.type("up\n")
    session.expect("boom")
    session.type("mods\n")
    session.expect("loaded")
    session.process.kill()
    session.process.wait()
    assert "late.lua:2: boom" in (user_folder / "last-run.log").read_text("utf-8")
    status, lines = modhost("replay", "--mods", tmp_path)
    assert (status, lines[0]) == (1, "note: the recording is cut short, as by a crash.")
    assert "late.lua:2: boom" in lines[-1]


@pytest.mark.usefixtures("no_sandbox")
def test_real_time_run_with_live_edits_replays_exactly(start, tmp_path, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    save = elsewhere / "game.json"
    with zipfile.ZipFile(elsewhere / "packed.zip", "w") as archive:
        archive.writestr("main.py", "def on_tick(mod, dt): mod.storage['n'] = mod.random.random()")
    (tmp_path / "clock.lua").write_text(CLOCK)
    (tmp_path / "bonus").mkdir()
    (tmp_path / "bonus/mod.toml").write_text("[settings.size]\ndefault = 1")
    (tmp_path / "bonus/main.lua").write_text(BONUS % "mod.settings.size")
    (tmp_path / "cave").mkdir()
    (tmp_path / "cave/cave.tmx").write_text(MAP % (2, 2, "0,0"))
    (tmp_path / "cave/main.lua").write_text("mod.game:load_map('cave.tmx')")
    session = start(terminal=True)
    session.expect("Type help")

    def edit(name, text, news):
        session.type("up\ndown\n")
        (tmp_path / name).write_text(text) if text else (tmp_path / name).unlink()
        session.expect(news)

    def command(line, reply):
        session.type(f"{line}\n")
        session.expect(reply)

    edit("bonus/main.lua", BONUS % "2 * mod.settings.size", "bonus reloaded")
    command(f"save {save}", "saved to")
    edit("bonus/main.lua", "\nfunction (", "main.lua:2")
    edit("cave/cave.tmx", MAP % (3, 3, "0,0,0"), "cave reloaded")
    edit("bonus/main.lua", BONUS % "mod.settings.size", "bonus reloaded")
    edit("settings.toml", "[bonus]\nsize = 50", "bonus reloaded")
    command(f"install {elsewhere / 'packed.zip'}", "full rights")
    command("trust packed", "packed loaded")
    edit("hog.lua", "mod:after(0.05, function() local _ = ('x'):rep(1e9) end)", "Limits.")
    command(f"restore {save}", "restored")
    command("wait 999", "> wait 999")
    command("\x03mods", "Python, full rights")
    edit("clock.lua", None, "clock unloaded")
    command("quit", "not saved?")
    session.type("y\n")
    assert session.exit_status() == 0

    save.unlink()
    status, lines = modhost("replay", "--mods", tmp_path)
    assert status == 1
    assert lines[0].startswith("These recorded mods are missing here: clock.")
    shutil.rmtree(tmp_path)
    assert modhost("replay", "--as-recorded")[0] == 2
    status, lines = modhost("replay", "--as-recorded", "--trust")
    assert status == 0, lines
    assert int(re.fullmatch(r"All (\d+) steps match.", lines[-1])[1]) > 20
    assert not save.exists()


def test_quit_at_a_terminal_does_not_ask_after_a_save(start, tmp_path):
    session = start(terminal=True)
    session.type(f"up\nsave {tmp_path / 'game.json'}\nwait 0.1\nquit\n")
    assert session.exit_status() == 0
    assert b"saved to" in session.seen
    assert b"not saved?" not in session.seen


def test_recorded_win_with_the_samples_replays_under_any_hash_seed(tape):
    route = (ROOT / "tests/tower/win.txt").read_text("utf-8").splitlines()
    host = record(ROOT / "mods", tape, route)
    assert not host.faults
    assert "The tower is yours. You win!" in host.game.tips
    replays = [
        subprocess.Popen(
            [*MODHOST, "replay", *options],
            env={**os.environ, "PYTHONHASHSEED": seed},
            stdout=subprocess.PIPE,
            text=True,
        )
        for seed, options in [("1", ["--mods", ROOT / "mods"]), ("2", ["--as-recorded", "--trust"])]
    ]
    steps = 2 + sum(bool(line) and not line.startswith("#") for line in route)
    assert [each.communicate()[0] for each in replays] == [f"All {steps} steps match.\n"] * 2
