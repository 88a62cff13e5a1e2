"""What an unloaded Python mod left in the game goes on working, and is named."""

import gc
import weakref

import pytest

TOLL = """
import rates
FLAT = 2
class Gate:
    def __call__(self):
        return toll()
def toll():
    import late
    from rates import RATE
    return FLAT + RATE + rates.RATE + late.EXTRA + sum(n for n in range(3))
def awake(mod):
    mod.game.toll = LEFT
"""


@pytest.mark.parametrize(
    ("left", "named"),
    [
        ("toll", "main.py:6: the function toll"),
        ("lambda: toll()", "main.py:11: the function awake.<locals>.<lambda>"),
        ("Gate()", "an object of its class Gate"),
    ],
)
@pytest.mark.parametrize("verb", ["disable", "unload"])
def test_what_the_game_still_holds_works_and_is_named(mods, game, start, log, left, named, verb):
    mods.write("m/main.py", TOLL.replace("LEFT", left))
    mods.write("m/rates.py", "RATE = 10")
    mods.write("m/late.py", "EXTRA = 100")
    getattr(start(), verb)("m")
    gc.collect()
    assert (game.toll(), game.toll()) == (125, 125)
    [line] = [each for each in log() if "still held" in each]
    assert named in line


def test_an_old_function_keeps_its_own_modules_after_a_reload(mods, game, start):
    mods.write("m/main.py", TOLL.replace("LEFT", "getattr(mod.game, 'toll', toll)"))
    mods.write("m/rates.py", "RATE = 10")
    mods.write("m/late.py", "EXTRA = 100")
    host = start()
    mods.write("m/rates.py", "RATE = 20")
    host.reload("m")
    assert game.toll() == 125


def test_a_mod_that_leaves_nothing_is_freed_without_the_collector(mods, game, start, log):
    source = """
        import weakref
        class Big:
            pass
        BIG = Big()
        def awake(mod):
            mod.game.note(weakref.ref(BIG))
            mod.command("size", lambda: str(BIG))
        """
    mods.write("m.py", source)
    host = start()
    big: weakref.ref = game.notes[0]
    gc.disable()
    try:
        host.unload("m")
        assert big() is None
    finally:
        gc.enable()
    assert [each for each in log() if "still held" in each] == []
