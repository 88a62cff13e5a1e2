"""One file is one Lua module."""

import pytest

from tests.loader.packing import lua, zipped

COUNTER = "runs = (runs or 0) + 1 return runs"
SPELLINGS = ["lib.été", "lib/été", r"lib\été", "./Lib/ÉTÉ", ".lib.e\u0301te\u0301", "x/../lib//été"]


@pytest.mark.parametrize(
    ("file", "more"),
    [
        ("lib/été.lua", ["lib/été.lua"]),
        ("Lib/e\u0301te\u0301/Init.lua", ["lib.été.init", "lib/été/", "lib/été/init.lua"]),
    ],
)
def test_every_spelling_is_the_same_module(notes_of, file, more):
    names = [*SPELLINGS, *more]
    main = lua(", ".join(f"(require [[{name}]])" for name in names))
    assert notes_of({"main.lua": main, file: COUNTER}) == [(1,) * len(names)]


def test_package_loaded_has_one_key_that_every_spelling_reaches(notes_of):
    main = """
    local function note(...) mod.game:note(...) end
    require "Lib/A"
    note(rawget(package.loaded, "lib.a"), package.loaded["lib/a"], package.loaded.absent)
    package.loaded["./lib/a"] = nil
    note(require "lib.a", (require "Lib/A"))
    package.loaded["lib/a"] = "stub"
    note((require "lib.a"))
    """
    assert notes_of({"main.lua": main, "lib/a.lua": COUNTER}) == [(1, 1, None), (2, 2), "stub"]


def test_a_circle_is_found_across_spellings(notes_of):
    files = {"main.lua": lua("select(2, pcall(require, 'a'))"), "a.lua": "require './A'"}
    assert "a.lua:1: the module './A' requires itself" in notes_of(files)[0]


@pytest.mark.parametrize("entry", ["main", "init"])
def test_the_entry_file_never_runs_again(notes_of, entry):
    source = f"""
    mod.game:note((pcall(require, "{entry}")))
    function awake(mod) mod.game:note((require "./{entry.upper()}")) end
    return "returned"
    """
    assert notes_of({f"{entry}.lua": source}) == [False, "returned"]


def test_different_files_stay_different_modules(mods, game, start):
    files = ["a.lua", "A.lua", "a/init.lua", "b.lua", "B/init.lua", "utf8.lua"]
    main = lua(
        ", ".join(f"(require '{name}')" for name in ["a", "A", "a.init", "b", "B", "./utf8"])
    )
    main += "assert(require './utf8' and require 'utf8' == utf8)"
    mods.write("m.zip", zipped({"main.lua": main, **{name: f"return '{name}'" for name in files}}))
    start()
    assert game.notes == [tuple(files)]


def test_a_one_file_mod_may_preload_a_module_of_its_own_name(mods, game, start):
    mods.write("json.lua", "function package.preload.json() return 7 end" + "\nx = require 'json'")
    assert start().command("lua json x") == "7"
