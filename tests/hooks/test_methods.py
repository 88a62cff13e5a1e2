"""Hookable methods, folding specs, and hooks on every instance of a class."""

import copy
import gc
import json
import pickle
import weakref
from dataclasses import dataclass

import pydantic
import pytest

from modhost import (
    Hookable,
    HookError,
    LiveCollection,
    ModError,
    expose,
    expose_type,
    hookable,
    hookspec,
)
from modhost.tower import Tower
from tests.support import Paddle


class Brawler:
    def __init__(self):
        self.hp = 100

    @expose
    @hookable
    def take_damage(self, amount: int, *, kind: str = "blunt") -> int:
        self.hp -= amount
        return self.hp

    @hookable
    def walk(self, dx: int = 1) -> None:
        self.x = dx

    @hookable
    def untyped(self, n, *rest, **more):
        return n, rest, more

    @hookable
    async def rest(self, hours: int) -> int:
        return hours


class Ogre(Brawler):
    def take_damage(self, blow, *, kind="blunt"):
        return super().take_damage(blow // 2, kind=kind)


class Ghost(Brawler):
    def walk(self, dx=1):
        self.floated = dx


@dataclass(slots=True)
class Slotted:
    n: int = 0

    @hookable
    def add(self, by: int) -> int:
        return self.n + by


class Model(pydantic.BaseModel, validate_assignment=True):
    n: int = 0

    @hookable
    def add(self, by: int) -> int:
        return self.n + by


class ArmourHooks:
    @hookspec(fold="damage")
    def on_blow(self, armour: "Armour", damage: int) -> int | None: ...


class Armour(Hookable[ArmourHooks]):
    @hookable
    def mend(self, by: int) -> int:
        return by


def on_all(mods, name, cls, hooks):
    mods.write(f"{name}.lua", f"handle = mod:hook_all('{cls}', {{ {hooks} }})")


def before(body):
    return f"before_take_damage = function(brawler, amount)\n{body} end"


def test_each_hook_sees_what_the_one_before_left_in_load_order(mods, game, start):
    on_all(mods, "a", "Brawler", before("return { amount = amount + 1 }"))
    after = (
        "after_take_damage = function(_, result, amount) mod.game:note(result, amount) return 0 end"
    )
    on_all(mods, "c", "Brawler", before("return { amount = amount * 10 }") + "," + after)
    game.orc = orc = Brawler()
    hook = "before_take_damage=lambda amount, kind: {'amount': amount * len(kind)}"
    mods.write("b.py", f"def awake(mod): mod.game.orc.add_hook({hook})")
    host = start()
    assert (orc.take_damage(1, kind="ax"), orc.hp, game.take_notes()) == (0, 60, [(60, 40)])
    Brawler().take_damage(1)
    assert game.notes == [(80, 20)]
    assert "on every brawler" in host.command("hooks")
    host.unload("c")
    host.command("lua a handle:cancel()")
    assert (orc.take_damage(1), Brawler().take_damage(1), host.faults) == (55, 99, [])


def test_false_cancels_a_call_that_may_return_none(mods, start):
    on_all(mods, "a", "Brawler", "before_walk = function(_, dx) return dx > 0 and {} end")
    start()
    (left := Brawler()).walk(-1)
    (right := Brawler()).walk()
    assert (hasattr(left, "x"), right.x) == (False, 1)


@pytest.mark.parametrize(
    ("hook", "message"),
    [
        (before("return false"), "cannot cancel"),
        (before("return 5"), "such as { amount = ... }, not 5"),
        (before("return true"), "not true"),
        (before("return { amont = 5 }"), "Did you mean 'amount'?"),
        (before("return { kind = 'x', amount = 'many' }"), "'amount' must be an integer"),
        (before("return { amount = 1.5 }"), "'amount' must be an integer"),
        ("after_take_damage = function() return 'dead' end", "its result must be an integer"),
    ],
)
def test_a_wrong_result_is_a_fault_and_the_game_keeps_its_value(hook, message, mods, start):
    on_all(mods, "a", "Brawler", hook)
    host = start()
    assert Brawler().take_damage(3) == 97
    [fault] = host.faults
    assert (fault.mod, fault.where, message in fault.message) == ("a", mods.line("a.lua", 1), True)


def test_an_argument_with_no_annotation_keeps_its_type(mods, start):
    on_all(
        mods,
        "a",
        "Brawler",
        "before_untyped = function(_, n) return { n = n == 1 and 2 or 'x' } end",
    )
    host = start()
    assert Brawler().untyped(1, 7, k=8) == (2, (7,), {"k": 8})
    assert (Brawler().untyped(5)[0], len(host.faults)) == (5, 1)


def test_overrides_fire_once_whether_or_not_they_call_super(mods, game, start):
    walk = "before_walk = function() return { dx = 9 } end"
    on_all(mods, "a", "Brawler", before("mod.game:note(amount)") + "," + walk)
    on_all(mods, "b", "Ogre", before("mod.game:note('ogre')"))
    start()

    class Late(Ogre):
        def take_damage(self, amount, *, kind=""):
            return 0

    assert (Ogre().take_damage(10), Brawler().take_damage(4), Late().take_damage(6)) == (95, 96, 0)
    assert game.notes == [10, "ogre", 4, 6, "ogre"]
    (ghost := Ghost()).walk()
    assert ghost.floated == 9


def test_an_async_method_is_hooked_around_its_wait(start):
    orc = Brawler()
    orc.add_hook(before_rest=lambda: {"hours": 2}, after_rest=lambda result: result + 1)
    assert start().run(orc.rest, 8) == 3


def test_copies_pickles_and_vars_show_no_hook():
    orc = Brawler()
    orc.add_hook(after_take_damage=lambda: -1)
    copies = [copy.copy(orc), copy.deepcopy(orc), pickle.loads(data := pickle.dumps(orc))]
    assert (b"modhost" in data, json.dumps(vars(orc))) == (False, '{"hp": 100}')
    assert [each.take_damage(1) for each in (orc, *copies)] == [-1, 99, 99, 99]


def test_a_hook_that_refers_to_its_object_does_not_keep_it_alive(mods, game, start):
    source = """
        def awake(mod):
            orc = mod.game.orcs.pop()
            orc.add_hook(before_walk=lambda: orc and None)
    """
    mods.write("a.py", source)
    game.orcs = [Brawler()]
    gone = weakref.ref(game.orcs[0])
    start()
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize("cls", [Slotted, Model])
def test_classes_with_slots_and_models_have_hooks_too(cls, mods, start):
    one, other = cls(), cls()
    controller = one.add_hook(after_add=lambda result: result * 100)
    one.n = 1
    assert (one.add(1), other.add(1), copy.deepcopy(one).add(1)) == (200, 1, 2)
    on_all(mods, "a", cls.__name__, "before_add = function() return { by = 5 } end")
    assert start().faults == []
    controller.cancel()
    assert (one.add(1), other.add(1)) == (6, 5)


def test_a_fold_passes_each_result_on(mods, start):
    on_all(mods, "a", "Armour", "on_blow = function(armour, damage) return damage - 1 end")
    on_all(mods, "b", "Armour", "on_blow = function() end, after_mend = function() return 7 end")
    on_all(mods, "c", "Armour", "on_blow = function() return 'x' end")
    on_all(mods, "d", "Armour", "on_blow = function(armour, damage) return damage * 2 end")
    armour = Armour()
    assert armour.hooks.on_blow(armour, 5) == 5
    host = start()
    assert (armour.hooks.on_blow(armour, 5), armour.mend(1)) == (8, 7)
    assert [fault.mod for fault in host.faults] == ["c"]


def test_a_fold_needs_its_parameter():
    class Specs:
        @hookspec(fold="damage")
        def on_blow(self, armour, blow): ...

    with pytest.raises(TypeError, match="no parameter 'damage'"):

        class _(Hookable[Specs]): ...


def test_hook_all_serves_spec_classes_and_dispose_waits_for_it(mods, game, start):
    source = """
        from tests.support import Paddle
        def awake(mod):
            async def linger(paddle):
                await mod.wait(1)
                mod.game.note(paddle.disposed)
            mod.hook_all(Paddle, on_break=linger, on_hit=lambda: mod.game.note("hit"))
    """
    mods.write("a.py", source)
    host, paddle = start(), Paddle()
    host.run(lambda: (paddle.hit(), paddle.hooks.on_break(paddle), paddle.dispose(), paddle.hit()))
    host.command("wait 2")
    assert (game.notes, paddle.disposed) == (["hit", False], True)


def test_undo_takes_back_and_brings_back_a_hook_on_a_class(mods, start):
    source = """
        local function add(n)
          return mod:hook_all("Brawler", { after_take_damage = function() return n end })
        end
        local first = add(1)
        mod:script("talk", { mod.actions.say "a", mod.actions.say "b" })
        mod:command("talk", function() mod:play("talk") end)
        mod:command("swap", function() first:cancel() add(2) end)
    """
    mods.write("a.lua", source)
    host = start(Tower())
    for line in ("talk", "swap", "next"):
        host.command(line)
    assert Brawler().take_damage(0) == 2
    host.command("back")
    assert Brawler().take_damage(0) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("'Brawlr', {}", "Did you mean 'Brawler'?"),
        ("'Brawler', { before_take_damge = print }", "Did you mean 'before_take_damage'?"),
        ("'Replay', { on_step = print }", "no class 'Replay'"),
    ],
)
def test_a_misspelt_class_or_hook_gets_a_hint(call, message, mods, start):
    mods.write("a.lua", f"mod:hook_all({call})")
    assert message in start().faults[0].message


