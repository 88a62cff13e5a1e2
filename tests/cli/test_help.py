import re
import tomllib
from pathlib import Path

from typer.testing import CliRunner

from modhost.cli import app


def shown(*arguments):
    result = CliRunner().invoke(app, arguments, terminal_width=200)
    assert result.exit_code == 0
    return result.output


def test_version_is_the_projects():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert shown("--version") == f"modhost {project['project']['version']}\n"


def test_every_option_and_argument_is_explained_and_shows_no_python_type():
    commands = re.findall(r"^  (\w+)  ", shown("--help").partition("Commands:")[2], re.MULTILINE)
    assert {"run", "install", "bisect"} <= set(commands)
    for command in commands:
        text = shown(command, "--help")
        assert not re.search(r"<[a-z]|[{}]|\[\[|\bx[<>]", text), text
        for row in re.findall(r"^  (?:-|\[|[A-Z]{2}).*", text, re.MULTILINE):
            assert re.search(r"\S  +\w.*\.", row), f"{command}: {row}"
