"""The files that are kept of the last runs."""

import subprocess
import sys


def test_games_at_once_each_keep_their_last_run(start, tmp_path, user_folder):
    (tmp_path / "echo.lua").write_text("mod:command('echo', function(word) print(word) end)")

    def play(word):
        session = start(terminal=False)
        session.type(f"echo {word}\n")
        session.expect(f"[echo] {word}")
        return session

    def files_with(word):
        return {path.name for path in user_folder.glob("l*") if word in path.read_text("utf-8")}

    first, second = play("walrus"), play("narwhal")
    assert b"last-run-2.jsonl" in second.seen
    first.process.kill()
    first.process.wait()
    second.type("quit\n")
    assert second.exit_status() == 0
    assert files_with("walrus") == {"last-run.jsonl", "last-run.log"}
    assert files_with("narwhal") == {"last-run-2.jsonl", "last-run-2.log"}

    command = [sys.executable, "-m", "modhost.cli", "replay", "--mods", tmp_path]
    replay = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "last-run-2.jsonl" in replay.stderr

    assert b"another game" not in play("beluga").seen
    assert files_with("beluga") == {"last-run.jsonl", "last-run.log"}


def test_a_run_recorded_elsewhere_keeps_its_log_and_the_run_before_it(mods, tmp_path, user_folder):
    mods.write("echo.lua", "mod:command('echo', function(word) print(word) end)")

    def modhost(*arguments, typed=""):
        command = [sys.executable, "-m", "modhost.cli", *arguments]
        return subprocess.run(
            command, input=typed, capture_output=True, text=True, check=True, cwd=tmp_path
        )

    def files_with(word):
        return {path.name for path in user_folder.iterdir() if word in path.read_text("utf-8")}

    modhost("run", typed="echo walrus\n")
    modhost("run", "--record", "run.jsonl", typed="echo narwhal\n")
    assert "narwhal" in (tmp_path / "run.jsonl").read_text("utf-8")
    assert files_with("narwhal") == {"last-run.log"}
    assert "earlier-run-1.jsonl" in modhost("replay").stderr

    modhost("run")
    assert files_with("narwhal") == {"earlier-run-1.log"}
    assert files_with("walrus") == {"earlier-run-2.jsonl", "earlier-run-2.log"}
