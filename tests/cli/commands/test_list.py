import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from modhost.cli import app
from tests.loader.packing import fill, zipped


@pytest.fixture
def modhost(mods):
    def call(*arguments, status=0):
        result = CliRunner().invoke(
            app, [*arguments, "--mods", str(mods.path)], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output

    return call


def listed(modhost, *options):
    return {mod["id"]: mod for mod in json.loads(modhost("list", "--json", *options))["mods"]}


def test_list_shows_order_versions_rights_and_problems_and_runs_nothing(mods, modhost, tmp_path):
    mods.write("z-1.2.py", f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    fill(
        mods, {"a/main.lua": "error('ran')", "a/mod.toml": 'depends = ["z"]', "bad.lua": "--\nx ="}
    )
    fill(mods, {"off.py": "", "settings.toml": 'disabled = ["off"]'})
    bad, problem, *rest = modhost("list").splitlines()
    assert [" ".join(line.split()) for line in (bad, *rest)] == [
        "bad failed - Lua",
        "off disabled - Python, full rights",
        "z ready 1.2 Python, full rights",
        "a ready - Lua",
    ]
    assert problem.strip().startswith(mods.line("bad.lua", 2))
    assert not (tmp_path / "ran").exists()


def test_list_as_json_with_no_python_tells_what_waits(mods, modhost):
    fill(mods, {"snake.py": "", "settings.toml": "oops"})
    assert listed(modhost, "--no-python")["snake"] == {
        "id": "snake",
        "state": "waiting",
        "version": "0",
        "language": "python",
        "full_rights": True,
        "sandboxed": False,
        "description": "",
        "path": str(mods / "snake.py"),
        "problems": ["it is a Python mod, and Python mods are switched off."],
    }
    assert mods.line("settings.toml", 1) in modhost("list")


def test_list_shows_a_mods_text_as_text(mods, modhost):
    fill(mods, {"a/main.lua": "", "a/mod.toml": '"[red]\\u001b]0;\\nb ready" = 1'})
    assert "'[red]\ufffd]0;\n    b ready'" in modhost("list")


def test_list_keeps_the_problem_of_each_of_many_mods(mods, modhost):
    fill(mods, {f"m{number}.zip": "" for number in range(210)})
    assert {len(mod["problems"]) for mod in listed(modhost).values()} == {1}


def test_list_of_an_empty_folder_says_so_and_of_none_fails(mods, modhost):
    assert "no mods in" in modhost("list")
    mods.path.rmdir()
    assert "--mods" in modhost("list", status=2)


@pytest.mark.usefixtures("no_sandbox")
def test_trust_makes_zipped_python_ready_and_refuses_all_else(mods, modhost):
    fill(mods, {"snake.zip": zipped({"main.py": "1 / 0"}), "plain.lua": "", "cut.zip": ""})
    assert listed(modhost)["snake"]["state"] == "waiting"
    assert "full rights" in modhost("trust", "snake")
    assert listed(modhost)["snake"]["state"] == "ready"
    assert "Did you mean 'snake'" in modhost("trust", "snak", status=1)
    assert "needs no trust" in modhost("trust", "plain", status=1)
    assert "is empty" in modhost("trust", "cut", status=1)


def test_run_with_no_python_runs_only_lua(mods):
    fill(mods, {"a.py": "print('python ran')", "b.lua": "mod:log('lua ran')"})
    command = [sys.executable, "-m", "modhost.cli", "run", "--no-python", "--mods", mods]
    output = subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    assert "[b] lua ran" in output
    assert "python ran" not in output
