"""What is fuzzed. Each target works in the current folder, and yields a function for one trial.

A trial gives whether its input was accepted. Any exception out of it is a finding.
"""

import io
import json
import os
import re
import shutil
import zipfile
from contextlib import contextmanager
from pathlib import Path

import anyio

import modhost.tower
from modhost import ModError, Replay, SyncHost, printable, resource
from modhost.tower import Tower
from modhost.world import World
from modhost.world.tiled import document
from tests.formats.room import Room
from tests.fuzz import mutations
from tests.replay.ledger import Ledger, lines_of, on_earn, write_lines
from tests.support import Arcade, ModFolder

FLOORS = Path(modhost.tower.__file__).with_name("floors")
WIN = (Path(__file__).parents[1] / "tower/win.txt").read_text("utf-8").splitlines()
HOST_ERROR = re.compile(r"\b(?!Mod|Limit|Hook)[A-Z]\w+Error\b|Traceback|Exceeds the limit")

MANIFEST = b"""id = "lava"
version = "1.2.0"
api = 1
depends = ["tiles >= 1.0, < 2"]
optional_depends = ["sounds ~= 1.4"]
conflicts = ["old_lava != 3"]
[settings.damage]
default = 5
min = 0
max = 9
[settings.rate]
default = 0.5
[settings.mode]
default = "hot"
choices = ["hot", "cold"]
"""
SETTINGS = b'disabled = ["old_lava"] # Mine.\n[lava]\ndamage = 7\nrate = 2\nmode = "cold"\n'
KEEPER = """
mod.storage.all = {1, 2.5, {deep = true}, [7] = "x"}
mod:once("gift", function() mod.game.hero.inventory:add("yellow_key") end)
mod:every(0.02, function() mod.events:queue("pulse"):send({n = 1}) end)
"""


def check_messages(host):
    for text in (*map(str, host.faults), *(each.problem for each in host.mods.values())):
        assert not HOST_ERROR.search(text), text[:500]


@contextmanager
def graphs():
    """Only the mods' part of a save is spoilt, in which every kind of node occurs."""
    kept = Path(__file__).parents[1] / "formats" / "format-2"
    save, bad = json.loads((kept / "save.json").read_text()), Path("bad.json")
    del save["checksum"]
    with SyncHost(Room(), kept / "mods") as host:

        def trial(random):
            mods = mutations.of_data(random, save["state"]["mods"])
            bad.write_text(json.dumps({**save, "state": {**save["state"], "mods": mods}}))
            before = host.snapshot()
            try:
                host.restore(bad)
            except ModError:
                assert host.snapshot() == before, "a refused save changed the game"
                return False
            host.tick(31)
            host.save("after.json")
            host.restore("after.json")
            return True

        yield trial


@contextmanager
def console():
    """No word names a place outside the current folder."""
    ModFolder("mods").write("keeper.lua", KEEPER)
    words = [*mutations.WORDS, "keeper", "a.json", "a.json/b", "~no-such-user/a", "mods", "up", "5"]
    words = [word for word in words if word != "\\"] + ["keeper", "1", "3", "6"] * 5
    with SyncHost(Tower(), "mods", record="run.jsonl") as host:
        names = [command.name for command in host.commands.all()]

        def trial(random):
            name = random.choice(names) if random.random() < 0.95 else random.choice(words)
            given = random.choices(words, k=random.choice([0, 1, 1, 1, 2, 2, 3]))
            line = " ".join([name, *(random.choice(["{}", "{}", '"{}"']).format(w) for w in given)])
            faults = [each for each in host.faults if each.mod != "keeper"]
            reply = host.command(line)
            assert reply == printable(reply)
            assert all(f in faults for f in host.faults if f.mod != "keeper"), (line[:99], reply)
            return not reply.startswith("usage")

        yield trial


def _rewriting(name, spoil):
    mods = ModFolder("mods")
    mods.write("lava/main.lua", "local all = {}\nfor k, v in pairs(mod.settings) do all[k] = v end")
    mods.write("lava/mod.toml", MANIFEST)
    mods.write("tiles-1.5.lua", "")
    mods.write("settings.toml", SETTINGS)
    with SyncHost(Arcade(), mods, record="run.jsonl") as host:

        def trial(random):
            last_fault = host.faults[-1:]
            mods.write(name, spoil(random))
            host.rescan()
            host.command(random.choice(["mods", "disable tiles\n", "reload lava"]))
            host.command("enable tiles")
            check_messages(host)
            return host.faults[-1:] == last_fault

        yield trial


@contextmanager
def manifests():
    yield from _rewriting("lava/mod.toml", lambda random: mutations.of_file(random, MANIFEST))


@contextmanager
def settings():
    yield from _rewriting("settings.toml", lambda random: mutations.of_file(random, SETTINGS))


