import anyio
import pytest

from modhost import Host, Replay
from tests.replay.ledger import Ledger, on_earn, replayed

BONUS = on_earn("game.gold = game.gold + %s")


def test_changed_mod_names_the_first_step_that_differs_and_what_differs(record, mods, tape):
    mods.write("bonus.lua", BONUS % 10)
    record("wait 1", "earn", "earn")
    assert replayed(tape, mods).mismatch is None
    mods.write("bonus.lua", BONUS % 20)
    assert str(replayed(tape, mods).mismatch) == (
        "step 3 (earn, at 1.00 s) differs:\n  game.gold: recorded 11, now 21"
    )
    assert replayed(tape).mismatch is None


def test_fault_is_a_mismatch_with_todays_mods_and_a_note_as_recorded(record, mods, tape):
    mods.write("bad.lua", on_earn("error('no')"))
    record("earn")
    mismatch = replayed(tape, mods).mismatch
    assert (mismatch.step.title, mismatch.fault.where) == ("earn", mods.line("bad.lua", 2))
    as_recorded = replayed(tape)
    assert as_recorded.mismatch is None
    assert mods.line("bad.lua", 2) in as_recorded.notes()[0]


def test_todays_mods_get_the_recorded_settings(record, mods, tape):
    mods.write("bonus/main.lua", BONUS % "mod.settings.size")
    mods.write("bonus/mod.toml", "[settings.size]\ndefault = 5")
    record("earn", settings={"bonus": {"size": 70}})
    assert replayed(tape, mods).host.game.gold == 71


def test_notes_say_how_todays_mods_differ(record, mods, tape):
    for name in ("gone.lua", "off.lua", "newer/main.lua"):
        mods.write(name, "")
    record("earn")
    (mods / "gone.lua").unlink()
    mods.write("newer/mod.toml", 'version = "2"')
    mods.write("added.lua", on_earn("mod.storage.own = 1"))
    before = tape.read_bytes()
    record("disable off")
    tape.write_bytes(before)
    replay = replayed(tape, mods)
    assert replay.mismatch is None
    assert replay.missing == ["gone"]
    assert replay.notes() == [
        "added was not in the recording.",
        "newer was version 0, and is 2 now.",
        "off was in the recording, and is disabled now.",
    ]


def test_mod_that_the_run_disabled_plays_until_then(record, mods, tape):
    mods.write("bonus.lua", BONUS % 10)
    record("earn", "disable bonus", "earn")
    replay = replayed(tape, mods)
    assert (replay.mismatch, replay.host.game.gold) == (None, 12)


def test_restore_carries_its_data_and_save_writes_nothing(record, mods, tape, tmp_path):
    mods.write("saver.lua", "function on_save() mod.storage.saved = true end")
    record("work 5", "save old.json")
    record("restore old.json", "earn", "save new.json")
    for save in tmp_path.glob("*.json"):
        save.unlink()
    replay = replayed(tape, mods)
    assert (replay.mismatch, replay.host.game.gold) == (None, 6)
    assert not list(tmp_path.glob("*.json"))


@pytest.fixture
async def replay(tape, mods):
    async with Host(Ledger(), mods, record=tape) as host:
        for line in ("earn", "work 2", "earn"):
            await host.command(line)
    return Replay(tape, Ledger(), mods)


@pytest.mark.anyio
async def test_on_step_is_awaited_before_each_step(replay):
    seen = []

    async def on_step(replay, step):
        await anyio.sleep(0.001)
        seen.append((step.number, step.title, replay.host.game.gold))

    replay.add_hook(on_step=on_step)
    async with replay:
        assert await replay.play() is None
    assert seen == [
        (1, "start", 0),
        (2, "earn", 0),
        (3, "work 2", 1),
        (4, "earn", 3),
        (5, "end", 4),
    ]


@pytest.mark.anyio
async def test_paused_replay_moves_only_by_steps_until_it_is_resumed(replay):
    async with replay:
        replay.pause()
        with anyio.move_on_after(0.04):
            await replay.play()
        for gold in (0, 1, 3):
            assert replay.host.game.gold == gold
            await replay.step()
        replay.resume()
        assert await replay.play() is None
        assert replay.done


@pytest.mark.anyio
async def test_speed_holds_a_replay_to_a_multiple_of_real_time(replay):
    replay.speed = 2
    async with replay:
        began = anyio.current_time()
        await replay.play()
        assert anyio.current_time() - began >= 0.09


@pytest.mark.parametrize(
    ("before", "after"),
    [("1", "1.0"), ("1", "true"), ("{{id=1, n=1}, {id=1}}", "{{id=1}, {id=1}}")],
)
def test_small_change_in_storage_is_a_difference(record, mods, tape, before, after):
    keeper = f"mod.storage.x = {before}\n" + on_earn("mod.storage.x = %s")
    mods.write("keeper.lua", keeper % before)
    record("earn")
    mods.write("keeper.lua", keeper % after)
    assert replayed(tape, mods).mismatch.differences[0].startswith("mod keeper: storage.x")
