"""Python in a mod means what it means anywhere, to the libraries that look inside it too."""

import builtins
import gettext
import subprocess
import sys

import pytest

TOTAL = """
def total(n):
    import math
    result = 0
    for i in range(n):
        try:
            result += math.isqrt(i * i)
        except ValueError:
            pass
    return result + sum(0 for _ in "ab") + (lambda: 0)()
"""


def test_a_function_runs_when_it_is_rebuilt_with_other_globals(mods, game, start):
    rebuilt = "types.FunctionType(total.__code__, {})"
    mods.write("m.py", f"import types{TOTAL}def awake(mod): mod.game.note({rebuilt}(10))")
    start()
    assert game.notes == [45]


def test_a_function_runs_in_a_process_without_modhost_through_cloudpickle(mods, game, start):
    pickled = "cloudpickle.dumps(lambda n: total(n))"
    source = f"import cloudpickle, sys{TOTAL}def awake(mod):\n"
    source += "    cloudpickle.register_pickle_by_value(module := sys.modules[__name__])\n"
    source += f"    mod.game.note({pickled})\n    cloudpickle.unregister_pickle_by_value(module)"
    mods.write("m.py", source)
    start()
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(10), 'modhost' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code], input=game.notes[0])
    assert said.split() == [b"45", b"False"]


def test_a_mod_sees_what_is_added_to_the_builtins_later(mods, start, monkeypatch):
    mods.write("m.py", "def awake(mod): mod.command('greet', lambda: _('hello'))")
    host = start()
    monkeypatch.setattr(builtins, "_", None, raising=False)
    gettext.install("none")
    assert host.command("greet") == "hello"


def test_the_game_sees_what_a_mod_installs_in_the_builtins(mods, game, start, monkeypatch):
    monkeypatch.setattr(builtins, "_", None, raising=False)
    source = "import gettext\ngettext.install('none')\ndef awake(mod): mod.game.note(_('hello'))"
    mods.write("m.py", source)
    start()
    assert (game.notes, builtins._("again")) == (["hello"], "again")


@pytest.mark.parametrize("restart", ["reload m", "restore slot.json"])
def test_a_pickled_object_has_the_new_class_after_a_restart(
    mods, start, restart, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    mods.write("m/pets/cat.py", "class Cat:\n    sound = 'mew'")
    mods.write(
        "m/main.py",
        """
        import pickle
        from pets.cat import Cat
        def awake(mod):
            mod.command("put", lambda: mod.storage.update(pet=pickle.dumps(Cat())))
            mod.command("get", lambda: str(type(pickle.loads(mod.storage["pet"])) is Cat))
        """,
    )
    host = start()
    for line in ("put", "save slot.json", restart):
        host.command(line)
    assert host.command("get") == "True"
    host.unload("m")
    assert [name for name in sys.modules if name.endswith("_m.pets.cat")] == []


@pytest.mark.parametrize("term", ["x", "1" * 400], ids=["long", "large numbers"])
def test_a_long_expression_is_saved_with_its_timer(mods, game, start, tmp_path, term):
    source = f"""
        def awake(mod):
            def go(x=1):
                mod.after(5, lambda: mod.game.note(bool({" + ".join([term] * 400)})))
            mod.command("go", go)
        """
    mods.write("m.py", source)
    host = start()
    host.command("go")
    assert host.save(tmp_path / "slot.json") == []
    host.restore(tmp_path / "slot.json")
    host.tick(5)
    assert game.notes == [True]
