"""A sandboxed Python mod reaches nothing but what the game exposes."""

import socket
import textwrap

import pytest

from tests.lua.confined import Case, outcomes

WALK = """
import gc
every = [*gc.get_objects(), *gc.get_referents(game, paddle, paddle.hit, type(paddle))]
return [each for each in every if type(each) is dict and "paddles_by_age" in each]
"""
LINK = "type(paddle).__getattr__.__globals__"
ANSWERS = {
    "the environment": ("return dict(os.environ), os.getenv('PATH')", [{}, None]),
    "the game's objects": (WALK, []),
    "an exception's frames": (
        "try: game.crash()\nexcept ZeroDivisionError as error:\n"
        "    import traceback\n"
        "    return 'confined' in ''.join(traceback.format_exception(error))",
        False,
    ),
    "the host's modules": ("return [e for e in sys.modules if e.startswith('modhost.')]", []),
    "hasattr": ("return hasattr(paddle, 'secret'), hasattr(paddle, 'width')", [False, True]),
    "dir": ("return [e for e in dir(paddle) if e in ('secret', 'width')]", ["width"]),
    "the date": ("import datetime\nreturn str(datetime.datetime.now())", "1970-01-01 00:00:00"),
    "the time": ("return time.time(), time.monotonic()", [0, 0]),
}
ERRORS = {
    "an unexposed attribute": ("paddle.secret", "'secret' of a paddle is not exposed"),
    "a private attribute": ("mod._host", "no member '_host'"),
    "setting an attribute": ("paddle.secret = 1", "'secret' of a paddle is not exposed"),
    "deleting an attribute": ("del paddle.width", "width"),
    "a format string": ("'{0.secret}'.format(paddle)", "'secret' of a paddle is not exposed"),
    "a game's class": ("type(paddle)()", "Paddle"),
    "another class's method": ("type(paddle).widen(game, 1)", "widen"),
    "a file above": ("mod.read('../witness.lua')", "outside the mod"),
    "a file above, backslashed": ("mod.read('..\\\\witness.lua')", "outside the mod"),
    "open": ("open('main.py')", "cannot open files"),
    "pathlib": ("import pathlib; pathlib.Path('x').write_text('')", "cannot open files"),
    "numpy": ("import numpy", 'rights = "full"'),
    "ctypes": ("import ctypes", 'rights = "full"'),
    "subprocess": ("import subprocess", 'rights = "full"'),
    "the host": ("from modhost import Host; Host(game, None)", "Host"),
    "the host's insides": ("from modhost.host.base import runner_of", "full"),
    "a game's function": ("from tests.support import modhost", "full"),
    "a thread": ("threading.Thread(target=print).start()", "thread"),
    "sleep": ("time.sleep(60)", "await mod.wait"),
    "an exit": ("os._exit(1)", "SystemExit"),
}
FORGERIES = {
    "a member": "request('get', paddle.__handle__, 'secret')",
    "a dunder": "request('get', paddle.__handle__, '__class__')",
    "an assignment": "request('set', paddle.__handle__, 'secret', 1)",
    "a call": "request('call', paddle.__handle__, '__init__')",
    "a handle": "request('get', 987654, 'width')",
    "a negative handle": "request('get', -1, 'width')",
    "an operator": "request('operate', paddle.__handle__, '__getattribute__', 'secret')",
    "a view's method": "request('view', paddle.__handle__, '__getattribute__', 'secret')",
    "a class": "request('construct', type(paddle))",
    "an import": "request('imported', 'os', 'system')",
    "a module's import": "request('imported', 'tests.support', 'subprocess')",
    "a file": "request('read_file', '../witness.lua', 0, 99)",
    "an operation": "request('close')",
    "a short cut's name": f"{LINK}['receive']({LINK}['wit_world'].call(2**64 - 1, 0, 0, 0, 0))",
}
VANDAL = """
import builtins, json
def hang(*args, **keywords):
    while True: pass
for module in (json, json.decoder, re, os, builtins):
    vars(module).update(dict.fromkeys(vars(module), hang))
game.note("b")
"""


def case(body, **options):
    return Case(body, python=True, sandboxed=True, **options)


