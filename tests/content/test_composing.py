"""`based_on`, nested keys, `append` and `remove`."""

import enum
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import anyio
import pytest
from pydantic import BaseModel, Field, model_validator

from modhost import ModError, Registry, Replay, Resource, SyncHost
from modhost.tower import Tower
from modhost.world import World
from tests.support import Arcade, modhost

FILE = "content/beast.toml"
B = "beasts = mod:registry('beast') "


class Element(enum.Enum):
    FIRE = "fire"
    ICE = "ice"


class Reach(BaseModel):
    near: int = 1
    far: int = Field(default=2, alias="Far")

    @model_validator(mode="after")
    def _is_ordered(self):
        if self.near > self.far:
            raise ValueError("near is beyond far")
        return self


class Size(NamedTuple):
    width: int = 1
    height: int = 2


@dataclass(frozen=True)
class Prize:
    item: str
    chance: int = 100


@dataclass(frozen=True)
class Body:
    legs: int
    reach: Reach = field(default_factory=Reach)
    marks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Beast:
    name: str
    hp: int
    drops: list[str] = field(default_factory=list)
    loot: dict[str, int] = field(default_factory=lambda: {"coin": 1})
    body: Body = field(default_factory=lambda: Body(legs=4))
    size: Size = field(default_factory=Size)
    weak: frozenset[Element] = frozenset()
    resist: dict[Element, int] = field(default_factory=dict)
    prizes: list[Prize] = field(default_factory=list)
    voice: str = ""
    frames: list[Resource] = field(default_factory=list)
    on_hit: Callable[[], str] | None = None


class Zoo(Arcade):
    def __init__(self):
        super().__init__()
        self.beasts = Registry("beast", Beast)
        self.beasts.define(
            "bat",
            name="Bat",
            hp=5,
            drops=["wing", "ear"],
            weak=["ice"],
            resist={"fire": 1, "ice": 2},
            prizes=[{"item": "gem", "chance": 5}, {"item": "key"}],
        )

    def attach(self, context):
        context.add_registry(self.beasts)


