"""A Python mod is an ordinary package to importlib and pkgutil."""

import importlib
import pkgutil
import sys
import types
from textwrap import dedent

import pytest

from tests.loader.packing import fill, python

IMPORTS = "import importlib.util, os, pkgutil, sys\nfrom importlib import resources\n"
FILES = {
    "utils.py": "N = 1",
    "data.txt": "été",
    "art/a.txt": "a",
    "art/deep/b.txt": "b",
    "art/.DS_Store": "",
    "lib/__init__.py": "",
    "lib/x.py": "N = 2",
    "lib/own.txt": "own",
    "lib/sub/__init__.py": "",
    "lib/sub/y.py": "",
    "test_hidden.py": "",
}
CASES = {
    "import_module": """
        import utils, lib.x
        assert importlib.import_module("utils") is utils
        assert importlib.import_module(".utils", __package__) is utils
        assert importlib.import_module(".x", "lib") is lib.x
        assert importlib.__import__("utils") is utils
        assert importlib.import_module("os") is os
        assert pkgutil.resolve_name("lib.x:N") == 2
    """,
    "find_spec": """
        from importlib.util import find_spec
        assert find_spec("lib.x").origin == importlib.import_module("lib.x").__file__
        assert find_spec(".utils", __package__) and find_spec("json")
        for name in ("absent", "lib.absent", ".absent", ".test_hidden", ".Art"):
            assert find_spec(name, __package__) is None
    """,
    "reload": """
        import utils
        utils.N = 5
        assert importlib.reload(utils) is utils and utils.N == 1
    """,
    "files": """
        for root in (resources.files(__package__), resources.files()):
            assert (root / "DATA.txt").read_text() == "été"
            assert root.joinpath("art", "deep/b.txt").read_bytes() == b"b"
            assert (root / "art").is_dir() and not (root / "art").is_file()
            assert (root / "data.txt").is_file() and not (root / "data.txt").is_dir()
            assert not (root / "absent").exists()
        assert (resources.files("lib") / "own.txt").open("rb").read() == b"own"
    """,
    "iterdir": """
        for art in (resources.files() / "ART", resources.files("art")):
            found = [(each.name, each.is_dir()) for each in sorted(art.iterdir())]
            assert found == [("a.txt", False), ("deep", True)]
        assert "data.txt" in [each.name for each in resources.files().iterdir()]
    """,
    "as_file": """
        with resources.as_file(resources.files() / "art/a.txt") as file:
            assert (file.name, file.read_text()) == ("a.txt", "a")
        with resources.as_file(resources.files() / "art") as folder:
            assert (folder / "deep/b.txt").read_text() == "b"
        assert not file.exists() and not folder.exists()
    """,
    "get_data": """
        assert pkgutil.get_data(__package__, "art/a.txt") == b"a"
        assert pkgutil.get_data(__name__, "art/a.txt") == b"a"
        assert pkgutil.get_data("lib", "own.txt") == b"own"
        try:
            pkgutil.get_data("lib", "absent.txt")
        except FileNotFoundError as error:
            assert "absent.txt" in str(error)
        else:
            raise AssertionError
    """,
    "iter_modules": """
        import lib
        assert lib.__path__ == [os.path.dirname(lib.__file__)]
        sub, x = pkgutil.iter_modules(lib.__path__)
        assert (sub[1:], x[1:]) == (("sub", True), ("x", False))
        spec = x.module_finder.find_spec(x.name)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        assert module.N == 2
    """,
    "walk_packages": """
        for prefix in ("", f"{__package__}."):
            walk = pkgutil.walk_packages(sys.modules[__package__].__path__, prefix)
            modules = [each.name for each in walk if each.name != prefix + "main"]
            names = ["lib", "lib.sub", "lib.sub.y", "lib.x", "utils"]
            assert modules == [prefix + name for name in names]
            assert all(map(importlib.import_module, modules))
    """,
}


@pytest.mark.parametrize("code", CASES.values(), ids=CASES)
def test_the_standard_library_sees_a_package(notes_of, code):
    before = set(sys.modules)
    assert notes_of({**FILES, "main.py": python("'done'", IMPORTS + dedent(code))}) == ["done"]
    left = {name.partition(".")[0] for name in sys.modules.keys() - before}
    assert [name for name in left if name.startswith("_modhost_") or name in ("lib", "art")] == []


def test_an_init_file_lists_its_own_path(notes_of):
    init = python("[each.name for each in pkgutil.iter_modules(__path__)]", IMPORTS)
    assert notes_of({**FILES, "__init__.py": init}) == [["lib", "utils"]]


def test_each_mod_and_the_game_import_their_own_utils(mods, game, start, monkeypatch):
    monkeypatch.setitem(sys.modules, "utils", games := types.ModuleType("utils"))
    for id in "ab":
        mods.write(f"{id}/main.py", python("importlib.import_module('utils').ID", IMPORTS))
        mods.write(f"{id}/utils.py", f"ID = '{id}'")
    start()
    assert game.notes == ["a", "b"]
    assert importlib.import_module("utils") is games


def test_a_folder_of_data_hides_no_installed_module(mods, game, start):
    fill(mods, {"m/main.py": python("anyio.__name__", "import anyio"), "m/anyio/notes.txt": ""})
    start()
    assert game.notes == ["anyio"]


def test_a_one_file_mod_does_not_see_its_neighbours(mods, game, start):
    mods.write("a.py", python("[each.name for each in resources.files().iterdir()]", IMPORTS))
    mods.write("b.py", "")
    start()
    assert game.notes == [["a.py"]]


def test_the_game_can_search_a_mods_package(mods, game, start):
    fill(mods, {"m/main.py": python("lib", "import lib"), "m/lib/x.py": ""})
    host = start()
    [folder] = game.notes.pop().__path__
    assert [each.name for each in pkgutil.iter_modules([folder])] == ["x"]
    host.unload("m")
    assert folder not in sys.path_importer_cache


def test_a_change_to_what_was_read_or_listed_reloads_and_no_other_does(mods, game, start):
    texts = "''.join(each.read_text() for each in resources.files('art').iterdir())"
    fill(mods, {"m/main.py": python(texts, IMPORTS), "m/art/a": "1"})
    host = start()
    for name, text in [("art/a", "2"), ("art/b", "3"), ("art/.b.swp", "4")]:
        mods.write(f"m/{name}", text)
        host.rescan()
    assert game.notes == ["1", "2", "23"]
