import anyio
import pytest

from modhost import ModError, Replay, SyncHost
from modhost.tower import Tower
from tests.host.cast import LANGUAGES

GUARD = {
    "lua": """
        local function hail()
          mod:say("Who goes there?", "Guard")
          mod:say("Speak up.")
          local choice = mod:ask("Well?", { "A friend", "Nobody" })
          mod.storage.choice = choice
          return "you chose " .. choice
        end
        mod:command("hail", hail)
        mod:command("both", function() mod:spawn(hail) mod:spawn(hail) end)
        mod:command("soon", function() mod:spawn(hail) end)
        local function count() mod.storage.count = (mod.storage.count or 0) + 1 end
        mod:script("tale", { mod.actions.say("One"), count, mod.actions.say("Two") })
        mod:script("nested", { mod.actions.say("One"), hail, mod.actions.say("Two") })
        mod:command("play", function(name) mod:play(name) end)
        """,
    "py": """
        from modhost.services import say
        def awake(mod):
            async def hail():
                await mod.say("Who goes there?", "Guard")
                await mod.say("Speak up.")
                choice = mod.storage["choice"] = await mod.ask("Well?", ["A friend", "Nobody"])
                return f"you chose {choice}"
            def count(by=1):
                mod.storage["count"] = mod.storage.get("count", 0) + by
            mod.command("hail", hail)
            mod.command("both", lambda: (mod.spawn(hail), mod.spawn(hail)) and None)
            mod.command("soon", lambda: mod.spawn(hail) and None)
            mod.script("tale", [say("One"), count, say("Two")])
            mod.script("nested", [say("One"), hail, say("Two")])
            mod.command("play", lambda name: mod.play(name) and None)
        """,
}
LINES = ["Who goes there?", "Speak up.", "Well?"]


@pytest.fixture(params=LANGUAGES)
def guard(request, mods):
    mods.write(f"guard.{request.param}", GUARD[request.param])


@pytest.fixture
def host(guard, start):
    return start(Tower())


def shown(host):
    return (run := host.scripts.current) and run.line and run.line.text


def answer(host, *lines):
    return [host.command(line) or shown(host) for line in lines]


def test_a_command_gives_the_console_back_and_goes_on_with_each_answer(host, log):
    assert answer(host, "hail", "next", "next", "choose 2") == [*LINES, None]
    assert (host.mods["guard"].storage, host.faults) == ({"choice": 2}, [])
    assert "[guard] you chose 2" in log()


def test_it_holds_the_hero_for_longer_than_any_budget_and_undo_stays_out(host):
    answer(host, "hail", "next")
    for _ in range(40):
        host.tick(100)
    assert "in a conversation" in host.command("up")
    assert "nothing to step back to" in host.command("back")
    assert answer(host, "next", "choose 1", "up") == ["Well?", None, None]
    assert host.faults == []


def test_skip_goes_to_the_menu(host):
    assert answer(host, "hail", "skip") == [LINES[0], "Well?"]


def test_conversations_queue_behind_a_script_and_each_other(host):
    seen = answer(host, "play tale", "both", "next", "next", *["next", "next", "choose 1"] * 2)
    assert seen == ["One", "One", "Two", *LINES, *LINES, None]


def test_a_save_by_hand_is_refused_and_an_autosave_is_put_off(host, tmp_path):
    auto = tmp_path / "auto.json"
    host.command("hail")
    assert "finish the conversation first" in host.command(f"save {tmp_path / 'hand.json'}")
    assert host.run(lambda: host.context.save(auto) and None) is None
    host.command("wait 100")
    answer(host, "next", "next")
    assert list(tmp_path.glob("*.json")) == []
    host.command("choose 2")
    host.restore(auto)
    assert host.mods["guard"].storage == {"choice": 2}


def test_an_autosave_that_was_put_off_does_not_save_another_game(host, tmp_path, log):
    host.command("hail")
    host.run(lambda: host.context.save(tmp_path / "auto.json") and None)
    host.new_game()
    host.command("wait 2")
    assert (shown(host), list(tmp_path.glob("*.json"))) == (None, [])
    assert any("not saved" in line for line in log())


@pytest.mark.parametrize("end", ["unload guard", "reload guard"])
def test_it_ends_with_its_mod(end, host):
    answer(host, "both", end)
    assert (shown(host), host.snapshot() is not None, host.faults) == (None, True, [])


def test_where_nothing_shows_it_a_save_cancels_it_in_the_end(guard, start, game, log):
    host = start()
    host.command("soon")
    with pytest.raises(ModError, match="finish the conversation first"):
        host.snapshot()
    host.tick(31)
    host.snapshot()
    assert (shown(host), host.clock.tasks, host.faults) == (None, {}, [])
    assert any("nothing shows the dialogue" in line for line in log())


def test_a_game_that_looks_for_lines_is_waited_for(guard, start):
    host = start()
    host.command("soon")
    host.tick(31)
    assert shown(host) == LINES[0]
    with pytest.raises(ModError, match="finish the conversation first"):
        host.snapshot()


def test_a_scripts_function_is_saved_and_undone_as_any_action(host):
    assert answer(host, "play tale", "next") == ["One", "Two"]
    host.restore(host.snapshot())
    assert (shown(host), host.mods["guard"].storage) == ("Two", {"count": 1})
    assert answer(host, "next", "play tale", "next", "back") == [None, "One", "Two", "One"]
    assert (host.mods["guard"].storage, host.faults) == ({"count": 1}, [])


def test_a_scripts_function_may_hold_a_conversation(host):
    seen = answer(host, "play nested", "next", "next", "next", "choose 1", "back")
    assert (seen, host.mods["guard"].storage) == (["One", *LINES, "Two", "One"], {})


def test_a_trigger_can_ask_and_its_step_goes_on(mods, start):
    mods.write(
        "toll.lua",
        """
        local hero = mod.game.hero
        mod.game.executor:bind({ hero.map, hero.x, hero.y - 1 }, "enter", function()
          if mod:ask("Pay?", { "Yes", "No" }) == 1 then hero.gold = hero.gold + 5 end
        end)
        """,
    )
    host = start(Tower())
    gold = host.game.hero.gold
    assert answer(host, "up 2", "choose 1") == ["Pay?", None]
    assert (host.game.hero.gold - gold, host.faults) == (5, [])


def test_a_recording_has_it(guard, mods, tmp_path):
    with SyncHost(Tower(), mods, record=tmp_path / "run.jsonl") as host:
        answer(host, "hail", "next", f"save {tmp_path / 'no.json'}", "next", "choose 2")
        host.snapshot()

    async def play():
        async with Replay(tmp_path / "run.jsonl", Tower(), mods) as replay:
            return await replay.play(), dict(replay.host.mods["guard"].storage)

    assert anyio.run(play) == (None, {"choice": 2})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("mod:say('hi')", "has to wait"),
        ("mod:spawn(function() mod:ask('hm', {}) end)", "at least one"),
        ("mod:spawn(function() mod:ask('hm', 'yes') end)", "must be a list"),
    ],
)
def test_a_mistake_names_its_line(source, message, mods, start):
    mods.write("m.lua", source)
    [fault] = start().faults
    assert (fault.where, message in fault.message) == (mods.line("m.lua", 1), True)


def test_awake_cannot_ask(mods, start):
    mods.write("m.py", "async def awake(mod):\n    await mod.say('hi')")
    [fault] = start().faults
    assert (fault.where, "mod.spawn" in fault.message) == (mods.line("m.py", 2), True)