@pytest.fixture
def game():
    return Zoo()


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("[patch.bat]\nloot.gem = 2", "loot", {"coin": 1, "gem": 2}),
        ("[patch.bat.loot]\ngem = 2", "loot", {"coin": 1, "gem": 2}),
        ("[patch.bat.loot]", "loot", {"coin": 1}),
        ("[patch.bat]\nloot = { gem = 2 }", "loot", {"gem": 2}),
        ("[patch.bat]\nloot = {\t}", "loot", {}),
        ("[patch]\nbat = { loot = { gem = 2 } }", "loot", {"gem": 2}),
        ("[patch.bat]\nloot.'a.{b' = 2 # it's {", "loot", {"coin": 1, "a.{b": 2}),
        ('[patch.bat]\nvoice = """{\n\\"""" # "\nloot = { "}" = 2 }', "loot", {"}": 2}),
        ("[patch.bat]\nvoice = '''it's {'''''\nloot = { a = 2 }", "loot", {"a": 2}),
        ("[patch.bat.body.reach]\nnear = 7\nfar = 8", "body", Body(4, Reach(near=7, Far=8))),
        ("[patch.bat]\nsize.height = 9", "size", Size(1, 9)),
        ("[patch.bat]\nresist.ice = 9", "resist", {Element.FIRE: 1, Element.ICE: 9}),
        ("[append.bat]\ndrops = ['fang']", "drops", ["wing", "ear", "fang"]),
        ("[append.bat]\nbody.marks = ['scar']", "body", Body(4, marks=("scar",))),
        ("[append.bat]\nweak = ['fire', 'ice']", "weak", {Element.FIRE, Element.ICE}),
        ("[remove.bat]\ndrops = ['wing', 'tail']", "drops", ["ear"]),
        ("[remove.bat]\nweak = ['ice']", "weak", set()),
        ("[remove.bat]\nresist = ['ice']", "resist", {Element.FIRE: 1}),
        (
            "[[append.bat.prizes]]\nitem = 'gem'\n[[remove.bat.prizes]]\nitem = 'gem'",
            "prizes",
            [Prize("key"), Prize("gem")],
        ),
    ],
)
def test_a_file_changes_part_of_a_field_until_its_mod_unloads(
    text, field, value, mods, game, start
):
    before = game.beasts.get("bat")
    mods.write(f"a/{FILE}", text)
    host = start()
    assert (host.faults, getattr(game.beasts.get("bat"), field)) == ([], value)
    assert "defined by game" in host.command("why bat")
    host.unload("a")
    assert game.beasts.get("bat") == before == Zoo().beasts.get("bat")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[append.bat]\ndrops = ['x']\nhp = [1]", 3, "'hp' is 5, not a list"),
        ("[append.bat]\ndrops = 'fang'", 2, "needs a list"),
        ("[append.bat]\ndrops = [1]", 2, "'drops' must be"),
        ("[remove.bat]\ndrop = ['wing']", 2, "Did you mean 'drops'?"),
        ("[patch.bat]\nhp.most = 1", 2, "not a table"),
        ("[patch.bat]\nbody.legs = 2\nbody.reach.naer = 1", 3, "Did you mean 'near'?"),
        ("[patch.bat]\nhp = 1\nbody.reach.near = 9", 3, "near is beyond far"),
        ("[patch.bat]\nbased_on = 'good'", 2, "only where a definition is made"),
        ("[define.x]\nhp = 1\nbased_on = 'batt'", 3, "Did you mean 'bat'?"),
        ("[define.x]\nbased_on = ['bat']", 2, "the name of one beast"),
        ("[define.x]\nbased_on = 'a:x'", 2, "a:x is based on a:x"),
        ("[define.x]\nbased_on = 'y'\n[define.y]\nbased_on = 'x'", 4, "a:y is based on a:x is"),
        ("\n[define.x]\nbased_on = 'good'\nhp.most = 1", 2, "'a:x' is left out"),
        ("[define.x]\nbased_on = 'old'\n[alias]\nold = 'x'", 2, "no beast 'old'"),
    ],
)
def test_a_mistake_is_one_fault_with_its_line(text, line, message, mods, game, start):
    mods.write(f"a/{FILE}", f"\n{text}\n[define.good]\nhp = 1")
    [fault] = start().faults
    assert (fault.where, message in fault.message) == (mods.line(f"a/{FILE}", line), True), fault
    assert (game.beasts.names(), game.beasts.get("bat")) == (
        ["a:good", "bat"],
        Zoo().beasts.get("bat"),
    )


LAYERS = {
    f"a/{FILE}": "[define.cub]\nbased_on = 'frost'\n[define.frost]\nbased_on = 'bat'\nloot.ice = 3",
    "b.lua": B
    + "beasts:append('bat', { drops = { 'b' } }) beasts:patch('bat', { ['loot.b'] = 1 })",
    "c.py": """
        def awake(mod):
            mod.registry("beast").append("bat", drops=["c"])
            mod.registry("beast").remove("a:frost", {"drops": ["wing"]})
    """,
}


@pytest.mark.parametrize("order", ["bc", "cb"])
def test_a_chain_follows_its_base_through_reloads_restores_and_unloads(order, mods, game, start):
    for name, text in LAYERS.items():
        mods.write(name, text)
    host = start()
    for id in "bac":
        host.reload(id)
    host.restore(host.snapshot())
    cub = game.beasts.get("cub")
    assert (cub.name, cub.drops) == ("a:cub", ["ear", "b", "c"])
    assert (cub.loot, game.beasts.conflicts()) == ({"coin": 1, "b": 1, "ice": 3}, [])
    host.unload(order[0])
    left = {"b": ["wing", "ear", "b"], "c": ["ear", "c"]}
    assert game.beasts.get("cub").drops == left[order[1]]
    host.unload(order[1])
    assert (game.beasts.get("cub").loot, host.faults) == ({"coin": 1, "ice": 3}, [])


