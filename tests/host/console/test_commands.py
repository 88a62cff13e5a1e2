import pytest


def test_a_mods_command_gets_words_may_wait_and_leaves_with_the_mod(mods, start):
    mods.write(
        "a.lua", "mod:command('say', function(...) mod:wait(1) return table.concat({...}, '|') end)"
    )
    host = start()
    assert (
        host.command("""  SAY don't "two words" C:\\dir 'a b'""") == "don't|two words|C:\\dir|a b"
    )
    assert host.clock.now == pytest.approx(1)
    host.unload("a")
    assert host.command("say").startswith("there is no command 'say'.")


def test_the_wrong_number_of_words_gives_the_usage_and_no_fault(mods, start):
    mods.write(
        "a.py", "def awake(mod): mod.command('give', lambda item, count='1': item * int(count))"
    )
    host = start()
    assert (host.command("give x 2"), host.command("give")) == ("xx", "usage: give ITEM [COUNT]")
    assert host.faults == []


def test_a_command_that_raises_is_a_fault_but_is_never_switched_off(mods, start):
    mods.write("a.py", "def awake(mod):\n    mod.command('half', lambda n: int(n) / 2)")
    host = start()
    for _ in range(6):
        assert host.command("half x").startswith(f"a: {mods.line('a.py', 2)}: ValueError")
    assert host.command("half 3") == "1.5"


def test_the_later_mod_answers_to_a_shared_name_and_each_to_its_own(mods, start):
    for id in "ab":
        mods.write(f"{id}.lua", "mod:command('who', function() return mod.id end)")
    host = start()
    assert (host.command("who"), host.command("a:who")) == ("b", "a")
    host.unload("b")
    assert host.command("who") == "a"


def test_a_mod_cannot_take_the_games_command(mods, start):
    mods.write("a.lua", "mod:command('unload', print)")
    assert "game's own" in start().faults[0].message


def test_a_reply_stays_text(mods, start):
    mods.write("a.lua", r"mod:command('x', function() return '\27]0;title\7\xff' end)")
    assert start().command("x") == "\ufffd]0;title\ufffd\ufffd"


def test_the_console_lists_loads_and_explains(mods, start):
    mods.write("good.lua", "mod.game.paddle:add_hook { on_hit = print }")
    mods.write("bad.py", "def awake(mod):\n    helper()\ndef helper():\n    1 / 0")
    host = start()
    assert [line.split()[:2] for line in host.command("mods").splitlines()] == [
        ["bad", "failed"],
        ["good", "loaded"],
    ]
    assert host.command("hooks") == "good: on_hit on paddle"
    assert host.command("faults").splitlines()[1:] == [
        f"    {mods.line('bad.py', 4)}: in helper",
        f"    {mods.line('bad.py', 2)}: in awake",
    ]
    assert host.command("unload good") == "good unloaded"
    assert host.command("hooks") == "no mod has a hook"
    assert host.command("load god") == "there is no mod 'god'. Did you mean 'good'?"
    assert "ZeroDivisionError" in host.command("reload bad")
    assert "reload ID" in host.command("help")
    assert (host.command("quit"), host.quit_requested) == ("", True)


@pytest.mark.parametrize("word", ["", "x", "-1", "nan"])
def test_wait_refuses_an_invalid_duration(start, word):
    assert start().command(f"wait {word}").startswith("usage: wait SECONDS")


@pytest.mark.parametrize("word", ["86401", "inf", "1e30"])
def test_wait_refuses_more_than_a_day(start, word):
    assert "(the limit is 86,400)" in start().command(f"wait {word}")


def test_the_last_parameter_takes_the_rest_even_if_the_usage_is_shortened(start):
    names = [f"{'p' * 200}{number}" for number in range(6)]
    host = start()
    host.commands.add("last", eval(f"lambda {', '.join(names)}: {names[-1]}"), rest=True)
    assert host.command("last 1 2 3 4 5 6  7") == "6  7"
