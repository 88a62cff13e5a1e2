import random
import shutil
import zipfile

import pytest

from modhost import Limits, ModError
from tests.replay.ledger import lines_of, on_earn, replayed

LUCK = on_earn("game.gold = game.gold + math.random(%d)")
SPIN = "function on_tick() if mod.game.gold > 1 then for _ = 1, 1e5 do end end\n%s end"


def test_recording_has_the_seed_mods_settings_and_each_step_as_it_goes(recording, mods, tape):
    mods.write("luck/main.lua", LUCK % 9)
    mods.write("luck/mod.toml", 'version = "1.2"\n[settings.odds]\ndefault = 5')
    with recording(seed=7) as host:
        host.command("work 1")
        host.unload("luck")
        heading, *lines = lines_of(tape)
    copy = next(line for line in lines if line["kind"] == "copy")
    assert (heading["seed"], copy["manifest"]["version"]) == (7, "1.2")
    assert copy["settings"] == {"odds": 5}
    checks = [line for line in lines if "hash" in line]
    assert [line.get("operation") for line in checks] == ["start", None, "unload"]
    assert checks[1]["time"] == pytest.approx(0.1, abs=0.02)
    assert checks[0]["hash"] != checks[1]["hash"]


def test_each_source_is_kept_once_and_one_that_never_ran_is_not(recording, mods, tape):
    mods.write("shy/main.lua", "-- never runs")
    mods.write("shy/mod.toml", 'depends = ["absent"]')
    with recording() as host:
        for sides in (6, 20, 6, 20):
            mods.write("luck.lua", LUCK % sides)
            host.reload("luck")
            host.reload("luck")
    texts = [line["text"] for line in lines_of(tape) if line.get("kind") == "blob"]
    assert texts == [LUCK % 6, LUCK % 20]


def test_varying_tick_lengths_replay_exactly(recording, mods, tape):
    mods.write(
        "drift.lua", "function on_tick(mod, dt) mod.storage.t = (mod.storage.t or 0) + dt end"
    )
    lengths = random.Random(1)
    with recording() as host:
        for _ in range(20):
            host.tick(lengths.choice([0, 1, 1e-9, lengths.random()]))
            host.command("work 1")
    replay = replayed(tape, mods)
    assert replay.mismatch is None
    assert replay.host.mods["drift"].storage == host.mods["drift"].storage


def test_edits_of_data_files_and_zips_replay_with_the_folder_gone(recording, mods, tape, tmp_path):
    reader = "local n = assert(tonumber(mod:read('n.txt'))) mod:read_bytes('art.bin')\n"
    mods.write("data/main.lua", reader + on_earn("game.gold = game.gold + n"))
    mods.write("data/art.bin", b"\xff\x00")
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        archive.writestr("main.lua", LUCK % 1000)
    with recording() as host:
        for number in ("10", "200", "broken", "3000"):
            mods.write("data/n.txt", number)
            host.rescan()
            host.command("earn")
        for line in (
            "install packed.zip",
            "earn",
            "disable packed",
            "earn",
            "enable packed",
            "earn",
        ):
            host.command(line)
    shutil.rmtree(mods)
    replay = replayed(tape)
    assert (replay.mismatch, replay.host.game.gold) == (None, host.game.gold)
    assert host.game.gold > 12_000


def test_budget_stop_comes_at_the_same_tick_where_the_budget_is_larger(record, mods, tape):
    mods.write("slow.lua", SPIN % "mod.game.share = 1")
    mods.write("paid.lua", on_earn("mod.storage.seen = mod:api('slow') ~= nil"))
    host = record("work 4", limits=Limits(call_instructions=20_000))
    replay = replayed(tape)
    assert [fault.is_stop for fault in replay.recording.faults] == [True]
    assert replay.mismatch is None
    assert replay.host.mods["paid"].storage == host.mods["paid"].storage == {"seen": False}


def test_text_that_is_not_utf8_is_recorded_and_replayed(record, mods, tape):
    mods.write("odd.lua", on_earn(r"mod.storage['\255'] = '\254' error('\253')"))
    record("earn", "earn \udcff", "load \udcff")
    assert replayed(tape).mismatch is None


def test_recording_cut_at_any_byte_replays_up_to_the_cut(record, mods, tape):
    mods.write("luck.lua", LUCK % 9)
    record("earn", "work 2", "reload luck", "earn")
    whole, steps = tape.read_bytes(), set()
    for length in range(whole.index(b'{"kind":"command"'), len(whole) - 2, 29):
        tape.write_bytes(whole[:length])
        replay = replayed(tape)
        assert replay.mismatch is None
        assert replay.notes() == ["the recording is cut short, as by a crash."]
        steps.add(replay.current.number)
    assert steps == {1, 2, 3, 4, 5}


def test_command_that_was_running_at_the_cut_is_played_on(record, mods, tape):
    record("work 3")
    tape.write_bytes(tape.read_bytes().partition(b'{"kind":"finished"')[0])
    mods.write("late.lua", on_earn("assert(game.gold < 3)"))
    assert replayed(tape, mods).mismatch.fault.where == mods.line("late.lua", 2)


def test_recording_past_its_size_limit_ends_and_the_game_goes_on(record, tape, log):
    limits = Limits(save_bytes=1500)
    assert record(*["work 1"] * 20, limits=limits).game.gold == 20
    assert sum("no longer recorded" in line for line in log()) == 1
    replay = replayed(tape, limits=limits)
    assert replay.mismatch is None
    assert 0 < replay.host.game.gold < 20


def test_recording_ends_after_a_hundred_hours_and_the_game_goes_on(recording, tape, log):
    with recording() as host:
        host.command("work 5")
        host.clock.ticks = 21_600_000 - 1
        host.tick()
        assert log() == []
        host.tick()
        assert "too many ticks in a recording (the limit is 21,600,000)" in log()[0]
        host.command("work 15")
    assert (host.game.gold, len(log())) == (20, 1)
    replay = replayed(tape)
    assert (replay.mismatch, replay.host.game.gold) == (None, 5)


def test_recording_over_another_kind_of_file_is_refused(record, tape):
    tape.write_text("my diary")
    with pytest.raises(ModError, match="is not a recording"):
        record()
    assert tape.read_text() == "my diary"
