import threading

import pytest

from modhost import Limits, SyncHost
from tests.support import Arcade


def test_the_game_is_attached_before_any_mod_runs(mods, start):
    class Game(Arcade):
        def attach(self, context):
            self.note("attached")
            context.commands.add("time", lambda: context.clock.now)

    mods.write("a.lua", "mod.game:note(mod.id)")
    host = start(game := Game())
    host.tick(2)
    assert (game.notes, host.command("time")) == (["attached", "a"], "2.0")


def test_sync_host_runs_hooks_on_the_games_thread(mods, game, start):
    mods.write(
        "a.py",
        """
        import threading
        def awake(mod):
            async def on_break():
                await mod.wait(0)
                mod.game.note(threading.current_thread())
            mod.game.paddle.add_hook(on_break=on_break)
        """,
    )
    start().run(game.paddle.smash)
    assert game.notes == [threading.current_thread()]


def test_two_hosts_do_not_see_each_other(mods):
    mods.write(
        "a.py",
        "count = []\ndef on_tick(mod):\n    count.append(1)\n    mod.storage['n'] = len(count)",
    )
    with SyncHost(Arcade(), mods) as first, SyncHost(Arcade(), mods) as second:
        first.tick()
        first.tick()
        second.tick()
        first.unload("a")
        second.tick()
        second.tick()
        assert [host.mods["a"].storage for host in (first, second)] == [{"n": 2}, {"n": 3}]


def test_every_mod_is_a_plugin_until_it_unloads(mods, start):
    mods.write("a.lua", "function on_tick(mod, dt) end")
    mods.write("b.py", "def on_tick(dt): pass")
    host = start()
    assert {hook.plugin_name for hook in host.plugin_manager.hook.on_tick.get_hookimpls()} == {
        "a",
        "b",
    }
    assert host.plugin_manager.get_plugin("b").__file__ == str(mods / "b.py")
    held = host.plugin_manager
    host.unload("a")
    assert not held.has_plugin("a")
    host.load("a")
    assert held.has_plugin("a")


def test_mods_hear_of_each_others_loads_and_unloads(mods, game, start):
    mods.write(
        "a.lua",
        """
        function on_mod_loaded(mod, id) mod.game:note("+" .. id) end
        function on_mod_unloaded(mod, id) mod.game:note("-" .. id) end
        """,
    )
    mods.write("b.py", "")
    start().reload("b")
    assert game.notes == ["+b", "-b", "+b"]


@pytest.mark.parametrize(
    ("name", "source"), [("a.lua", "\n\nfunction on_tik() end"), ("a.py", "#\ndef onTick(): pass")]
)
def test_a_misspelt_host_wide_hook_fails_the_load(mods, start, name, source):
    mods.write(name, source)
    (fault,) = start().faults
    assert (fault.where, fault.message[-23:]) == (mods.line(name, 2), "Did you mean 'on_tick'?")


def test_other_top_level_on_functions_may_serve_add_hook(mods, game, start):
    mods.write(
        "a.py",
        """
        def on_hit(paddle): paddle.widen(1)
        def awake(mod): mod.game.paddle.add_hook(on_hit=on_hit)
        """,
    )
    start()
    game.paddle.hit()
    assert game.paddle.width == 11


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.lua", "mod:once('boots', function() mod.game:note('boots') end)"),
        ("a.py", "def awake(mod): mod.once('boots', lambda: mod.game.note('boots'))"),
    ],
)
def test_once_runs_once_however_often_the_mod_reloads(mods, game, start, name, source):
    mods.write(name, source)
    host = start()
    host.reload("a")
    host.unload("a")
    host.load("a")
    assert game.notes == ["boots"]


def test_once_that_raises_is_tried_again(mods, game, start):
    mods.write("a.lua", "mod:once('k', function() error('no') end)")
    host = start()
    mods.write("a.lua", "mod:once('k', function() mod.game:note('yes') end)")
    host.rescan()
    assert game.notes == ["yes"]


def test_each_sees_present_and_future_members_until_unload(mods, game, start):
    mods.write("a.lua", "mod:each(mod.game.paddles, function(paddle) paddle:widen(1) end)")
    host = start()
    game.add_paddle()
    host.unload("a")
    game.add_paddle()
    assert [paddle.width for paddle in game.paddles] == [11, 11, 10]


@pytest.mark.parametrize(
    ("name", "source"),
    [("a.lua", "mod:each({1}, print)"), ("a.py", "def awake(mod): mod.each([1], print)")],
)
def test_each_refuses_a_plain_list(mods, start, name, source):
    mods.write(name, source)
    assert "livecollection" in start().faults[0].message.lower().replace(" ", "")


