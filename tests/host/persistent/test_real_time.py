"""Persistent data in games that sit idle, are killed, or run at once."""

import contextlib
import subprocess
import sys
import time

import anyio
import pytest

from modhost import Host

GAME = """
import sys
from modhost import SyncHost

class Game:
    save_name = "game"

with SyncHost(Game(), sys.argv[1]) as host:
    print(flush=True)
    input()
    for number in range(int(sys.argv[3])):
        host.command(f"put {sys.argv[2]}{number} {number}")
        host.reload("m")
        print(flush=True)
"""


@pytest.fixture
def launch(mods):
    """Starts a game that, after a line of input, writes `count` keys one by one."""
    with contextlib.ExitStack() as stack:

        def launch(prefix, count, script=GAME):
            command = [sys.executable, "-B", "-c", script, mods, prefix, str(count)]
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            game = stack.enter_context(subprocess.Popen(command, bufsize=0, **pipes))
            stack.callback(game.kill)
            return game

        yield launch


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_change_is_written_while_the_game_never_calls_its_host(mods, start, files):
    mods.write("a.lua", "function on_tick(mod) mod.persistent.x = 1 end")
    mods.write("b.py", "def awake(mod): mod.command('go', lambda: mod.persistent.update(x=1))")
    start(only=["a"]).tick()
    start(only=["b"]).command("go")
    wait_until(lambda: len(files()) == 2)


@pytest.mark.anyio
async def test_a_change_outside_any_tick_or_command_is_written(mods, game, stored):
    mods.write(
        "m.lua", "mod.game.paddle:add_hook { on_hit = function() mod.persistent.hit = true end }"
    )
    async with Host(game, mods):
        game.paddle.hit()
        with anyio.fail_after(30):
            while not stored():
                await anyio.sleep(0.02)


def test_two_games_at_once_lose_no_key(lua_setter, launch, stored):
    games = [launch(prefix, 30) for prefix in "ab"]
    for each in games:
        each.stdout.readline()
    for each in games:
        each.stdin.write(b"\n")
    assert [each.communicate(timeout=120)[1] for each in games] == [b"", b""]
    assert stored() == {f"{prefix}{n}": n for prefix in "ab" for n in range(30)}


@pytest.mark.parametrize(("step", "count"), [("fsync", 2), ("replace", 2), ("unlink", 3)])
def test_a_game_killed_in_a_write_leaves_the_old_file_or_the_new(
    lua_setter, launch, stored, files, step, count
):
    """It stops at one step of its third write, and is killed there."""
    script = f"""
import os, sys
real = os.{step}
def stop(*args, **keywords):
    if globals().get("number") == 2:
        print("now", file=sys.stderr, flush=True)
        input()
    return real(*args, **keywords)
os.{step} = stop
{GAME}"""
    game = launch("a", 5, script)
    game.stdin.write(b"\n")
    assert game.stderr.readline().strip() == b"now"
    game.kill()
    game.wait()
    assert stored() == {f"a{n}": n for n in range(count)}
    assert launch("b", 1).communicate(b"\n", timeout=120)[1] == b""
    assert (len(stored()), list(files()[0].parent.iterdir())) == (count + 1, files())


def test_a_full_disk_gives_one_message_and_the_game_goes_on(lua_setter, launch, stored):
    pytest.importorskip("resource")
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))"
    game = launch("a", 10, limit + GAME)
    [line] = game.communicate(b"\n", timeout=120)[1].splitlines()
    assert (game.returncode, stored()["a0"]) == (0, 0)
    assert b"it cannot be written" in line
