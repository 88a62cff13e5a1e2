import os
import sys

import pytest

from tests.loader.packing import fill, lua, python, states


@pytest.mark.parametrize("entry", ["main.py", "__init__.py"])
@pytest.mark.parametrize("line", ["import utils", "from . import utils"])
def test_two_mods_each_import_their_own_utils_early_and_late(entry, line, mods, game, start):
    late = f"def on_tick(mod, dt):\n    {line.replace('utils', 'late')}\n    mod.game.note(late.ID)"
    for id in "ab":
        mods.write(f"{id}/{entry}", python("utils.ID", line) + late)
        fill(mods, {f"{id}/utils.py": f"ID = '{id}'", f"{id}/late.py": "from utils import ID"})
    start().tick()
    assert game.notes == ["a", "b", "a", "b"]
    assert not {"utils", "late"} & sys.modules.keys()


def test_subpackages_import_in_every_form_as_one_module(mods, game, start):
    imports = (
        "import lib.deep.x\nimport lib.deep.x as y\nfrom .lib.deep import x\nfrom lib import *"
    )
    mods.write("a/main.py", python("lib.deep.x is x is y, x.N, N", imports))
    fill(mods, {"a/lib/__init__.py": "N = 3", "a/lib/deep/x.py": "from .. import N"})
    start()
    assert game.notes == [(True, 3, 3)]


def test_a_mod_or_a_data_folder_named_like_the_standard_library_hides_nothing(mods, game, start):
    mods.write("random.py", python("random.Random.__name__", "import random"))
    fill(mods, {"z/main.py": python("json.dumps(1)", "import json"), "z/json/tool.py": ""})
    start()
    assert game.notes == ["Random", "1"]


@pytest.mark.parametrize(
    ("main", "helper", "text"),
    [
        ({"a/main.py": python("utils.N", "import utils")}, "a/utils.py", "N = %d"),
        ({"a/main.lua": lua("(require('utils'))")}, "a/utils.lua", "return %d"),
    ],
)
def test_a_helper_edited_with_the_same_time_and_size_reloads(main, helper, text, mods, game, start):
    fill(mods, {**main, helper: text % 1})
    host, before = start(), (mods / helper).stat()
    os.utime(mods.write(helper, text % 2), ns=(before.st_atime_ns, before.st_mtime_ns))
    host.rescan()
    host.rescan()
    assert game.notes == [1, 2]


def test_an_error_in_a_helper_names_its_line_and_leaves_no_module(mods, start):
    fill(mods, {"gone/main.py": "import utils", "gone/utils.py": "x = 1\n1 / 0"})
    assert [fault.where for fault in start().faults] == [mods.line("gone/utils.py", 2)]
    assert [name for name in sys.modules if "_gone" in name] == []


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = tmp_path / "site"
    files = {
        "pack-1.4.dist-info/METADATA": "Metadata-Version: 2.1\nName: pack\nVersion: 1.4\n",
        "pack-1.4.dist-info/entry_points.txt": "[modhost.mods]\n"
        "a = pack_a\nb = pack_b.entry\nc = pack_c\nd = pack_d\nlost = pack_lost.x\n",
        "pack_a/__init__.py": python("N", "from pack_a.utils import N"),
        "pack_a/utils.py": "N = 'a'",
        "pack_b/__init__.py": "N = 'b'",
        "pack_b/entry.py": python("N", "from . import N"),
        "pack_c.py": python("'c'"),
        "pack_d/main.lua": lua("'d'"),
    }
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    monkeypatch.syspath_prepend(site)


@pytest.mark.usefixtures("site")
def test_entry_points_load_only_for_a_game_that_asks(game, start):
    assert states(start()) == {}
    host = start(entry_points=True)
    assert game.notes == ["a", "b", "c", "d"]
    assert host.mods["a"].version == "1.4"
    [fault] = host.faults
    assert (fault.mod, "pack_lost.x" in fault.message) == ("lost", True)
    assert [name for name in sys.modules if name.startswith("pack_")] == []


@pytest.mark.usefixtures("site")
def test_entry_points_run_no_python_when_it_is_off(game, start):
    start(entry_points=True, python=False)
    assert game.notes == ["d"]
