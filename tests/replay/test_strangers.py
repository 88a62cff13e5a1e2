"""A recording may come from anyone."""

import base64
import copy
import random
import struct
import tracemalloc
import zipfile

import pytest

from modhost import ModError, Replay, SyncHost
from tests.loader.index.conftest import run
from tests.replay.ledger import Ledger, lines_of, on_earn, replayed, write_lines

MARKER = "open('ran', 'w').close()"
LEDGER = ["--game", "tests.replay.ledger:Ledger"]
CHECK = {"tick": 0, "time": 0.0, "hash": "", "changes": {}}


def files_in(*folders):
    return {f: f.read_bytes() for folder in folders for f in folder.rglob("*") if f.is_file()}


def forge(tape, *lines):
    *before, end = lines_of(tape)
    write_lines(tape, [*before, *lines, end])


def operation(name, **fields):
    return {"kind": "operation", "operation": name, **CHECK, **fields}


@pytest.mark.usefixtures("no_sandbox")
def test_recorded_python_runs_only_with_trust(record, mods, tape, tmp_path):
    mods.write("snake.py", MARKER)
    record("earn")
    (tmp_path / "ran").unlink()
    with pytest.raises(ModError, match=r"full rights: snake\..*--trust"):
        replayed(tape)
    replayed(tape, python=False, trust=True)
    assert not (tmp_path / "ran").exists()
    assert replayed(tape, trust=True).mismatch is None
    assert (tmp_path / "ran").exists()


@pytest.mark.usefixtures("no_sandbox")
def test_python_passed_off_as_lua_or_as_data_does_not_run(record, mods, tape, tmp_path):
    mods.write("snake.py", MARKER)
    record("earn")
    (tmp_path / "ran").unlink()
    lines = lines_of(tape)
    for key, value in [("language", "lua"), ("are_source", False)]:
        write_lines(tape, [{**line, key: value} if key in line else line for line in lines])
        assert replayed(tape).host.mods["snake"].last_working is None
    assert not (tmp_path / "ran").exists()


@pytest.mark.usefixtures("sandbox")
def test_with_the_sandbox_recorded_python_runs_there_whatever_the_file_says(
    record, mods, tape, tmp_path
):
    mods.write("snake.py", MARKER)
    record("earn")
    (tmp_path / "ran").unlink()
    lines = lines_of(tape)
    for key, value in [("python", True), ("trusted", [1]), ("sandboxed", [])]:
        write_lines(tape, [{**line, key: value} if key in line else line for line in lines])
        assert "cannot open files" in replayed(tape).host.mods["snake"].problem
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("as_recorded", [False, True])
def test_forged_lines_and_operations_touch_no_file_and_wake_no_python(
    record, mods, tape, tmp_path, user_folder, as_recorded
):
    with zipfile.ZipFile(mods / "packed.zip", "w") as archive:
        archive.writestr("main.py", MARKER)
    mods.write("plain.lua", "")
    mods.write("off.py", "")
    record("disable off")
    record()
    mods.write("off.py", MARKER)
    (tmp_path / "new.lua").write_text("")
    lines = ["save x.json", "\ufeffSAVE x.json", ":save x.json", "install new.lua", "trust packed"]
    lines += ["disable plain", "enable off", "lua plain io.open('x', 'w')"]
    names = ["save", "install", "trust", "enable", "load", "reload", "disable", "restore", "start"]
    forge(
        tape,
        *({"kind": "command", "tick": 0, "number": 1, "line": line} for line in lines),
        *(
            operation(name, id=id, trusted=[1, 2, 3])
            for id in ("packed", "off", "new.lua", "../x.json")
            for name in names
        ),
    )
    before = files_in(tmp_path, user_folder)
    replay = replayed(tape, None if as_recorded else mods, to_the_end=True)
    assert replay.done
    assert files_in(tmp_path, user_folder) == before


