"""Identity, arguments, a hook's life and its object's end."""

import copy
import gc
import pickle
import weakref

import pytest

from modhost import HookError, ModError
from modhost.world import World
from tests.hooks.workshop import Gadget, both, lua, py

LIVES = both(
    """
    class Hook:
        def awake(self, controller):
            note("awake"); note(controller.target is a); a.ring()
        def on_ring(self): note("ring")
        def destroy(self, controller):
            note("destroy"); note(controller.target is a); a.ring(); controller.unload()
    hook = Hook()
    controller = a.add_hook(hook)
    mod.command("stop", lambda: controller.unload())
    mod.command("remove", lambda: str(a.remove_hook(hook)).lower())
    mod.command("twin", lambda: str(a.remove_hook(Hook())).lower())
    """,
    """
    local function make() return {
      awake = function(self, controller) note("awake") note(controller.target == a) a:ring() end,
      on_ring = function() note("ring") end,
      destroy = function(controller)
        note("destroy") note(controller.target == a) a:ring() controller:unload()
      end,
    } end
    local hook = make()
    local controller = a:add_hook(hook)
    mod:command("stop", function() controller:unload() end)
    mod:command("remove", function() return tostring(a:remove_hook(hook)) end)
    mod:command("twin", function() return tostring(a:remove_hook(make())) end)
    """,
)


@both(
    "a.add_hook(on_ring=lambda gadget: note(gadget is a))",
    "a:add_hook { on_ring = function(gadget) note(gadget == a) end }",
)
def test_a_hook_hears_its_own_object_and_not_an_equal_one(play, shop, source):
    play(m=source)
    shop.b.ring()
    assert shop.take() == []
    shop.a.ring()
    assert shop.take() == [True]


@both(
    """
    hook = {"on_ring": lambda gadget: note("a" if gadget is a else "b")}
    a.add_hook(hook); b.add_hook(hook)
    mod.command("drop", lambda: a.remove_hook(hook))
    """,
    """
    local hook = { on_ring = function(gadget) note(gadget == a and "a" or "b") end }
    a:add_hook(hook) b:add_hook(hook)
    mod:command("drop", function() a:remove_hook(hook) end)
    """,
)
def test_one_hook_serves_many_objects_and_leaves_each_apart(play, shop, source):
    host = play(m=source)
    shop.a.ring(), shop.b.ring()
    host.command("drop")
    shop.a.ring(), shop.b.ring()
    assert shop.take() == ["a", "b", "b"]


def test_layers_with_one_alias_and_a_map_made_again_share_no_hooks():
    world, heard = World(), []
    floor = world.add_map("floor", 2, 2)
    first, second = floor.add_layer("ground"), floor.add_layer("ground")
    first.add_hook(on_update_block=lambda: heard.append("layer"))
    second.set_block(world.blocks.define("wall"), 0, 0)
    floor.add_hook(on_update_layer=lambda map: heard.append(map))
    world.remove_map(floor)
    heard[:] = [each for each in heard if each is not floor]
    world.add_map("floor", 2, 2).add_layer("ground")
    assert heard == []


def test_a_layers_controller_has_the_layer_and_its_data():
    layer = World().add_map("floor", 2, 1).add_layer("ground")
    controller = layer.add_hook(on_resize=lambda: None)
    assert controller.layer is controller.target is layer
    assert [list(row) for row in controller.get_map_data()] == [[0, 0]]


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda gadget: pickle.loads(pickle.dumps(gadget))]
)
def test_a_copy_of_an_object_has_none_of_its_hooks(shop, duplicate):
    shop.a.colour = "red"
    shop.a.add_hook(on_ring=lambda: shop.note("original"))
    twin = duplicate(shop.a)
    twin.add_hook(on_ring=lambda: shop.note("twin"))
    twin.ring(), shop.a.ring()
    assert (twin.colour, shop.take()) == ("red", ["twin", "original"])


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("lambda: note([])", []),
        ("lambda speed: note([speed])", [2]),
        ("lambda speed, angle: note([speed, angle])", [2, 90]),
        ("lambda gadget, angle, speed: note([gadget is a, angle, speed])", [True, 90, 2]),
        ("lambda *, speed: note([speed])", [2]),
        ("lambda angle, own=7, speed=0: note([angle, own, speed])", [90, 7, 2]),
        ("lambda gadget, *rest: note(list(rest))", [90, 2]),
        ("lambda speed, **rest: note(sorted(rest))", ["angle", "gadget"]),
    ],
)
def test_a_python_hook_takes_any_arguments_by_name(play, shop, function, expected):
    play(m=py(f"a.add_hook(on_turn={function})"))
    shop.a.turn()
    assert shop.take() == [expected]