def test_storage_is_plain_data_that_survives_a_change_of_language(mods, start):
    data = {"n": 1, "x": 2.0, "list": [1, "two"], "empty": [], "map": {1: "a"}, "deep": {"a": {}}}
    mods.write("a.py", f"def awake(mod): mod.storage.update({data!r})")
    host = start()
    (mods / "a.py").unlink()
    mods.write("a.lua", "mod.storage.n = mod.storage.n + #mod.storage.list")
    host.rescan()
    assert repr(sorted(host.mods["a"].storage.items())) == repr(sorted({**data, "n": 3}.items()))


def test_lua_storage_that_cannot_be_stored_is_one_fault_and_spoils_no_other_key(mods, start):
    mods.write("a.lua", "mod.storage = { good = 1, bad = { print }, game = mod.game }")
    host = start()
    assert host.mods["a"].storage == host.mods["a"].storage
    assert host.mods["a"].storage == {"good": 1, "bad": [None], "game": host.game}
    assert [fault.message.split(" holds")[0] for fault in host.faults] == ["mod.storage['bad'][1]"]


@pytest.mark.parametrize(
    ("suffix", "source"),
    [
        (".lua", "mod.game:note(math.random(1 << 40))"),
        (".py", "def awake(mod): mod.game.note(mod.random.randrange(1 << 40))"),
    ],
)
def test_random_follows_seed_and_id_and_goes_on_after_a_reload(mods, start, suffix, source):
    mods.write("a" + suffix, source)
    mods.write("b" + suffix, source)
    first, same, other = (start(Arcade(), seed=seed) for seed in (1, 1, 2))
    assert first.game.notes == same.game.notes
    first.reload("a")
    assert len({*first.game.notes, *other.game.notes}) == 5


def test_log_lines_stay_text_and_each_has_the_prefix(mods, start, log):
    mods.write("a.lua", r"mod:log('one\n[b] two \27[2J') print(1, nil, 'x')")
    start()
    assert log() == ["[a] one\n[a] [b] two \ufffd[2J", "[a] 1\tnil\tx"]


def test_faults_are_bounded(mods, start):
    mods.write("a.lua", "for i = 1, 300 do mod:after(0, function() error('no ' .. i) end) end")
    host = start(limits=Limits(log_lines=1))
    host.tick()
    assert (len(host.faults), host.faults[-1].message) == (200, "no 300")


@pytest.mark.skipif("sys.platform == 'win32'", reason="making links needs a privilege")
def test_a_mod_reads_its_own_files_and_no_others(mods, game, start, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    mods.write("a/data/words.txt", b"\xef\xbb\xbfone\r\ntwo")
    (mods / "a/link.txt").symlink_to(tmp_path / "secret.txt")
    mods.write(
        "a/main.lua",
        f"""
        mod.game:note(mod:read("data\\\\words.txt"), #mod:read_bytes("data/words.txt"))
        local paths = {{ "../../secret.txt", [[{tmp_path}/secret.txt]], "link.txt", "C:x" }}
        for _, path in ipairs(paths) do
          mod.game:note((pcall(mod.read, mod, path)))
        end
        """,
    )
    start()
    assert game.notes == [("one\ntwo", 11), False, False, False, False]


def test_a_one_file_mod_cannot_read_its_neighbours(mods, game, start):
    mods.write("b/main.lua", "")
    mods.write("a.lua", "mod.game:note((pcall(mod.read, mod, 'b/main.lua')))")
    start()
    assert game.notes == [False]


def test_an_optional_dependency_in_a_version_that_does_not_fit_counts_as_absent(mods, game, start):
    mods.write("sounds-1.0.lua", "")
    for id, wanted in [("new", ">= 2"), ("old", "< 2")]:
        mods.write(f"{id}/mod.toml", f'optional_depends = ["sounds {wanted}"]')
        mods.write(f"{id}/main.lua", "mod.game:note(mod.id, mod:api('sounds') ~= nil)")
    start()
    assert game.notes == [("new", False), ("old", True)]


@pytest.mark.parametrize(
    ("name", "source"), [("a.lua", "function on_hit() end"), ("a.py", "def on_hit(): pass")]
)
def test_an_objects_hook_that_nothing_could_add_says_where_it_belongs(mods, start, name, source):
    mods.write(name, source)
    (fault,) = start().faults
    assert fault.where == mods.line(name, 1)
    assert "a paddle" in fault.message
