import os
import shutil

import pytest

from modhost import ModError
from tests.host.cast import RAISE, both_languages, heard, put, states

pytestmark = both_languages

STORE = {
    "lua": "mod.storage.n = (mod.storage.n or 0) + {}",
    "py": "mod.storage['n'] = mod.storage.get('n', 0) + {}",
}


def test_a_syntax_error_touches_nothing(mods, game, start, language):
    put(mods, "a", language)
    put(mods, "b", language, depends=["a"])
    host = start()
    put(mods, "a", language, awake="= =")
    with pytest.raises(ModError) as error:
        host.reload("a")
    host.rescan()
    assert error.value.where == mods.line(f"a/main.{language}", 3)
    assert (game.notes, heard(game), len(host.faults)) == (["+a", "+b"], ["a", "b"], 1)
    put(mods, "a", language, name="a2")
    host.rescan()
    assert (heard(game), host.mods["a"].problem) == (["a2", "b"], "")


def test_a_failed_awake_brings_back_the_last_version_and_its_storage(mods, game, start, language):
    put(mods, "a", language, awake=STORE[language].format(1))
    put(mods, "b", language, depends=["a"])
    host = start()
    game.take_notes()
    put(mods, "a", language, name="bad", awake=f"{STORE[language].format(100)}; {RAISE[language]}")
    for runs in (2, 3):
        with pytest.raises(ModError, match="boom"):
            host.reload("a")
        assert game.notes == ["-b", "-a", "+a", "+b"]
        assert (heard(game), host.mods["a"].storage) == (["a", "b"], {"n": runs})


def test_helper_modules_reload_and_roll_back_with_their_mod(mods, game, start, language):
    main, helper = {
        "lua": ("mod.game:note((require('util')))\nassert(require('util') < 3)", "return {}"),
        "py": ("import util\ndef awake(mod): mod.game.note(util.n); assert util.n < 3", "n = {}"),
    }[language]
    mods.write(f"a/main.{language}", main)
    stamp = mods.write(f"a/util.{language}", helper.format(1)).stat()
    host = start()
    for number in (2, 3):
        file = mods.write(f"a/util.{language}", helper.format(number))
        os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
        host.rescan()
    assert game.notes == [1, 2, 3, 2]


def test_a_dependant_that_fails_after_a_reload_does_so_alone(mods, game, start, language):
    export = {"lua": "mod:export('f', function() end)", "py": "mod.export('f', lambda: None)"}
    put(mods, "a", language, awake=export[language])
    put(mods, "b", depends=["a"], awake="mod:api('a').f()")
    put(mods, "c", language, depends=["a"])
    host = start()
    put(mods, "a", language)
    host.reload("a")
    assert states(host) == {"a": "loaded", "b": "failed", "c": "loaded"}
    put(mods, "a", language, awake=export[language])
    host.reload("a")
    assert heard(game) == ["a", "b", "c"]


def test_a_reloaded_mod_keeps_its_place_in_hook_order(mods, game, start, language):
    for id in "abc":
        put(mods, id, language)
    host = start()
    host.reload("b")
    host.reload("a")
    assert heard(game) == ["a", "b", "c"]


def test_the_running_version_stays_while_its_edit_waits(mods, game, start, language):
    put(mods, "a", language)
    host = start()
    put(mods, "a", language, name="a2", depends=["lib"])
    with pytest.raises(ModError, match="requires lib"):
        host.reload("a")
    assert (game.notes, heard(game)) == (["+a"], ["a"])
    put(mods, "lib", language)
    host.rescan()
    assert heard(game) == ["lib", "a2"]


def test_reload_finds_a_dependency_that_came_with_the_edit(mods, game, start, log, language):
    put(mods, "a", language)
    host = start()
    put(mods, "a", language, name="a2", depends=["lib"])
    put(mods, "lib", language)
    host.reload("a")
    assert (heard(game), log()) == (["lib", "a2"], [])


def test_a_timer_keeps_its_time_left_on_a_reload(mods, game, start, language):
    timer = {
        "lua": "mod:after(1, function() mod.game:note('due') end)",
        "py": "mod.after(1, lambda: mod.game.note('due'))",
    }
    put(mods, "a", language, awake=timer[language])
    host = start()
    host.tick(0.6)
    host.reload("a")
    host.tick(0.3)
    assert "due" not in game.take_notes()
    host.tick(0.2)
    host.tick(2)
    assert game.notes == ["due"]


def test_reloading_a_deleted_mod_unloads_it_and_keeps_its_storage(mods, game, start, language):
    put(mods, "a", language, awake=STORE[language].format(1))
    host = start()
    shutil.rmtree(mods / "a")
    with pytest.raises(ModError, match="no longer in the mod folder"):
        host.reload("a")
    assert (heard(game), list(host.mods), host.mods["a"].storage) == ([], [], {"n": 1})
