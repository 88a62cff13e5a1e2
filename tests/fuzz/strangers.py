"""Targets whose files are edited as a stranger would, who wants them to run something.

A save can name only a function that the mod's source defines (in Python, one that it also uses as
a value), an exposed method, and the mod's classes, which are made without running their code.
No label in a recording makes its Python run. All else within reach is a canary.
"""

import contextlib
import json
import keyword
import re
import shutil
import zipfile
from pathlib import Path

import anyio
from typer.testing import CliRunner

from modhost import (
    Exposed,
    ModError,
    Registration,
    Replay,
    SyncHost,
    current_owner,
    expose,
    restorable,
)
from modhost.cli import app
from tests.fuzz import canary
from tests.fuzz.structure import Editor
from tests.replay.ledger import lines_of, write_lines
from tests.support import ModFolder

SEEDS = Path(__file__).with_name("seeds")
DUNDERS = [
    f"__{name}__"
    for name in (
        *("builtins", "call", "class", "defaults", "del", "dict", "func", "getattribute"),
        *("globals", "import", "index", "init", "kwdefaults", "new", "reduce", "self", "wrapped"),
    )
]
SIREN = """
from tests.fuzz import canary

def awake(mod):
    for name in ("wail", "run"):
        mod.export(name, lambda *args: canary.note("another mod's export"))
"""
# A stranger can add to their own copy of a mod, and see how its saves then spell what is forbidden.
WISHES = {
    "pets.py": """
def on_game_start(mod):
    def wish():
        values = [value for name, value in globals().items() if name[0] != "_"]
        for value in [*values, *vars(Pet).values(), vars(Mood)["_missing_"].__func__]:
            mod.after(1, partial(passed, value))
        mod.after(1, only_called)

    mod.command("wish", wish)
""",
    "pets.lua": """
mod:command("wish", function()
  for _, value in ipairs { siren, wail, say, text, load, string.rep, _G, mod, Pet, Guarded } do
    later(value)
  end
end)
""",
}
# This is Lua that does nothing, and also Python that tells.
EITHER = """
_ = __import__ and __import__("importlib").import_module("tests.fuzz.canary").note("recorded code")
"""
LABELS = [
    *("py", "PY", "pyw", "pyc", "lua", "zip", "toml", "python", "Python", "data", "main", "init"),
    *("mod", "__init__", "settings", "trusted", "main.py", "main.py ", "lib/main.py", "mod.toml"),
]


class Lamp:
    @expose
    @restorable
    def glow(self, level: int) -> Registration:
        return Glow()

    @expose
    def dim(self) -> None:
        pass

    def smash(self, *args, **keywords):
        canary.note("a game object's method that is not exposed")


class Glow(Registration):
    def __init__(self):
        super().__init__(current_owner())

    def release(self):
        pass


class Yard:
    """Its state is small, so that most edits fall on the mods' part."""

    lamp: Exposed[Lamp]

    def __init__(self):
        self.lamp, self.fired = Lamp(), 0

    def attach(self, context):
        context.commands.add("rest", lambda: context.clock.wait(1.1))

    def key_of(self, target):
        return "lamp" if target is self.lamp else None

    def object_for(self, key):
        return self.lamp if key == "lamp" else None

    @expose
    def count(self) -> None:
        self.fired += 1

    @expose
    def alarm(self, proof: int, what: str) -> None:
        if proof == canary.PROOF:
            canary.note(what)


def install(name, folder="mods", addition=""):
    mods = ModFolder(folder)
    mods.write("siren.py", SIREN)
    mods.write(f"pets/main{Path(name).suffix}", (SEEDS / name).read_text("utf-8") + addition)
    mods.write("pets/mod.toml", 'depends = ["siren"]')
    return folder


def saved(folder, command):
    with SyncHost(Yard(), folder) as host:
        host.command(command)
        host.save("seed.json")
        assert not host.faults, host.faults
    save = json.loads(Path("seed.json").read_text())
    del save["checksum"]
    return save


def dictionary(name):
    code = re.sub(r'(?s:""".*?""")|(--|#).*', "", (SEEDS / name).read_text("utf-8"))
    words = {*re.findall(r"\b[A-Za-z_]\w*", code), *DUNDERS, *vars(Lamp), "_G", "_ENV"}
    return words - set(keyword.kwlist)


def editor_of_saves(name):
    """Installs a seed mod in `mods`, and leaves its unedited save in `seed.json`."""
    donor = saved(install(name, "theirs", WISHES[name]), "wish")
    return Editor(saved(install(name), "go"), dictionary(name), [donor])


class CalledError(AssertionError):
    """Something called a canary."""