@pytest.mark.parametrize(
    "definition",
    [
        "function Hook.on_turn(g, x, y) note(g == a and x + y) end",
        "function Hook:on_turn(g, x, y) note(self == Hook and g == a and x + y) end",
        "function Hook.on_turn(_, angle) note(angle + 2) end",
        "function Hook.on_turn(...) note(select(2, ...) + select(3, ...)) end",
        "setmetatable(Hook, {__index = {on_turn = function(self, g, x, y) note(x + y) end}})",
    ],
)
def test_a_lua_hook_takes_arguments_by_position_with_or_without_self(play, shop, definition):
    play(m=lua(f"local Hook = {{}} {definition} a:add_hook(Hook)"))
    shop.a.turn()
    assert shop.take() == [92]


@LIVES
def test_awake_runs_before_delivery_starts(play, shop, source):
    play(m=source)
    assert shop.take() == ["awake", True]
    shop.a.ring()
    assert shop.take() == ["ring"]


@LIVES
@pytest.mark.parametrize("first", ["stop", "remove", "unload m", "dispose"])
def test_destroy_runs_once_after_delivery_stops_however_it_is_asked(play, shop, source, first):
    host = play(m=source)
    shop.take()
    shop.a.dispose() if first == "dispose" else host.command(first)
    assert shop.take() == ["destroy", True]
    host.command("stop"), host.command("unload m"), shop.a.ring(), shop.a.dispose()
    assert (shop.take(), host.faults) == ([], [])


@LIVES
def test_remove_hook_matches_by_identity_and_tells_whether_it_found_it(play, source):
    host = play(m=source)
    answers = [host.command(line) for line in ("twin", "remove", "remove")]
    assert answers == ["false", "true", "false"]


@both(
    """
    hook = dict(awake=lambda: 1 / 0, on_ring=lambda: note("ring"), destroy=lambda: note("destroy"))
    try: a.add_hook(hook)
    except ZeroDivisionError: note(a.remove_hook(hook))
    """,
    """
    local hook = { awake = function() error("no") end,
      on_ring = function() note("ring") end, destroy = function() note("destroy") end }
    if not pcall(a.add_hook, a, hook) then note(a:remove_hook(hook)) end
    """,
)
def test_a_hook_whose_awake_raises_leaves_nothing_registered(play, shop, source):
    host = play(m=source)
    shop.a.ring()
    host.unload("m")
    assert shop.take() == [False]


def test_a_hook_that_unloads_itself_in_awake_is_destroyed_and_hears_nothing(shop):
    shop.a.add_hook(
        awake=lambda controller: controller.unload(),
        on_ring=lambda: shop.note("ring"),
        destroy=lambda: shop.note("destroy"),
    )
    shop.a.ring()
    assert shop.take() == ["destroy"]


@both(
    """
    async def on_open(gadget):
        await mod.wait(1); gadget.turn(); note(gadget.disposed)
    a.add_hook(on_open=on_open, destroy=lambda: note("destroy"))
    """,
    """
    a:add_hook {
      on_open = function(gadget) mod:wait(1) gadget:turn() note(gadget.disposed) end,
      destroy = function() note("destroy") end,
    }
    """,
)
def test_dispose_waits_for_the_batch_that_announces_the_end(play, shop, source):
    host = play(m=source)
    shop.a.hooks.on_open(shop.a)
    shop.a.dispose()
    host.tick(0.5)
    assert shop.take() == []
    host.tick(1)
    assert (shop.take(), shop.a.disposed, host.faults) == ([False, "destroy"], True, [])


def test_dispose_destroys_every_hook_newest_first_even_if_one_raises(shop):
    shop.a.add_hook(destroy=lambda: shop.note(1))
    shop.a.add_hook(destroy=lambda: 1 / 0)
    shop.a.add_hook(destroy=lambda: shop.note(3))
    with pytest.raises(ZeroDivisionError):
        shop.a.dispose()
    assert shop.take() == [3, 1]
    with pytest.raises(HookError, match="disposed"):
        shop.a.add_hook(on_ring=lambda: None)


@pytest.mark.parametrize(
    "source",
    [
        py("game.kept = a.add_hook(on_ring=lambda: None)"),
        py("a.add_hook(on_ring=lambda: a.turn())"),
        lua("kept = a:add_hook { on_ring = function(gadget) gadget:turn() end }"),
        lua("a:add_hook { on_ring = function() a:turn() end }"),
    ],
    ids=["py", "py closure", "lua", "lua closure"],
)
def test_a_hook_does_not_keep_a_dropped_object_alive(play, shop, source):
    host = play(m=source)
    shop.a.ring()
    dropped, shop.a = weakref.ref(shop.a), Gadget()
    gc.collect()
    assert dropped() is None
    assert host.command("hooks") == "no mod has a hook"


def test_a_dropped_objects_hook_is_not_destroyed_by_a_later_unload(play, shop):
    host = play(m=py("game.kept = a.add_hook(destroy=lambda controller: note(controller.target))"))
    shop.a = Gadget()
    host.unload("m")
    assert (shop.take(), host.faults) == ([], [])


def test_the_target_of_a_dropped_object_is_an_error():
    controller = Gadget().add_hook(on_ring=lambda: None)
    with pytest.raises(ModError, match="gone"):
        _ = controller.target