def test_a_recording_of_them_replays(mods, game, tmp_path):
    for name, text in LAYERS.items():
        mods.write(name, text)
    with SyncHost(game, mods, record=tmp_path / "tape") as host:
        host.unload("b")

    async def replay():
        async with Replay(tmp_path / "tape", Zoo(), as_recorded=True, trust=True) as replay:
            return await replay.play(), replay.host.game.beasts.get("cub").drops

    assert anyio.run(replay) == (None, ["ear", "c"])


def test_a_definition_is_absent_while_its_base_is(mods, game, start):
    mods.write(f"a/{FILE}", "[define.cub]\nbased_on = 'z:wolf'\nloot.a = 1\n[patch.cub]\nhp = 2")
    mods.write(f"z/{FILE}", "[define.wolf]\nhp = 9\ndrops = ['fur']")
    host, changed = start(), []
    game.beasts.on_change.add(changed.append)
    host.unload("z")
    assert (game.beasts.names(), changed) == (["bat"], ["z:wolf", "a:cub"])
    assert "is based on 'z:wolf', and waits" in host.command("why cub")
    with pytest.raises(ModError, match="waits until"):
        game.beasts.require("cub")
    mods.write(f"z/{FILE}", "[define.wolves]\nhp = 9")
    host.load("z")
    assert "'a:cub' is based on the beast 'z:wolf', which z does not" in game.beasts.conflicts()[0]
    mods.write(f"z/{FILE}", "[define.hound]\nhp = 9\ndrops = ['bone']\n[alias]\nwolf = 'hound'")
    host.reload("z")
    cub = game.beasts.get("cub")
    assert (cub.hp, cub.drops, host.faults) == (2, ["bone"], [])


def test_a_definition_that_its_base_makes_invalid_is_one_fault_and_returns(mods, game, start):
    mods.write(f"a/{FILE}", "# Far.\n[define.cub]\nbased_on = 'bat'\nbody.reach.near = 2")
    mods.write(f"b/{FILE}", "[patch.bat]\nbody.reach.far = 1\n[append.bat]\ndrops = ['x']")
    host = start()
    assert [(each.mod, each.where) for each in host.faults] == [("a", mods.line(f"a/{FILE}", 2))]
    assert "near is beyond far" in host.command("why cub")
    host.unload("b")
    assert (game.beasts.get("cub").body.reach.near, len(host.faults)) == (2, 1)


def test_files_and_functions_stay_those_of_the_mod_that_set_them(mods, game, start):
    for id in "ab":
        mods.write(f"{id}/x.txt", id)
    fields = "hp = 1, voice = 'x.txt', frames = { 'x.txt' }, on_hit = function() return mod.id end"
    mods.write("a/main.lua", B + f"beasts:define('wolf', {{ {fields} }})")
    mods.write(f"b/{FILE}", "[define.wolf]\nbased_on = 'wolf'\n[append.wolf]\nframes = ['x.txt']")
    host = start()
    host.reload("b")
    wolf = game.beasts.get("b:wolf")
    assert (game.beasts.file("b:wolf", "voice").read_text(), wolf.on_hit()) == ("a", "a")
    assert ([each.read_text() for each in wolf.frames], host.faults) == (["a", "b"], [])


@pytest.mark.parametrize("order", [list, reversed])
def test_a_chain_ends_at_its_limit(order, mods, game, start):
    links = [f"[define.n{n}]\nbased_on = 'n{n - 1}'\n" for n in range(1, 130)]
    mods.write(f"a/{FILE}", "".join(order(["[define.n0]\nhp = 7\n", *links])))
    host = start()
    assert {"the limit is 100" in each.message for each in host.faults} == {True}
    assert (game.beasts.get("n99").hp, game.beasts.get("n100")) == (7, None)


