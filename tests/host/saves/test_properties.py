import math
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from modhost import SyncHost
from modhost.tower import Tower

ROOT = Path(__file__).parents[3]

seeded = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

broken_text = st.binary(max_size=6).map(lambda data: data.decode(errors="surrogateescape"))
texts = st.text(max_size=6) | broken_text | st.sampled_from(["$", "1", "items", "inf"])
lua_integers = st.integers(-(2**63), 2**63 - 1)


def storages(scalars, integers):
    keys = texts | integers | st.integers(0, 3)
    values = st.recursive(
        scalars | st.booleans() | integers | st.floats() | texts,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
        max_leaves=10,
    )
    return st.dictionaries(keys, values, max_size=4)


AWKWARD = {"$": [1, 1.0, -0.0, math.inf, -math.inf], 1: [], "1": {}, "\udcff": {2: "\udc80\0"}}


def in_lua(value):
    """Source for the value. Equal Lua values give equal source, as Lua has one kind of table."""
    match value:
        case bool():
            return str(value).lower()
        case int():
            return hex(value % 2**64)
        case float():
            return {"inf": "1/0", "-inf": "-1/0", "nan": "0/0"}.get(str(value), value.hex())
        case str():
            data = value.encode(errors="surrogateescape")
            return '"' + "".join(f"\\{byte:03}" for byte in data) + '"'
    items = value.items() if isinstance(value, dict) else enumerate(value, 1)
    return "{" + ",".join(sorted(f"[{in_lua(key)}]={in_lua(item)}" for key, item in items)) + "}"


SAME = """
    function same(a, b)
      if type(a) ~= "table" or type(b) ~= "table" then
        return string.format("%q", a) == string.format("%q", b)
      end
      for key, value in pairs(a) do if not same(value, b[key]) then return false end end
      for key in pairs(b) do if a[key] == nil then return false end end
      return true
    end
    """


def test_python_storage_comes_back_from_the_file_as_it_was(mods, start, tmp_path, python):
    mods.write("keeper.py", "")
    writer, reader = start(object(), python=python), start(object(), python=python)
    file = tmp_path / "save.json"

    @settings(seeded, max_examples=60)
    @given(storages(st.none(), st.integers()))
    @example(AWKWARD)
    def check(storage):
        writer.mods["keeper"].storage.clear()
        writer.mods["keeper"].storage.update(storage)
        writer.save(file)
        reader.restore(file)
        assert repr(reader.mods["keeper"].storage) == repr(storage)

    check()
    assert writer.faults == reader.faults == []


def test_lua_storage_comes_back_as_it_was_through_the_file_and_a_python_mod(mods, start, tmp_path):
    mods.write("keeper.lua", SAME)
    (twin := tmp_path / "twin").mkdir()
    (twin / "keeper.py").touch()
    lua, file = start(object()), tmp_path / "save.json"

    @settings(seeded, max_examples=60)
    @given(storages(st.nothing(), lua_integers))
    @example(AWKWARD)
    def check(storage):
        source = in_lua(storage)
        assert lua.command(f"lua keeper mod.storage = {source}") == ""
        lua.save(file)
        python.restore(file)
        assert in_lua(python.mods["keeper"].storage) == source
        python.save(file)
        lua.command("lua keeper mod.storage = { stale = true }")
        lua.restore(file)
        assert lua.command(f"lua keeper return same(mod.storage, {source})") == "true"

    with SyncHost(object(), twin) as python:
        check()
    assert lua.faults == python.faults == []


@pytest.fixture
def samples(tmp_path):
    """All but the minimap, which has no state, and whose drawing would take most of the time."""
    ignored = shutil.ignore_patterns("minimap")
    return shutil.copytree(ROOT / "mods", tmp_path / "samples", ignore=ignored)


def test_playing_on_from_a_restore_equals_a_fresh_start_from_that_save(samples, tmp_path, python):
    lines = (ROOT / "tests/tower/win.txt").read_text("utf-8").splitlines()
    route = [line for line in lines if line.strip() and not line.startswith("#")]
    file, end = tmp_path / "save.json", tmp_path / "end.json"

    def play(host, commands):
        return [host.command(line) for line in commands]

    def play_on(host, commands):
        host.restore(file)
        replies = play(host, [*commands, "wait 1", "look"])
        host.save(end)
        assert host.faults == []
        return replies, end.read_text()

    @settings(seeded, max_examples=3)
    @given(st.integers(0, len(route) // 2), st.integers(1, 8), st.integers(0, 9))
    @example(len(route) // 2, 8, 1)
    def check(saved_at, abandoned, seed):
        rest = route[saved_at : saved_at + 8]
        with SyncHost(Tower(), samples, seed=seed, python=python) as host:
            play(host, route[:saved_at])
            host.save(file)
            play(host, rest[:abandoned])
            restored = play_on(host, rest)
        with SyncHost(Tower(), samples, seed=seed + 1, python=python) as host:
            assert play_on(host, rest) == restored

    check()
