import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import SAMPLE_IDS

ROOT = Path(__file__).parents[3]
MODHOST = [sys.executable, "-m", "modhost.cli"]

STEP_BONUS = {
    "bonus.lua": """
function awake(mod)
  local hero = mod.game.hero
  hero.mover:add_hook { on_step_end = function() hero.gold = hero.gold + %d end }
end""",
    "bonus.py": """
def awake(mod):
    def pay(tile):
        tile.gold += %d
    mod.game.hero.mover.add_hook(on_step_end=pay)""",
}


def modhost(*arguments, input=b""):
    done = subprocess.run([*MODHOST, *arguments], input=input, capture_output=True, cwd=ROOT)
    output = (done.stdout + done.stderr).decode(errors="replace")
    assert "Traceback" not in output
    return done.returncode, output


def test_run_from_a_pipe_lists_the_samples_and_draws_the_floor():
    status, output = modhost("run", input=b"mods\nlook\nquit\nhelp\n")
    assert status == 0
    for id in SAMPLE_IDS:
        assert re.search(rf"^{id} +loaded", output, re.MULTILINE)
    assert "##########c @ . ##########" in output
    assert "\x1b" not in output
    assert "leave the game" not in output


def test_run_of_the_manuals_example_prints_what_it_shows():
    manual = (ROOT / "docs/players/playing.md").read_text(encoding="utf-8")
    lines, shown = re.search(r"\$ printf '(.*?)' \| modhost run\n(.*?)```", manual, re.S).groups()
    status, output = modhost("run", input=lines.replace("\\n", "\n").encode())
    assert (status, output.splitlines()) == (0, shown.splitlines())


def test_run_with_untidy_input_goes_on_to_its_end():
    lines = b"\xef\xbb\xbfup\r\n\xff\xfe\n" + b"x" * 2_500_000 + b"\n\nlook"
    status, output = modhost("run", input=lines)
    assert status == 0
    assert output.count("there is no command") == output.count("too many characters") == 1
    assert "(6, 10)" in output


def test_run_with_a_missing_folder_names_it():
    status, output = modhost("run", "--mods", "nowhere")
    assert status == 2
    assert "nowhere" in output


def test_run_into_a_closed_pipe_ends_quietly():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*MODHOST, "run"], cwd=ROOT, **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"look\n")
        process.stdin.flush()
        assert (process.wait(20), process.stderr.read()) == (1, b"")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *MODHOST[1:], "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "tcod", "pygame"}


@pytest.mark.parametrize("terminal", [False, True], ids=["pipe", "terminal"])
def test_mod_dropped_edited_and_deleted_changes_the_running_game(start, tmp_path, terminal):
    session, gold = start(terminal), 0
    session.type("mods\n")
    session.expect("no mods")
    for name, source in STEP_BONUS.items():
        for bonus, news in [(1, "loaded"), (100, "reloaded"), (0, "unloaded")]:
            if bonus:
                (tmp_path / name).write_text(source % bonus)
            else:
                (tmp_path / name).unlink()
            session.expect(f"bonus {news}")
            gold += 2 * bonus
            session.type("up\ndown\nlook\nfaults\n")
            session.expect("no faults")
            assert re.findall(rb"gold (\d+)", session.seen)[-1] == b"%d" % gold
    session.type("quit\n")
    if terminal:
        session.expect("not saved?")
        session.type("n\nquit\n")
        session.expect("not saved?")
        session.type("y\n")
    assert session.exit_status() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_silent_pipe_stops_game_time_and_ends_on_ctrl_c(start, tmp_path):
    (tmp_path / "alarm.lua").write_text("mod:after(0.02, function() print('ring') end)")
    session = start(terminal=False)
    session.type("mods\n")
    session.expect("alarm")
    (tmp_path / "broken.lua").write_text("\nfunction (")
    session.expect("broken.lua:2")
    assert b"ring" not in session.seen
    session.type("wait 1\n")
    session.expect("[alarm] ring")
    session.process.send_signal(signal.SIGINT)
    assert session.exit_status() == 130


@pytest.mark.parametrize("key", ["\x03", "\x04"], ids=["ctrl-c", "ctrl-d"])
def test_terminal_runs_in_real_time_in_colour_and_leaves_on_a_key(start, tmp_path, key):
    (tmp_path / "alarm.lua").write_text(r"mod:after(0.1, function() print('[b]\27[5m') end)")
    session = start(terminal=True)
    session.expect("[alarm] [b]\ufffd[5m")
    session.expect("\x1b[0;33mYY")
    session.type("wait 1000\n")
    session.expect("~")
    session.type("\x03faults\n")
    session.expect("no faults")
    session.type(key)
    assert session.exit_status() == 0


@pytest.mark.parametrize("terminal", [False, True], ids=["pipe", "terminal"])
def test_mods_script_is_shown_and_played(start, tmp_path, terminal):
    (tmp_path / "owl.lua").write_text("""
        local A = mod.actions
        mod:script("hoot", { A.say("Who?", "Owl"), A.wait(0.2), A.menu("Well?", {{"Me", {}}}) })
        mod.game.executor:bind({6, 10}, "enter", "hoot")""")
    session = start(terminal)
    for keys, shown in [("up 3", "| Owl: Who?"), ("next", "1. Me"), ("back", "| Owl: Who?")]:
        session.type(f"{keys}\n")
        session.expect(shown)
    session.type("skip\nchoose 1\nnext\n")
    session.expect("nobody is talking")
