import pytest

from modhost import Limits, ModError
from modhost import actions as act
from modhost.scripts.positions import ThreadPosition
from modhost.services import fork, jump, label, say, wait, when
from modhost.world import World


def test_a_mods_script_runs_every_kind_of_action(host, game):
    run = host.scripts.play("shop:own")
    assert (run.line.text, run.advance()) == ("hello", True)
    assert (run.line.text, run.line.choices, run.advance()) == ("2 items", ("more", "on"), False)
    with pytest.raises(ModError, match="Choose from 1 to 2"):
        run.choose(3)
    run.choose(1)
    run.choose(2)
    assert (run.line.text, run.advance()) == ("many", True)
    host.run(run.finished)
    assert game.notes == ["a", "b", "c", "done", "end"]
    assert host.clock.now == pytest.approx(5, abs=0.1)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([label("top"), jump("tpo")], "no label 'tpo'.*top"),
        ([label("a"), label("a")], "twice"),
        ([jump("in"), fork(label("in"))], "another parallel branch"),
        (["hello"], "cannot hold a str"),
    ],
)
def test_a_wrong_script_is_refused_when_defined(start, actions, message):
    with pytest.raises(ModError, match=message):
        start().scripts.define("s", actions)


def test_undo_takes_back_storage_random_state_and_services(host, play, do, game):
    run = play(say("1"), do("pay"), do("add", "a"), say("2"), do("pay"))
    assert (run.advance(), run.advance(), run.state) == (True, True, "ended")
    first = game.take_notes()
    assert [run.undo(), run.undo(), run.undo()] == [True, True, False]
    assert host.mods["shop"].storage == {"bag": {"coins": 10}}
    run.advance()
    run.advance()
    assert game.notes == first
    own = host.scripts.play("shop:own")
    own.advance()
    assert own.line.text == "3 items"


def test_undo_refunds_the_games_gold(start, mods):
    mods.write(
        "shop.lua",
        """
        local A, hero = mod.actions, mod.game.hero
        local till = mod.services:register("till", { buy = function(ctx) hero.gold = 3 end })
        mod:script("s", { A.menu("?", { "buy", till:buy() }), A.say("thanks") })
        """,
    )
    host = start(World())
    host.game.hero.gold = 10
    run = host.scripts.play("shop:s")
    run.choose(1)
    assert (host.game.hero.gold, run.undo(), host.game.hero.gold) == (3, True, 10)


def test_undo_inside_parallel_branches_goes_forward_the_same(play, do, game):
    run = play(act.all([say("1"), do("pay"), say("2")], [do("pay"), say("3")]), say("4"))
    game.take_notes()

    def read():
        return [(run.line.text, run.advance()) for _ in range(3)], game.take_notes()

    first = read()
    assert [run.undo() and run.line.text for _ in range(4)] == ["3", "2", "1", False]
    assert read() == first


def test_undo_takes_other_scripts_back_too(host, play, game):
    own = host.scripts.play("shop:own")
    run = play(say("1"), say("2"))
    own.advance()
    later = host.scripts.define("later", say("x")).play()
    run.advance()
    run.undo()
    assert (own.line.text, later.state) == ("hello", "cancelled")
    own.advance()
    assert own.line.text == "2 items"


def test_history_is_bounded(start):
    host = start(limits=Limits(history=5))
    run = host.scripts.define("s", [say(str(n)) for n in range(20)]).play()
    host.run(run.fast_forward)
    assert [run.undo() for _ in range(6)] == [True] * 5 + [False]
    assert run.line.text == "15"


STORY = [say("1"), label("mid"), say("2"), fork(wait(9)), act.all(say("3"), say("4"))]


def resumed(start, story, **changes):
    scripts = start().scripts
    run = scripts.define("s", STORY).play()
    for _ in range(3):
        run.advance()
    [position] = scripts.positions()
    scripts.stop_all()
    scripts.define("s", story)
    scripts.resume([position.model_copy(update=changes)])
    return scripts.current.line.text


@pytest.mark.parametrize(
    ("story", "line"), [(STORY, "4"), ([say("0"), *STORY], "2"), ([say("new")], "new")]
)
def test_a_position_resumes_in_place_or_at_its_label_or_at_the_start(start, story, line):
    assert resumed(start, story) == line


@pytest.mark.parametrize(
    "threads",
    [
        [ThreadPosition(at=-1)],
        [ThreadPosition(at=99)],
        [ThreadPosition(at=0), ThreadPosition(at=0)],
        [ThreadPosition(at=0, branches=[ThreadPosition(at=0)])],
        [ThreadPosition(at=6, branches=[ThreadPosition(at=0)])],
        [ThreadPosition(at=7)],
    ],
)
def test_a_nonsense_position_resumes_at_its_label(start, threads):
    assert resumed(start, STORY, threads=threads) == "2"


def test_the_position_of_an_absent_script_is_kept(host):
    host.scripts.play("shop:own")
    positions = host.scripts.positions()
    host.unload("shop")
    host.scripts.resume(positions)
    assert host.scripts.positions() == positions


def test_a_condition_may_cancel_its_own_run(start):
    scripts = start().scripts
    run = scripts.define("s", when(lambda: scripts.current.cancel(), say("1"), say("2"))).play()
    assert (run.state, run.line, scripts.running) == ("cancelled", None, {})


def test_a_long_script_is_not_an_infinite_loop(start):
    assert start().scripts.define("s", [act.all()] * 11_000).play().state == "ended"


LOOP = 'mod:script("s", { A.label("top"), %s, A.jump("top") }):play()'
GREEDY = {
    "circle": (LOOP % "{}", "loops near the label 'top'"),
    "skipping": (
        's:on("x", function() mod:play("s"):skip() end) ' + LOOP % "s:x()",
        "loops near the label 'top'",
    ),
    "texts": ("for i = 1, 1e6 do kept[i] = A.say(big:sub(1, 1e4)) end", "memory_bytes"),
    "arguments": ('for i = 1, 1e6 do kept[i] = s:trigger("x", big) end', "memory_bytes"),
    "names": ("s:on(big, print)", "too long (the limit is 200)"),
    "scripts": (
        "local a = A.all() for i = 1, 5e3 do kept[i] = a end a = A.fork(kept) "
        'for i = 1, 1e6 do mod:script("s" .. i, a) end',
        "memory_bytes",
    ),
    "empty lists": (
        "for i = 1, 1e3 do kept[i] = {} end local a = A.fork(kept) "
        'for i = 1, 20 do a = A.fork(a, a) end mod:script("s", a)',
        "Split it",
    ),
    "data": (
        'for i = 1, 9 do mod.services:register("s" .. i, { serialize = function() return big end })'
        ' end mod:script("s", A.say("x")):play()',
        "memory_bytes",
    ),
    "runs": ('for i = 1, 1e6 do mod:script("s" .. i, A.wait(1)):play() end', "playing at once"),
}


@pytest.mark.parametrize(("code", "message"), GREEDY.values(), ids=GREEDY)
def test_a_lua_mod_that_takes_too_much_gets_a_fault_that_says_so(start, mods, code, message):
    prelude = (
        'local A, s, kept, big = mod.actions, mod.services:register("s", {}), {}, ("x"):rep(1e6)'
    )
    mods.write("greedy.lua", f"{prelude}\n{code}")
    host = start(limits=Limits(memory_bytes=6_000_000, call_seconds=20, tick_seconds=20))
    assert message in host.faults[0].message
