import pytest

from modhost import ModError

CRATE = """
    local crate = { kind = "oak", length = 3, origin = "north", items = { "nail" }, _secret = 7 }
    function crate:set(kind) self.kind = kind end
    function crate:copy() return "a second " .. self.kind end
    mod:export("crate", function() return crate end)
    mod:export("is_mine", function(other) return rawequal(other, crate) end)
    """


@pytest.fixture
def host(mods, start):
    mods.write("depot.lua", CRATE)
    mods.write("user.py", "def awake(mod): mod.game.api = mod.api('depot')")
    mods.write("judge.py", "def awake(mod): mod.export('kind_of', lambda crate: crate.kind)")
    mods.write("visitor.lua", "")
    return start()


@pytest.fixture
def api(host):
    return host.game.api


def test_python_reads_and_writes_fields_of_any_name(api):
    crate = api.crate()
    assert (crate.kind, crate.length, crate.origin, crate._secret) == ("oak", 3, "north", 7)
    crate.set("pine")
    crate.origin = "south"
    assert (api.crate().copy(), api.crate()["origin"]) == ("a second pine", "south")


def test_python_uses_a_list_inside_it_as_a_list(api):
    items = api.crate().items
    assert (list(items), items[0], items[-1], "nail" in items) == (["nail"], "nail", "nail", True)
    items.insert(0, "saw")
    items.append("rope")
    assert (items.pop(1), api.crate().items) == ("nail", ["saw", "rope"])
    items.clear()
    assert not api.crate().items
    api.crate().items.append("lid")
    assert api.crate().items == ["lid"]


def test_the_methods_of_a_dict_work_where_no_field_has_their_name(api):
    crate = api.crate()
    assert (crate.get("kind"), crate.get("lid", 0)) == ("oak", 0)
    assert "kind" in crate.keys()  # noqa: SIM118
    with pytest.raises(AttributeError, match="no field 'lid'"):
        _ = crate.lid


def test_its_owner_gets_the_same_table_back(api):
    assert api.is_mine(api.crate()) is True


def test_a_table_from_lua_reaches_python_with_its_fields(host):
    line = "mod:api('judge').kind_of(mod:api('depot').crate())"
    assert host.command(f"lua visitor {line}") == "oak"


def test_it_cannot_be_used_once_its_owner_has_unloaded(host):
    crate = host.game.api.crate()
    host.unload("depot")
    with pytest.raises(ModError, match="belongs to depot, which has been unloaded"):
        _ = crate.kind