def test_code_replaces_a_nested_table_and_merges_a_dotted_key(mods, game, start):
    source = """
        beasts:define("rat", { hp = 1, ["loot.tail"] = 1, ['loot."a.b"'] = 2 })
        beasts:patch("bat", { ["loot.late"] = 2, loot = { early = 1 } })
        beasts:patch("bat", function(old) return { ["body.legs"] = old.body.legs + 1 } end)
        taken = beasts:remove("bat", { drops = { "wing" } })
    """
    mods.write("a.lua", B + source)
    host, get = start(), game.beasts.get
    assert get("rat").loot == {"coin": 1, "tail": 1, "a.b": 2}
    assert (get("bat").loot, get("bat").body.legs) == ({"early": 1, "late": 2}, 5)
    assert 'loot."a.b" = 2' in host.command("why rat")
    assert (get("bat").drops, host.command("lua a beasts:remove('rat')")) == (["ear"], "true")
    host.command("lua a taken:cancel()")
    assert (get("bat").drops, get("rat"), host.faults) == (["wing", "ear"], None, [])


@pytest.mark.parametrize("key", ["loot..a", "loot.", '"loot', "loot" + ".a" * 40])
def test_a_malformed_key_is_refused(game, key):
    with pytest.raises(ModError, match="key"):
        game.beasts.patch("bat", {key: 1})


def test_a_field_called_based_on_is_the_classes_own():
    class Book(BaseModel):
        based_on: str

    assert Registry("book", Book).define("film", based_on="a novel").based_on == "a novel"


def test_why_and_conflicts_go_down_to_the_key(mods, game, start):
    mods.write(f"a/{FILE}", "[patch.bat]\nresist.fire = 5\nloot.a = 1\n[append.bat]\ndrops = ['a']")
    mods.write(f"b/{FILE}", "[patch.bat]\nresist.ice = 6\n[append.bat]\ndrops = ['b']")
    host = start()
    assert game.beasts.conflicts() == []
    assert "  resist.ice = 6: game defines 2, b sets 6" in host.command("why bat")
    assert 'a appends ["a"], b appends ["b"]' in host.command("why bat")
    mods.write(f"c/{FILE}", "[patch.bat]\nresist = { fire = 5 }\ndrops = []")
    host.rescan()
    assert [line.partition(", ")[2] for line in game.beasts.conflicts()] == [
        'drops: a appends ["a"], but c sets [] and loads later.',
        'drops: b appends ["b"], but c sets [] and loads later.',
        "resist.ice: b sets 6, but c sets none and loads later.",
    ]


@pytest.mark.parametrize(
    "library",
    [
        {"lib.lua": "mod:new_registry('brew', { cost = 1, herbs = { mint = 1 }, steps = {} })"},
        {
            "lib.py": """
                from pydantic import BaseModel
                class Brew(BaseModel):
                    cost: int = 1
                    herbs: dict[str, int] = {"mint": 1}
                    steps: list[str] = []
                def awake(mod): mod.new_registry("brew", Brew)
            """
        },
    ],
    ids=["defaults", "class"],
)
def test_a_mods_registry_composes_and_outlasts_its_reload(library, mods, start):
    mods.write(*library.popitem())
    tables = "[define.iced]\nbased_on = 'tea'\nherbs.ice = 2\n[define.tea]\ncost = 3\n"
    mods.write("tea/content/brew.toml", tables + "[append.tea]\nsteps = ['boil']")
    mods.write("tea/main.lua", "function iced() return mod:registry('brew'):get('iced') end")
    host = start()
    host.reload("lib")
    asked = "lua tea iced().cost .. iced().herbs.mint .. iced().herbs.ice .. iced().steps[1]"
    assert (host.command(asked).strip('"'), host.faults) == ("312boil", [])