def test_expose_type_adds_hooks_from_outside_and_a_mods_are_undone(mods, game, start):
    class Door:
        def open(self, wide: bool) -> bool:
            return wide

    game.door, original = Door(), Door.open
    source = """
        from modhost import expose_type
        def awake(mod):
            expose_type(type(mod.game.door), hooks=["open"])
            mod.game.door.add_hook(before_open=lambda: {"wide": True})
    """
    mods.write("a.py", source)
    host = start()
    assert game.door.open(False) is True
    host.unload("a")
    assert (Door.open, hasattr(Door, "add_hook")) == (original, False)
    with pytest.raises(ModError, match="Did you mean 'open'"):
        expose_type(Door, hooks=["opn"])
    with pytest.raises(HookError, match="no hook 'after_close'"):
        Brawler().add_hook(after_close=print)


def test_a_live_collection_is_copied_without_its_watchers(mods, game, start):
    mods.write("a.lua", "mod:each(mod.game.paddles, function() mod.game:note(1) end)")
    start()
    for clone in (copy.deepcopy(game.paddles), pickle.loads(pickle.dumps(game.paddles))):
        [member] = clone
        clone.add(Paddle())
        assert (type(clone), member in clone, len(clone)) == (LiveCollection, True, 2)
    assert game.notes == [1]


def test_every_override_that_can_take_the_arguments_fires_hooks():
    class Ghost(Brawler):
        def walk(self, dx=1, dy=5):
            self.x = dx, dy

    class Loose(Brawler):
        def walk(self, *arguments, **keywords):
            self.x = arguments, keywords

    class Gliding:
        def walk(self, dx=1):
            self.x = -dx

    class Bird(Gliding, Brawler):
        pass

    class Double:
        def before_walk(self, brawler, dx):
            return {"dx": dx * 2}

    for cls, expected in {Ghost: (6, 5), Loose: ((6,), {}), Bird: -6}.items():
        (walker := cls()).add_hook(Double())
        walker.walk(3)
        assert walker.x == expected