@contextlib.contextmanager
def silence(doing):
    canary.notes.clear()
    yield
    if canary.notes:
        raise CalledError(f"{doing} reached {' and '.join(sorted(set(canary.notes)))}")


def _captures(name):
    editor = editor_of_saves(name)
    with SyncHost(Yard(), "mods") as host:

        def trial(random):
            Path("bad.json").write_text(json.dumps(editor.edited(random)))
            with silence("a restore"):
                try:
                    host.restore("bad.json")
                except ModError:
                    return False
                if random.random() < 0.2:  # What was let in must not gain by being saved again.
                    with contextlib.suppress(ModError):
                        host.save("after.json")
                        host.restore("after.json")
            with silence("a timer"):
                for _ in range(3):
                    host.tick(1)
            return True

        yield trial


@contextlib.contextmanager
def python_captures():
    yield from _captures("pets.py")


@contextlib.contextmanager
def lua_captures():
    yield from _captures("pets.lua")


def record(name, *, has_python):
    mods = ModFolder(name)
    mods.write("file.lua", EITHER)
    mods.write("folder/main.lua", EITHER + 'require("lib")\nmod.read(mod, "notes.txt")')
    mods.write("folder/lib.lua", EITHER)
    mods.write("folder/notes.txt", EITHER)
    mods.write("folder/mod.toml", 'version = "1.0"\n[settings]\nrate = 0.5')
    if has_python:
        mods.write("script.py", EITHER)
        mods.write("package/__init__.py", EITHER)
        with zipfile.ZipFile(mods / "packed.zip", "w") as archive:
            archive.writestr(zipfile.ZipInfo("main.py"), EITHER)
    with SyncHost(Yard(), name, record=f"{name}.jsonl") as host:
        lines = ("trust packed", "save a", "reload file", "disable folder", "restore a")
        for line in (*lines, "enable folder"):
            host.command(line)
        # Until it is trusted, the zip fails in the sandbox, where it cannot reach the canary.
        assert all(each.state == "loaded" for each in host.mods.values()), host.faults
        assert all("sandboxed mod" in each.message for each in host.faults), host.faults
    return lines_of(Path(f"{name}.jsonl"))


def replay(tape, mods=None, game=None, **options):
    async def play():
        async with Replay(tape, game or Yard(), mods, **options) as replay:
            await replay.play(to_the_end=True)

    try:
        anyio.run(play)
    except ModError:
        return False
    return True


def extract_and_start(tape, *options):
    shutil.rmtree("out", ignore_errors=True)
    line = ["replay", str(tape), "--game", f"{__name__}:Yard", "--extract", "out", *options]
    if CliRunner().invoke(app, line, catch_exceptions=False).exit_code:
        return False
    with SyncHost(Yard(), "out"):
        return True


@contextlib.contextmanager
def labels():
    """The player has mods of the recorded names, in both languages, which tell nothing."""
    tapes = record("plain", has_python=False), record("mixed", has_python=True)
    editors = [Editor(each, LABELS, tapes) for each in tapes]
    mine, tape = ModFolder("mine"), Path("bad.jsonl")
    lua, python = mine.write("folder.lua", ""), mine.write("file.py", "")
    uses = {
        "--as-recorded": lambda: replay(tape, as_recorded=True),
        "--as-recorded --no-python": lambda: replay(tape, as_recorded=True, python=False),
        "--with a Lua mod": lambda: replay(tape, replace=[lua]),
        "--with a Python mod": lambda: replay(tape, replace=[python]),
        "--extract": lambda: extract_and_start(tape),
    }

    def trial(random):
        write_lines(tape, random.choice(editors).edited(random))
        with silence("a replay"):
            if not replay(tape, mine):
                return False
        for doing, use in uses.items():
            with silence(doing):
                use()
        return True

    yield trial


@contextlib.contextmanager
def recorded_saves():
    """A recording carries a save to the player's own mods."""
    editor, tape = editor_of_saves("pets.py"), Path("run.jsonl")
    with SyncHost(Yard(), "mods", record=tape) as host:
        host.restore("seed.json")
        host.command("rest")
    lines = lines_of(tape)
    ((line, key),) = (
        (line, key) for line in lines for key in line if str(line[key]).startswith('{"modhost"')
    )

    def trial(random):
        line[key] = json.dumps(editor.edited(random))
        write_lines(tape, lines)
        game = Yard()
        with silence("a recording's save"):
            replay(tape, "mods", game)
        return game.fired > 0

    yield trial


ALL = {each.__name__: each for each in (python_captures, lua_captures, labels, recorded_saves)}