def test_the_worlds_registries_compose(mods, start):
    kinds = """
        [define.count]
        based_on = "vampire"
        specials.vampire.heals = true
        specials.venom = {}
        [patch.vampire]
        gold = 1
        specials.vampire.ratio = 0.5
        [append.count]
        specials = ["magic"]
        "a.b" = [1]
        [remove.lich]
        specials = ["multi_hit"]
    """
    mods.write("a/content/enemy_kind.toml", kinds.replace("venom", '"a:venom"'))
    mods.write(
        "a/content/special.toml", "[define.venom]\nbased_on = 'multi_hit'\nsettings.hits = 3"
    )
    mods.write("a/content/item.toml", "[define.axe]\nbased_on = 'sword'\nmodifiers.atk.percent = 5")
    mods.write("a/content/block.toml", "[define.hedge]\nbased_on = 'wall'")
    host = start(tower := Tower())
    count = tower.enemy_kinds.get("count")
    assert (host.faults, count.gold, count.properties["a.b"]) == ([], 1, [1])
    assert count.specials == {"vampire": {"ratio": 0.5, "heals": True}, "a:venom": {}, "magic": {}}
    assert list(tower.enemy_kinds.get("lich").specials) == ["first_strike"]
    assert (tower.specials.get("venom").order, tower.blocks.is_solid("hedge")) == (500, True)
    assert tower.items.get("axe").modifiers == {"atk": {"flat": 10, "percent": 5}}
    assert tower.blocks.sprite_file("a:hedge").read_bytes().startswith(b"\x89PNG")


def test_python_defines_the_worlds_content_with_a_dict():
    world = World()
    assert world.enemy_kinds.define("imp", {"hp": 2, "atk": 1}, defence=0).hp == 2
    assert world.blocks.is_solid(world.blocks.define("rock", {"solid": True}))
    assert world.items.define("gem", {"worth": 3}).properties == {"worth": 3}
    assert world.specials.define("calm", {"calculate": print, "order": 1}).order == 1
    with pytest.raises(ModError, match="requires the field 'atk'"):
        world.enemy_kinds.define("elf", {"hp": 2})


def test_undo_takes_back_and_repeats_them(mods, game, start):
    source = """
        local added = beasts:append("bat", { drops = { "fang" } })
        beasts:define("cub", { based_on = "bat" })
        local keeper = mod.services:register("keeper", {
          change = function(self, ctx)
            added:cancel()
            beasts:remove("cub")
            beasts:remove("bat", { drops = { "wing" } })
          end,
        })
        local say = mod.actions.say
        mod:script("talk", { say("One"), keeper:trigger("change"), say("Two") })
    """
    mods.write("a.lua", B + source)
    host, get = start(), game.beasts.get
    run = host.scripts.play("a:talk")
    run.advance()
    assert (get("bat").drops, get("cub")) == (["ear"], None)
    run.undo()
    assert (get("cub").drops, host.faults) == (["wing", "ear", "fang"], [])


def test_the_editors_schema_has_the_new_tables_down_to_the_key(mods):
    modhost(mods, "sdk", "--game", "tests.content.test_composing:Catalogued")
    schema = json.loads((mods.path.parent / "sdk/content.beast.schema.json").read_text())
    tables = {k: v["additionalProperties"] for k, v in schema["properties"].items()}
    append, remove = tables["append"]["properties"], tables["remove"]["properties"]
    assert (tables["define"]["if"], tables["define"]["else"]) == (
        {"required": ["based_on"]},
        {"required": ["hp"]},
    )
    assert "required" not in tables["patch"]["properties"]["body"]
    assert list(append["body"]["properties"]) == ["marks"]
    assert ("hp" in append, "loot" in append, remove["loot"]) == (False, False, {"type": "array"})


class Catalogued:
    beasts: Registry[Beast]
