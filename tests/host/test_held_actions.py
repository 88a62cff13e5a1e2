"""A hook cannot keep the game waiting for ever."""

import pytest

from modhost import Limits, PlayerInput, SyncHost
from modhost.tower import Tower

FOREVER = "function()\n while true do mod:wait(1) end end"
PYTHON = "import anyio\ndef awake(mod):\n  async def hold():\n    {}\n  {}"
ON_STEP = "mod.game.hero.mover.add_hook(on_step_end=hold)"
HOLDERS = {
    "a.lua": [
        f"mod.game.hero.mover:add_hook {{ on_step_end = {FOREVER} }}",
        f"mod.game.hero.mover:add_hook {{ on_move_start = {FOREVER} }}",
        f"mod.game.executor:bind(nil, 'enter', {FOREVER})",
    ],
    "a.py": [
        PYTHON.format("await mod.wait(1e9)", ON_STEP),
        PYTHON.format("await anyio.sleep_forever()", ON_STEP),
        PYTHON.format("with anyio.CancelScope(shield=True): await mod.wait(1e9)", ON_STEP),
    ],
}


def seconds(host, count):
    for _ in range(count):
        host.tick(1)


@pytest.fixture
def tower(start):
    def walk(**options):
        host = start(Tower(), **options)
        host.game.hero.mover.step_time = 0
        return host, host.start(host.game.hero.mover.move, ["up"])

    return walk


@pytest.mark.parametrize(("name", "source"), [(n, s) for n in HOLDERS for s in HOLDERS[n]])
def test_it_is_cancelled_after_a_minute_and_the_action_goes_on(name, source, mods, tower):
    mods.write(name, source)
    mods.write("other.lua", "mod:command('ping', function() return 'pong' end)")
    host, move = tower()
    seconds(host, 59)
    assert (move.done, host.faults) == (False, [])
    seconds(host, 6)
    [fault] = host.faults
    assert (fault.mod, fault.where) == ("a", mods.line(name, 2 if name == "a.lua" else 4))
    assert "Limits.action_seconds is 60" in fault.message
    assert (move.result(), host.mods["a"].state, host.command("ping")) == (True, "loaded", "pong")


@pytest.mark.parametrize("wait", ["run:finished()", "while not run.done do mod:wait(1) end"])
def test_waiting_for_the_player_does_not_count(wait, mods, tower):
    source = f"""
        local talk = mod:script("talk", {{ mod.actions.say "Wait." }})
        local function hook() local run = talk:play() {wait} end
        mod.game.hero.mover:add_hook {{ on_step_end = hook }}
    """
    mods.write("a.lua", source)
    host, move = tower()
    seconds(host, 200)
    assert (move.done, host.faults) == (False, [])
    host.command("next")
    seconds(host, 2)
    assert (move.done, host.faults) == (True, [])


def test_a_games_own_prompt_is_waiting_for_the_player(mods, game, start):
    game.answer = PlayerInput()
    mods.write("a.py", "def awake(mod): mod.game.paddle.add_hook(on_break=mod.game.answer.wait)")
    host = start()
    smash = host.start(game.paddle.smash)
    seconds(host, 99)
    assert (smash.done, host.faults) == (False, [])


def test_the_mod_whose_export_never_returns_is_blamed(mods, tower):
    mods.write("lib.lua", f"mod:export('hold', {FOREVER})")
    hook = "function() mod:wait(5) mod:api('lib').hold() mod.storage.went_on = true end"
    mods.write("a.lua", f"mod.game.hero.mover:add_hook {{ on_step_end = {hook} }}")
    host, move = tower()
    seconds(host, 70)
    assert ([each.mod for each in host.faults], move.done) == (["lib"], True)
    assert host.mods["a"].storage == {"went_on": True}


def test_what_nothing_waits_for_may_take_any_time(mods, game, start):
    source = f"mod:spawn({FOREVER}) mod.game.paddle:add_hook {{ on_break = {FOREVER} }}"
    mods.write("a.lua", source)
    host = start()
    host.run(lambda: game.paddle.hooks.on_break(game.paddle) and None)
    seconds(host, 99)
    assert host.faults == []


def test_the_game_can_change_the_limit(mods, game):
    mods.write("a.lua", f"mod.game.paddle:add_hook {{ on_break = {FOREVER} }}")
    with SyncHost(game, mods, limits=Limits(action_seconds=2)) as host:
        host.run(game.paddle.smash)
        assert 2 < host.clock.now < 3


def test_a_command_that_never_returns_is_cancelled_after_sixty_times_as_long(mods, start):
    mods.write("a.lua", f"mod:command('hang', {FOREVER})")
    host = start(limits=Limits(action_seconds=1))
    host.command("hang")
    assert (round(host.clock.now), [each.hook for each in host.faults]) == (60, ["hang"])