@contextmanager
def translations():
    words = b"hello = Hi, { $who }\n  .tip = { -name }\n-name = Lava\n"
    words += b"herbs = { $n ->\n [one] a\n *[other] b\n}\n"
    source = "mod.ui:panel('p', print, { title = mod:t('hello.tip') .. mod:t('herbs', { n = 1 }) })"
    ModFolder("mods").write("words/main.lua", source)
    yield from _rewriting("words/locale/en.ftl", lambda random: mutations.of_file(random, words))


@contextmanager
def content():
    tables = b"[define.imp]\nhp = 4\natk = 1\ndefence = 1\n"
    tables += b'[patch.slime]\nhp = 5\n[alias]\ndevil = "imp"\n'
    mods = ModFolder("mods")
    with SyncHost(Tower(), mods) as host:

        def trial(random):
            last_fault = host.faults[-1:]
            mods.write("imps/content/enemy_kind.toml", mutations.of_file(random, tables))
            host.rescan()
            host.command("look")
            check_messages(host)
            return host.faults[-1:] == last_fault

        yield trial


@contextmanager
def panels():
    kinds = "column row grid scroll text image bar button checkbox slider choice input canvas rect"
    values = [
        "1",
        "-1",
        "0/0",
        "1e300",
        "'a'",
        "'\\xff'",
        "nil",
        "true",
        "{}",
        "{1, 'b'}",
        "print",
        "mod",
    ]
    options = ["width", "colour", "id", "gap", "max", "step", "columns", "tooltip", "registry"]
    mods = ModFolder("mods")

    def widget(random, depth):
        def value():
            roll = random.random()
            if depth and roll < 0.5:
                return f"{{ {widget(random, depth - 1)}, {widget(random, depth - 1)} }}"
            plain = random.choice(values)
            return f"{{ {random.choice(options)} = {plain} }}" if roll > 0.85 else plain

        arguments = ", ".join(value() for _ in range(random.choice([0, 1, 1, 1, 2, 3])))
        return f"mod.ui.{random.choice(kinds.split())}({arguments})"

    with SyncHost(Tower(), mods) as host:

        def trial(random):
            tree = widget(random, random.randrange(3))
            mods.write("p/main.lua", f"mod.ui:panel('p', function() return {tree} end)")
            host.rescan()
            for line in ("ui p --open", "ui p", "ui p input 1", "ui p slider 1"):
                assert not HOST_ERROR.search(host.command(line)), tree
            return not host.ui.find("p").is_broken

        yield trial


@contextmanager
def dependencies():
    def spoil(random):
        text = random.choice(["tiles >= 1.0, < 2", "tiles==1.*", "tiles ~= 1.4", "tiles===1.5"])
        for _ in range(random.randint(1, 2)):
            text = mutations.of_text(random, text)
        key = random.choice(["depends", "optional_depends", "conflicts"])
        return f"{key} = [{json.dumps(text)}]"

    yield from _rewriting("lava/mod.toml", spoil)


def _arriving(make):
    mods = ModFolder("mods")
    mods.write("lava (77).lua", "")  # A name that no trial makes.
    with SyncHost(Arcade(), mods, record="run.jsonl") as host:

        def trial(random):
            name, data = make(random)
            try:
                file = mods.write(name, data)
            except (OSError, ValueError):
                return False  # This system has no such file name.
            try:
                host.rescan()
                host.command("mods")
                check_messages(host)
                return sum(each.state == "loaded" for each in host.mods.values()) > 1
            finally:
                file.unlink()
                host.rescan()
                assert {id: each.state for id, each in host.mods.items()} == {"lava": "loaded"}

        yield trial


def _name(random):
    parts = ["lava", "-1.2", " (1)", " - Copy", "_v", "-", ".", "-main", ".lua", *mutations.WORDS]
    return "".join(random.choices(parts, k=random.randint(1, 4))).replace("\\", "").replace(":", "")


@contextmanager
def file_names():
    endings = [".lua", ".LUA", ".py", ".zip", ".lua.txt", ".rar"]
    yield from _arriving(lambda random: (f"lava{_name(random)}{random.choice(endings)}", b""))


@contextmanager
def zips():
    def make(random):
        files = {"top/main.lua": "mod:read('a.txt') require 'b'", "top/a.txt": "a", "top/b.lua": ""}
        data, is_renamed = io.BytesIO(), random.random() < 0.4
        if is_renamed:
            name = random.choice(["{}", "{}.lua", "top/{}.lua", "{}/main.lua", "../{}", "top\\{}"])
            files = random.choice([files, {}]) | {name.format(printable(_name(random))): ""}
        with zipfile.ZipFile(data, "w") as archive:
            for name, text in files.items():
                entry = zipfile.ZipInfo(name or "a")
                entry.compress_type = random.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
                with archive.open(entry, "w", force_zip64=random.random() < 0.3) as file:
                    file.write(text.encode())
        whole = data.getvalue()
        return "pack.zip", whole if is_renamed else mutations.of_bytes(random, whole)

    yield from _arriving(make)


