import dataclasses
import json
import zipfile

import pytest
from pydantic import AliasChoices, BaseModel, Field
from typer.testing import CliRunner

from modhost import ModError, Registry, SyncHost, expose
from modhost.cli import app


@dataclasses.dataclass
class Beast:
    slug: str
    name: str
    hp: int


@dataclasses.dataclass
class Chief(Beast):
    title: str = ""


class Studio:
    got = None

    def __init__(self, registry):
        self.registry = registry

    def attach(self, context):
        context.add_registry(self.registry)


def test_a_mirror_follows_mods_and_ends_as_it_began(mods):
    bat, ogre = Beast("bat", "Bat", 4), Chief("cave/ogre", "Ogre", 9, "the Large")
    table = {"bat": bat}
    beasts = Registry("beast", Beast, mirror=table, key="slug")
    table["cave/ogre"] = ogre
    mods.write(
        "m/content/beast.toml",
        '[define.ice_bat]\nbased_on = "bat"\nhp = 6\n[patch."cave/ogre"]\nhp = 20',
    )
    with SyncHost(Studio(beasts), mods) as host:
        assert (table["bat"] is bat, host.faults) == (True, [])
        assert table["m:ice_bat"] == Beast("m:ice_bat", "Bat", 6)
        assert (table["cave/ogre"], ogre.hp) == (Chief("cave/ogre", "Ogre", 20, "the Large"), 9)
    assert [(key, id(each)) for key, each in table.items()] == [
        ("bat", id(bat)),
        ("cave/ogre", id(ogre)),
    ]


def test_define_takes_an_instance_and_a_key_is_never_given(mods, start):
    beasts = Registry("beast", Beast, key="slug")
    assert beasts.define("bat", bat := Beast("bat", "Bat", 4)) is bat
    mods.write(
        "a.py",
        "def awake(mod): mod.game.registry.define('imp', mod.game.registry.cls('', 'Imp', 2))",
    )
    mods.write("b/content/beast.toml", '[patch.bat]\nslug = "rat"')
    [fault] = start(Studio(beasts)).faults
    assert beasts.get("imp") == Beast("a:imp", "Imp", 2)
    assert (fault.where, "is its name" in fault.message) == (
        mods.line("b/content/beast.toml", 2),
        True,
    )


def test_a_refused_definition_leaves_the_games_object_its_class():
    table = {"ogre": Chief("ogre", "Ogre", 9, "the Large")}
    beasts = Registry("beast", Beast, mirror=table, key="slug")
    with pytest.raises(ModError, match="requires the field 'hp'"):
        beasts.define("ogre", name="Troll")
    beasts.patch("ogre", hp=20)
    assert table["ogre"] == Chief("ogre", "Ogre", 20, "the Large")


def test_a_mirror_of_other_things_is_refused():
    with pytest.raises(ModError, match="has a dict under 'bat'"):
        Registry("beast", Beast, mirror={"bat": {"hp": 4}})


class Cost(BaseModel):
    mana_cost: int = Field(0, validation_alias=AliasChoices("manaCost", "mana"))


class Spell(BaseModel):
    heal_amount: int = Field(alias="healAmount")
    cost: Cost = Cost()


class Wizard(Studio):
    @expose
    def cast(self, spell: Spell) -> None:
        self.got = spell.heal_amount, spell.cost.mana_cost


@pytest.mark.parametrize(("heal", "mana"), [("healAmount", "mana"), ("heal_amount", "mana_cost")])
def test_aliases_and_field_names_both_work(heal, mana, mods, start):
    mods.write(
        "m/content/spell.toml",
        f"[define.a]\n{heal} = 1\ncost = {{ {mana} = 2 }}\n[define.b]\n{heal} = 0\n"
        f"[patch.b]\n{heal} = 1\ncost.{mana} = 2",
    )
    mods.write(
        "m/main.lua",
        f"""local spells, fields = mod:registry("spell"), {{ {heal} = 1, cost = {{ {mana} = 2 }} }}
        assert(spells:define("c", fields).{heal} == 1 and spells:get("a").cost.{mana} == 2)
        mod.game:cast(fields)""",
    )
    host = start(wizard := Wizard(spells := Registry("spell", Spell)))
    assert (host.faults, wizard.got) == ([], (1, 2))
    made = [spells.get(name) for name in "abc"]
    assert [(each.heal_amount, each.cost.mana_cost) for each in made] == [(1, 2)] * 3


