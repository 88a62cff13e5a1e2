"""One pytest run over a folder of good and bad mods, and what it said of each test."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from modhost import survey
from tests.support import ModFolder

ROOT = Path(__file__).parents[2]

FILES = {
    "settings.toml": 'disabled = ["lava"]\n[lava]\nheat = 99',
    "base.lua": "mod:export('two', function() return 2 end)",
    "stranger.lua": "",
    "lava/mod.toml": 'depends = ["base"]\n[settings]\nheat = 1',
    "lava/main.lua": """
        mod:command("boom", function() error("it blew") end)
        mod:after(100, function() print("ring") end)
        function test_of_the_mods_own() error("not a test") end
        """,
    "lava/test_lava.lua": """
        function test_lua_unequal(t) t:wait(1); t:equal({ 1, true }, { 1, 1 }) end
        function test_lua_assert(t) assert(mod.settings.heat == 2, "too cold") end
        function test_lua_fault(t) t:command("boom") end
        function test_lua_endless(t) while true do end end
        function test_lua_unloaded(t) t:command("unload lava"); t:wait(1) end
        function test_lua_bad_setting(t) t:given { settings = { haet = 5 } } end
        function test_ok_lua_expected(t) t:expect_fault("blew"); t:command("boom") end
        function test_ok_lua_given(t) t:given { settings = { heat = 5 } }
          t:equal(mod.settings.heat, 5) end
        function test_ok_lua_sandbox(t) t:equal(io, nil); t:equal(mod:api("base").two(), 2) end
        function test_ok_lua_time(t) t:wait(101); t:contains(t.log, "[lava] ring") end
        """,
    "fuse/main.lua": """
        require "fuse"
        mod:command("go", function() mod:spawn(function() mod.storage.begun = true end) end)
        mod:command("door", function() return { open = true } end)
        mod:command("hail", function() mod.storage.choice = mod:ask("Well?", { "a", "b" }) end)
        """,
    "fuse/fuse.lua": """
        local fuse = {}
        function fuse:light(n) mod:after(n, function() mod.storage.bang = n end) end
        return fuse
        """,
    "fuse/test_fuse.lua": """
        local fuse = require "fuse"
        function test_ok_lua_command(t) t:command("go"); t:equal(mod.storage.begun, true) end
        function test_ok_lua_table(t) t:equal(t:command("door"), "{ open = true }") end
        function test_ok_lua_ask(t)
          t:command("hail"); t:equal(t.line.choices, { "a", "b" })
          t:command("choose 2"); t:equal(mod.storage.choice, 2)
          t:command("hail")
        end
        function test_ok_lua_module(t)
          for n = 1, 2 do fuse:light(n); t:restart(); t:wait(3); t:equal(mod.storage.bang, n) end
        end
        """,
    "lava/test_empty.lua": "local function test_hidden() end",
    "lava/test_syntax.lua": "--\nfunction (",
    "lava/test_lava.py": """
        import pytest
        def test_ok_only_dependencies(modhost):
            assert list(modhost.mods) == ["base", "lava"]
            assert modhost.command("lua lava mod.settings.heat") == "1"
        @pytest.mark.modhost(settings={"heat": 3}, mods=["stranger"])
        def test_ok_marker(modhost):
            assert modhost.command("lua lava mod.settings.heat") == "3"
            assert modhost.mods["stranger"].state == "loaded"
        def test_ok_expected(modhost):
            modhost.expect_fault("blew")
            modhost.command("boom")
        def test_fault(modhost): modhost.command("boom")
        def test_no_fault(modhost): modhost.expect_fault("blew")
        """,
    "leaky.py": """
        import threading
        def awake(mod):
            mod.command("hold", lambda: mod.game.note(lambda: 0))
            mod.command("thread", lambda: threading.Timer(999, lambda: 0).start())
            mod.game.paddle.gift = lambda: 0
            mod.defer(lambda: delattr(mod.game.paddle, "gift"))
        """,
    "test_leaky.py": """
        import pytest
        @pytest.fixture
        def gift(modhost):
            yield modhost.game.paddle.gift
            modhost.wait(1)
        def test_ok_fixture_holds(gift): assert gift() == 0
        def test_leftover(modhost): modhost.command("hold")
        def test_ok_after_a_leftover(modhost): modhost.reload("leaky")
        def test_thread(modhost): modhost.command("thread")
        """,
    "broken.lua": "error('no start')",
    "test_broken.py": """
        import pytest
        def test_load(modhost): pass
        @pytest.mark.modhost(faults=["no start"])
        def test_ok_load_expected(modhost): assert modhost.mod.state == "failed"
        """,
    "test_brokn.py": "def test_misnamed(modhost): pass",
    "../elsewhere/test_other.lua": "error('of another test runner')",
}

FAILURES = {
    "test_lua_unequal": "test_lava.lua:1: expected { 1, 1 }, and got { 1, true }",
    "test_lua_assert": "test_lava.lua:2: too cold",
    "test_lua_fault": "main.lua:1: it blew",
    "test_lua_endless": "test_lava.lua:4: ",
    "test_lua_unloaded": "did not reach its end",
    "test_lua_bad_setting": "Did you mean 'heat'",
    "test_empty.lua": "it has no test",
    "test_syntax.lua": "test_syntax.lua:2: ",
    "test_fault": "main.lua:1: it blew",
    "test_no_fault": "no fault contains the expected 'blew'",
    "test_leftover": "leaky.py:3: the function",
    "test_thread": "leaky.py:4: the thread",
    "test_load": "broken.lua:1: no start",
    "test_misnamed": "Did you mean 'broken'",
}


def test_plugin_passes_good_tests_and_fails_each_bad_one_with_its_place(tmp_path):
    mods = ModFolder(tmp_path / "mods")
    for name, text in FILES.items():
        mods.write(name, text)
    options = ["--continue-on-collection-errors", "--junitxml=out.xml"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--modhost-game=tests.support:Arcade", *options],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    said = {
        case.get("name").removeprefix("mods.lava."): "".join(case.itertext())
        for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    }
    assert done.returncode == 1
    good = re.findall(r"test_ok\w+", "".join(FILES.values()))
    assert {name: said.pop(name) for name in good} == dict.fromkeys(good, "")
    assert said.keys() == FAILURES.keys()
    assert {name: text for name, text in said.items() if FAILURES[name] not in text} == {}
    assert str(ROOT / "modhost") not in done.stdout


def test_plugin_imports_no_game():
    heavy = "{'numpy', 'tcod', 'pygame', 'typer'} & sys.modules.keys()"
    code = f"import sys, modhost.testing.plugin; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_sample_has_a_test():
    tested = {path.stem.removeprefix("test_") for path in (ROOT / "mods").rglob("test_*.*")}
    assert [mod.id for mod in survey(ROOT / "mods").mods if mod.id not in tested] == []


def test_manuals_tests_pass(tmp_path):
    page = (ROOT / "docs/modders/testing.md").read_text("utf-8")
    for body, name in re.findall(r"^```\w+\n((?:--|#) (mods/\S+)\n.*?)^```", page, re.S | re.M):
        ModFolder(tmp_path).write(name, body)
    command = [sys.executable, "-m", "pytest", "--import-mode=importlib"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert " 5 passed in " in done.stdout, done.stdout