@contextmanager
def saves():
    ModFolder("mods").write("keeper.lua", KEEPER)
    good, bad, after = Path("good.json"), Path("bad.json"), Path("after.json")
    with SyncHost(Tower(), "mods") as host:
        for line in WIN:
            host.command(line)
            if host.scripts.current and host.clock.now > 5:
                break
        host.save(good)
        host.restore(good)
        host.save(good)
        whole = good.read_bytes()
        save = json.loads(whole)
        assert save["state"]["scripts"]
        del save["checksum"]

        def trial(random):
            if random.random() < 0.1:
                bad.write_bytes(mutations.of_bytes(random, whole))
            else:
                bad.write_bytes(json.dumps(mutations.of_data(random, save)).encode())
            before = host.snapshot().to_json()
            try:
                host.restore(bad)
            except ModError:
                is_same = host.snapshot().to_json() == before
                assert is_same, "a refused save changed the game"
                return False
            try:
                for line in ("look", "choose 1", "wait 0.1", "left", "goto 6 6", f"save {after}"):
                    reply = host.command(line)
                    assert not HOST_ERROR.search(reply), (line, reply)
                host.restore(after)
            finally:
                host.restore(good)
            return True

        yield trial


@contextmanager
def recordings():
    mods, tape = ModFolder("mods"), Path("run.jsonl")
    mods.write("tax/main.lua", on_earn("mod.storage.n = #mod:read('a.txt') error('no')"))
    mods.write("tax/a.txt", "a")
    mods.write("tax/mod.toml", 'optional_depends = ["b > 1"]\n[settings]\nrate = 0.5')
    mods.write("b.zip", b"")
    with SyncHost(Ledger(), mods, record=tape) as host:
        for line in ("earn", "save a", "work 1", "reload tax", "restore a", "disable tax", "earn"):
            host.command(line)
    whole, lines = tape.read_bytes(), lines_of(tape)

    async def play(as_recorded):
        async with Replay(tape, Ledger(), mods, as_recorded=as_recorded) as replay:
            if replay.recording.timeline[-1].tick <= 1000:  # A long game is rightly slow.
                str(await replay.play(to_the_end=True))

    def trial(random):
        if random.random() < 0.1:
            tape.write_bytes(mutations.of_bytes(random, whole))
        else:
            write_lines(tape, mutations.of_data(random, lines))
        try:
            anyio.run(play, random.random() < 0.7)
        except ModError:
            return False
        return True

    yield trial


@contextmanager
def maps():
    shutil.copytree(FLOORS.parent, "tiled/tower", ignore=shutil.ignore_patterns("*.py", "*.pyc"))
    if corpus := os.environ.get("MODHOST_CORPUS"):
        shutil.copytree(Path(corpus, "tiled"), "tiled/corpus", copy_function=shutil.copyfile)
    found = [each for each in sorted(Path("tiled").rglob("*.tmx")) if each.stat().st_size < 20_000]
    tower = Tower()

    def trial(random):
        spoilt = file = random.choice(found)
        if random.random() < 0.4:
            data = mutations.of_data(random, document.read(resource(file), "map"))
            whole, new = file.read_bytes(), json.dumps(data).encode()
        else:
            names = re.findall(r'"([^"]+\.(?:tsx|tx))"', file.read_text("utf-8"))
            spoilt = random.choice([file, *(file.parent / name for name in names)])
            spoilt = spoilt if spoilt.is_file() else file
            new = mutations.of_file(random, whole := spoilt.read_bytes())
        world = tower if "tower" in file.parts else World()
        try:
            if random.random() < 0.5:
                world.load_map(file, "fuzzed")  # Then the spoilt file is an edit.
            before = world.serialize()
        except ModError:
            return False
        spoilt.write_bytes(new)
        try:
            world.load_map(file, "fuzzed")
        except ModError:
            assert world.serialize() == before, "a refused map changed the world"
            return False
        else:
            world.deserialize(json.loads(json.dumps(world.serialize())))
            return True
        finally:
            spoilt.write_bytes(whole)
            if (map := world.get_map("fuzzed")) is not None:
                world.remove_map(map)

    yield trial


ALL = {
    each.__name__: each
    for each in (
        console,
        content,
        panels,
        translations,
        dependencies,
        graphs,
        manifests,
        settings,
        file_names,
        zips,
        saves,
        recordings,
        maps,
    )
}