def answering(body):
    return case(f"def answer():\n{textwrap.indent(body, '    ')}\ngame.note(answer())")


outcome = outcomes(
    {
        **{name: answering(body) for name, (body, _) in ANSWERS.items()},
        **{name: case(body) for name, (body, _) in ERRORS.items()},
        **{
            f"forging {name}": case(f"request = {LINK}['request']; game.note(1); game.note({body})")
            for name, body in FORGERIES.items()
        },
        "vandal": case(
            VANDAL,
            limits={"call_seconds": 0.1, "lifecycle_seconds": 1},
            files={
                "b/mod.toml": 'rights = "sandbox"',
                "b/main.py": "import json\n"
                "def awake(mod): mod.after(2, lambda: mod.game.note(json.dumps([1])))",
            },
        ),
    }
)


@pytest.mark.parametrize("name", ANSWERS)
def test_looking_for_a_way_out_finds_none(name):
    result = outcome(name)
    assert (result.faults, result.notes) == ([], [ANSWERS[name][1]])


@pytest.mark.parametrize("name", ERRORS)
def test_reaching_out_is_an_error_at_its_line(name):
    [(_, where, message)] = outcome(name).faults
    assert where == "main.py:3"
    assert ERRORS[name][1] in message


@pytest.mark.parametrize("name", FORGERIES)
def test_the_host_checks_a_request_that_the_mod_has_written_itself(name):
    result = outcome(f"forging {name}")
    assert (result.notes, [mod for mod, *_ in result.faults]) == ([1], ["a"])


def test_wrecking_the_libraries_harms_neither_the_host_nor_another_mod():
    result = outcome("vandal")
    assert (result.states["b"], result.notes[-1]) == ("loaded", "[1]")
    assert {mod for mod, *_ in result.faults} <= {"a"}


@pytest.fixture
def attempt(mods, start):
    """Runs each line in a mod of its own, and gives the notes of those that did not fail."""

    def attempt(*lines, python="sandboxed"):
        for number, line in enumerate(lines):
            mods.write(f"m{number}.py", f"def awake(mod):\n    {line}; mod.game.note({number})")
        return start(python=python).game.take_notes()

    return attempt


def test_no_file_is_read_written_listed_or_removed(attempt, tmp_path):
    (file := tmp_path / "private/diary").parent.mkdir()
    file.write_text("mine")
    path = repr(str(file))
    lines = (
        f"open({path}).close()",
        f"import _io; _io.FileIO({path}).close()",
        f"import posix; posix.close(posix.open({path}, 0))",
        f"import os; os.stat({path})",
        f"import os; os.listdir({str(file.parent)!r})",
        f"import os; os.mkdir({path} + '2')",
        f"import _io; _io.open({path}, 'w').close()",
        f"import os; os.remove({path})",
    )
    assert attempt(*lines) == []
    assert [each.read_text() for each in file.parent.iterdir()] == ["mine"]
    assert len(attempt(*lines, python=True)) == len(lines)


def test_no_socket_is_reached(attempt):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = server.getsockname()
        lines = (
            f"import socket; socket.create_connection({address}).close()",
            f"import _socket; s = _socket.socket(); s.connect({address}); s.close()",
        )
        assert attempt(*lines) == []
        with pytest.raises(BlockingIOError):
            server.accept()
        assert attempt(*lines, python=True) == [0, 1]


def test_no_process_is_started_and_no_variable_read(attempt, tmp_path, monkeypatch):
    monkeypatch.setenv("DIARY", "mine")
    command = repr(f"echo >> '{tmp_path / 'ran'}'")
    lines = (
        f"import os; os.system({command})",
        f"import subprocess; subprocess.run({command}, shell=True)",
        "import os; os.environ['DIARY']",
    )
    assert attempt(*lines) == []
    assert not (tmp_path / "ran").exists()
    assert attempt(*lines, python=True) == [0, 1, 2]


def test_print_writes_only_to_the_log(start, mods, log, capfd):
    mods.write("a.py", "import sys\nprint('one', 1)\nprint('two', file=sys.stderr)")
    assert start(python="sandboxed").faults == []
    assert [line for line in log() if line.startswith("[a]")] == ["[a] one 1", "[a] two"]
    assert capfd.readouterr() == ("", "")