def test_path_gives_a_real_file_from_a_folder_or_a_zip(mods, tmp_path):
    in_folder = mods.write("a/overrides/art/a.png", b"folder")
    with zipfile.ZipFile(mods / "b.zip", "w") as archive:
        archive.writestr("overrides/art/b.PNG", "zip")
    (own := tmp_path / "own.png").touch()
    with SyncHost(object(), mods) as host:
        unpacked = host.assets.path("art/b.png")
        assert (unpacked.read_bytes(), unpacked.suffix) == (b"zip", ".PNG")
        asked = "art/a.png", tmp_path / "art/a.png", own, "own.png", "art/c.png"
        found = [host.assets.path(each, tmp_path) for each in asked]
        assert found == [in_folder, in_folder, own, own, None]
        with pytest.raises(ModError, match="Pass the folder"):
            host.assets.path(own, mods)
    assert not unpacked.exists()


def test_a_dict_serves_one_host_at_a_time(mods):
    table = {"bat": (bat := Beast("bat", "Bat", 4))}
    mods.write("m/content/beast.toml", '[define.imp]\nbased_on = "bat"\n[patch.bat]\nhp = 9')
    with SyncHost(Studio(Registry("beast", Beast, mirror=table, key="slug")), mods) as host:
        assert "slug" not in host.command("why imp")
        second = Registry("beast", Beast, mirror=table, key="slug")
        with pytest.raises(ModError, match="its own copy"), SyncHost(Studio(second), None):
            pass
    with SyncHost(Studio(second), None):
        assert (second.names(), second.get("bat")) == (["bat"], bat)


def test_a_patchs_function_reads_aliases_and_a_models_keys_are_checked(mods, start):
    spells = Registry("spell", Spell)
    spells.define("mend", Spell(healAmount=4, cost=Cost(mana=7)))
    mods.write(
        "a.lua",
        """mod:registry("spell"):patch("mend", function(old)
          old.healAmount = old.healAmount + old.heal_amount
          return old
        end)""",
    )
    mods.write("b/content/spell.toml", "[patch.mend]\ncost = { mama = 3 }")
    [fault] = start(Studio(spells)).faults
    assert (fault.mod, "mama" in fault.message) == ("b", True)
    assert spells.get("mend") == Spell(healAmount=8, cost=Cost(mana=7))


def test_the_schema_knows_the_key_and_the_aliases(tmp_path, monkeypatch):
    (tmp_path / "keyed_game.py").write_text(
        "from pydantic import BaseModel, Field\n"
        "from modhost import Registry\n"
        "class Bat(BaseModel):\n"
        "    slug: str\n"
        "    max_hp: int = Field(alias='maxHp')\n"
        "class Game:\n"
        "    bats: Registry[Bat]\n"
        "    def __init__(self):\n"
        "        self.bats = Registry('bat', Bat, mirror=dict(), key='slug')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    CliRunner().invoke(app, ["sdk", "--game", "keyed_game:Game", "--out", str(tmp_path)])
    schema = json.loads((tmp_path / "content.bat.schema.json").read_text())
    define = schema["properties"]["define"]["additionalProperties"]
    either = {"anyOf": [{"required": ["max_hp"]}, {"required": ["maxHp"]}]}
    assert sorted(define["properties"]) == ["based_on", "maxHp", "max_hp"]
    assert define["else"] == {"required": [], "allOf": [either]}
