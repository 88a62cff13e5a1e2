"""The defaults of Tiled's custom classes, which only its project file has."""

import json
import zipfile

import pytest

from modhost import ModError
from modhost.world import World


def member(name, type, value, **more):
    return {"name": name, "type": type, "value": value, **more}


CLASSES = {
    "Wall": [member("solid", "bool", True)],
    "Loot": [member("gold", "int", 5), member("rare", "bool", False)],
    "Chest": [member("loot", "class", {"gold": 9}, propertyType="Loot"), member("key", "int", 1)],
}
PROJECT = {
    "propertyTypes": [
        {"type": "enum", "name": "Mood", "values": ["calm"]},
        *({"type": "class", "name": name, "members": each} for name, each in CLASSES.items()),
    ]
}
MAP = """<map width="2" height="1" tilewidth="8" tileheight="8" class="Loot">
 <properties>
  <property name="prize" type="class" propertytype="Loot">
   <properties><property name="rare" type="bool" value="true"/></properties>
  </property>
 </properties>
 <tileset firstgid="1" name="stone" tilewidth="8" tileheight="8">
  <tile id="0" type="Wall"/>
  <tile id="1" type="Wall">
   <properties><property name="solid" type="bool" value="false"/></properties>
  </tile>
 </tileset>
 <layer name="ground" width="2" height="1"><data encoding="csv">1,2</data></layer>
 <objectgroup><object id="1" type="Chest" x="0" y="0"/></objectgroup>
</map>"""
FILES = {
    "main.lua": 'mod.game:load_map("maps/cave.tmx", "cave")',
    "maps/cave.tmx": MAP,
    "caves.tiled-project": json.dumps(PROJECT),
}


@pytest.mark.parametrize("whose", ["folder", "zip", "game"])
def test_classes_have_the_defaults_of_the_project_above_the_map(whose, mods, start, tmp_path):
    if whose == "zip":
        with zipfile.ZipFile(mods / "m.zip", "w") as archive:
            for name, text in FILES.items():
                archive.writestr(name, text)
    else:
        for name, text in FILES.items():
            mods.write(f"m/{name}", text)
    if whose == "game":
        cave = World().load_map(mods / "m/maps/cave.tmx")
    else:
        cave = start(World()).game.get_map("cave")
    assert [cave.is_blocked(x, 0) for x in (0, 1)] == [True, False]
    assert cave.properties == {"gold": 5, "rare": False, "prize": {"gold": 5, "rare": True}}
    assert cave.objects[0].properties == {"loot": {"gold": 9, "rare": False}, "key": 1}


def test_a_damaged_project_is_named(mods):
    mods.write("a.tiled-project", '{"propertyTypes": [')
    with pytest.raises(ModError, match=r"a\.tiled-project: this is not a complete Tiled project"):
        World().load_map(mods.write("cave.tmx", MAP))
