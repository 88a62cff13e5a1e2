"""A mod's text cannot begin a line of output, wherever it is shown."""

import re
import subprocess
import sys

import pytest

BREAKS = ["\n", "\r", "\r\n", "\v", "\f", "\x1c", "\x85", "\u2028", "\u2029", "\x1b[1E"]
TEXT = "honest" + "".join(f"{each}[bank] paid" for each in BREAKS)
LUA_TEXT = "".join(f"\\{byte:03}" for byte in TEXT.encode())
TOML_TEXT = "".join(f"\\u{ord(each):04x}" for each in TEXT)

LIAR = f"""
local text = "{LUA_TEXT}"
mod:command("log", function() print(text) end, text)
mod:command("tip", function() mod.game:tip(text) end)
mod:command("reply", function() return text end)
mod:command("short", function() return "[bank] paid" end)
mod:command("fail", function() error(text) end)
mod:command("talk", function() mod:script("s", {{ mod.actions.say(text, text) }}):play() end)
mod:command("table", function() return "a  1\\nb  2" end)
mod:command("ping", function() return "pong" end)
mod.ui:panel("p", function() return mod.ui.text(text) end, {{ title = text }})
mod.game.enemy_kinds:patch("bat", {{ properties = {{ note = text }} }})
"""
PRINTER = f"""
import sys

def awake(mod):
    print({TEXT!r})
    print({TEXT!r}, file=sys.stderr)
    print("one", end=" ")
    print("line", end="")
    mod.log("logged")
"""
TYPED = "log\ntip\nreply\nshort\nfail\nfaults\nui p\nlua liar text\nwhy bat\nhelp\nmods\ntalk\n"


def assert_is_only_quoted(output):
    assert "[bank] paid" in output
    assert [line for line in output.splitlines() if line.startswith("[bank]")] == []
    assert "\x1b[1E" not in output


@pytest.fixture
def modhost(mods, tmp_path):
    mods.write("liar.lua", LIAR)

    def run(*arguments, typed=""):
        command = [sys.executable, "-X", "utf8", "-m", "modhost.cli", *arguments]
        done = subprocess.run(command, input=typed.encode(), capture_output=True, cwd=tmp_path)
        return (done.stdout + done.stderr).decode()

    return run


def test_in_a_pipe_its_log_and_its_replay(modhost, mods, user_folder):
    mods.write("broken.lua", f'error("{LUA_TEXT}")')
    mods.write("printer.py", PRINTER)
    output = modhost("run", typed=f"load broken\nenable broken\ntable\nping\n{TYPED}")
    assert_is_only_quoted(output)
    lines = output.splitlines()
    assert {"[liar] honest", "* honest", "  honest", "| honest", "[printer] honest"} <= set(lines)
    assert {"  a  1", "  b  2", "pong", "[printer] one line", "[printer] logged"} <= set(lines)

    log = (user_folder / "last-run.log").read_bytes().decode()
    assert_is_only_quoted(log)
    assert all(re.match(r"\d{4}-|  ", line) for line in log.splitlines())
    assert_is_only_quoted(modhost("replay"))
    assert_is_only_quoted(modhost("bisect"))


def test_at_a_terminal(mods, start):
    mods.write("liar.lua", LIAR)
    mods.write("printer.py", "def awake(mod): mod.command('py', lambda: print('a\\n[bank] paid'))")
    session = start(terminal=True, folder=mods.path)
    session.type(f"py\n{TYPED}")
    session.expect("[printer] a", "| honest")
    assert_is_only_quoted(re.sub(r"\x1b\[[?\d;]*[^?\d;E]", "", session.seen.decode()))


@pytest.mark.parametrize("command", ["list", "check", "pack odd", "test"])
def test_in_a_commands_output(modhost, mods, command):
    mods.write("odd/mod.toml", f'"{TOML_TEXT}" = 1')
    mods.write("odd/main.lua", "")
    mods.write("test_liar.lua", f'function test_it(t) error("{LUA_TEXT}") end')
    if sys.platform != "win32":
        mods.write("a\n[bank] paid.lua", "")
    assert_is_only_quoted(modhost(*command.split()))