def test_recorded_paths_lead_to_no_real_file(record, mods, tape, tmp_path):
    (tmp_path / "secret.txt").write_text("7")
    mods.write("spy/main.lua", "mod.storage.read = pcall(mod.read, mod, 'secret.txt')")
    record()
    place = {"root": str(tmp_path), "path": str(tmp_path)}
    write_lines(tape, [line | place if "root" in line else line for line in lines_of(tape)])
    assert replayed(tape).host.mods["spy"].storage == {"read": False}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"kind": "pace", "tick": 10**12, "dt": 1.0}, "tick"),
        ({"kind": "pace", "tick": 0, "dt": -1.0}, "dt"),
        ({"kind": "pace", "tick": 0, "dt": 1e308}, "dt"),
        ({"kind": "files", "number": 9, "are_source": True, "sha256": {}}, "defines 9"),
        (
            {
                "kind": "copy",
                "number": 1,
                "id": "a",
                "path": "",
                "manifest": {"version": "1", "depends": 3},
            },
            "depends",
        ),
        ({"kind": "shell"}, "shell"),
        (operation("exec"), "operation"),
        ([], "dictionary"),
    ],
)
def test_absurd_line_is_refused_with_its_number(record, tape, line, cause):
    record()
    forge(tape, line)
    with pytest.raises(ModError, match=f"run.jsonl:3: this recording is damaged .*{cause}"):
        replayed(tape)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"format":3', b'"format":4', "newer format 4"),
        (b"Ledger", b"Chess", "another game, Chess"),
        (b'"recording"', b'"save"', "It is a save"),
        (b'{"modhost"', b"\x89PNG", "not a modhost recording"),
        (b'"start"', b'"load"', "before the game had started"),
        (b'{"kind":"command"', b"[" * 100_000, ":3: this recording is damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_foreign_or_damaged_file_says_why(record, tape, old, new, words):
    record("earn")
    tape.write_bytes(tape.read_bytes().replace(old, new))
    with pytest.raises(ModError, match=words):
        replayed(tape)


def test_recording_saved_by_a_windows_editor_plays(record, tape):
    record("earn")
    tape.write_bytes(b"\xef\xbb\xbf" + tape.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert replayed(tape).mismatch is None


ODD = [None, True, -1, 0, 2, 300, 10**30, 1e308, "", "luck", "../..", "\0", "\udcff", "python"]
ODD += ["main.py", "save", [], [1], [9], ["luck"], ["> 1"], {}, {"luck": []}, {"$": "inf"}]


def mutate(lines, dice):
    spot = lines
    while True:
        key = dice.choice(list(spot) if isinstance(spot, dict) else range(len(spot)))
        deeper = dice.random() < (0.9 if spot is lines else 0.7)
        if not (deeper and spot[key] and isinstance(spot[key], dict | list)):
            break
        spot = spot[key]
    if dice.random() < 0.15:
        del spot[key]
    else:
        alike = [value for value in ODD if type(value) is type(spot[key])]
        choices = lines if spot is lines else alike if dice.random() < 0.7 else ODD
        spot[key] = copy.deepcopy(dice.choice(choices or ODD))


def test_mutated_recording_ends_in_a_clear_error_or_a_result(record, mods, tape, tmp_path):
    mods.write("luck/main.lua", "mod:every(0.1, function() end)\n" + on_earn("math.random(9)"))
    mods.write("luck/mod.toml", 'optional_depends = ["x"]\n[settings.odds]\ndefault = 5')
    record("work 1", "save s.json", "reload luck", "restore s.json", "disable luck", "earn")
    original, dice, outcomes = lines_of(tape), random.Random(7), set()
    before = files_in(tmp_path).keys()
    for round in range(150):
        mutate(lines := copy.deepcopy(original), dice)
        write_lines(tape, lines)
        try:
            replay = replayed(tape, mods if round % 3 == 0 else None)
        except ModError as error:
            outcomes.add("refused" if str(error).startswith(str(tape)) else str(error))
        else:
            replay.notes()
            words = str(replay.mismatch)
            outcomes.add(words if "the game: " in words else bool(replay.mismatch))
    assert outcomes == {"refused", True, False}
    assert files_in(tmp_path).keys() == before


@pytest.mark.parametrize("label", ["python", "lua", "data"])
@pytest.mark.usefixtures("no_sandbox")
def test_extracted_python_waits_for_trust_whatever_its_label(
    record, mods, tape, tmp_path, label, start
):
    mods.write("snake.py", MARKER)
    record("earn")
    (tmp_path / "ran").unlink()
    lines = lines_of(tape)
    write_lines(tape, [e | {"language": label} if e.get("kind") == "copy" else e for e in lines])
    assert "waits for modhost trust" in run("replay", tape, "--extract", "out", *LEDGER)
    with SyncHost(Ledger(), "out") as host:
        host.command("enable snake")
        assert (host.mods["snake"].state, (tmp_path / "ran").exists()) == ("waiting", False)
        host.trust("snake")
    assert (tmp_path / "ran").exists()


def test_a_recording_that_repeats_one_file_is_refused_before_it_fills_the_disk(
    record, mods, tape, tmp_path
):
    mods.write("big/main.lua", "--" + "x" * 100_000)
    record()
    lines = lines_of(tape)
    files = next(each for each in lines if each.get("kind") == "files")
    files["sha256"] |= {f"{n}.lua": files["sha256"]["main.lua"] for n in range(900)}
    write_lines(tape, lines)
    assert "too many times as large" in run("replay", tape, "--extract", "out", *LEDGER)
    assert not (tmp_path / "out").exists()


def many_restores(lines):
    at = next(n for n, each in enumerate(lines) if each.get("operation") == "restore")
    blob = next(each for each in lines if each.get("sha256") == lines[at]["save_blob"])
    blob["text"] += " " * 500_000
    lines[at : at + 1] = [lines[at]] * 200


def many_ticks(lines):
    dts = base64.b64encode(struct.pack("<2d", 0.01, 0.02) * 30_000).decode()
    lines[-1] = {"kind": "paces", "tick": lines[-1]["tick"], "dts": dts}


@pytest.mark.parametrize("edit", [many_restores, many_ticks])
def test_opening_a_recording_takes_memory_in_proportion_to_it(record, tape, edit):
    record("save slot.json", "restore slot.json")
    edit(lines := lines_of(tape))
    write_lines(tape, lines)
    tracemalloc.start()
    try:
        Replay(tape, Ledger(), None, as_recorded=True)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 15 * tape.stat().st_size
