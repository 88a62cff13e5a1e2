import base64
import json
import zlib

import pytest

from modhost import ModError

TILESET = """<tileset name="set" tilewidth="16" tileheight="16" tilecount="5" columns="5">
 <tile id="0"><properties><property name="block" value="wall"/></properties></tile>
 <tile id="1"><properties><property name="item" value="key"/></properties></tile>
 <tile id="2"><properties><property name="enemy" value="bat"/></properties></tile>
 <tile id="3"><properties><property name="solid" type="bool" value="true"/></properties></tile>
</tileset>"""
GIDS = [1 | 1 << 31, 2, 3, 4, 5, 0]
CSV = f'<data encoding="csv">{",".join(map(str, GIDS))}</data>'
TMX = f"""<?xml version="1.0" encoding="UTF-8"?>
<map width="3" height="2" tilewidth="16" tileheight="16">
 <tileset firstgid="1" source="set.tsx"/>
 <group name="all"><layer name="ground" width="3" height="2">{CSV}</layer></group>
 <objectgroup name="marks"><object id="1" name="up" type="stairs" gid="5" x="31" y="32"
  width="16" height="16"><properties><property name="to" value="roof"/></properties></object>
 </objectgroup>
</map>"""
LAYER = {"opacity": 1, "visible": True}
STAIRS = {"id": 1, "name": "up", "type": "stairs", "x": 32, "y": 16, "width": 16, "height": 16}
STAIRS |= {
    "rotation": 0,
    "visible": True,
    "properties": [{"name": "to", "type": "string", "value": "roof"}],
}
TMJ = json.dumps(
    {
        "width": 3,
        "height": 2,
        "tilewidth": 16,
        "tileheight": 16,
        "tilesets": [{"firstgid": 1, "source": "set.tsx"}],
        "layers": [
            {"type": "tilelayer", "name": "ground", "width": 3, "height": 2, "data": GIDS, **LAYER},
            {"type": "objectgroup", "name": "", "draworder": "", "objects": [STAIRS], **LAYER},
        ],
    }
)


def zipped(data):
    text = base64.b64encode(zlib.compress(data)).decode()
    return TMX.replace(CSV, f'<data encoding="base64" compression="zlib">{text}</data>')


@pytest.fixture
def load(world, wall, tmp_path):
    world.items.define("key")
    world.enemy_kinds.define("bat", hp=1, atk=1, defence=1)
    (tmp_path / "set.tsx").write_text(TILESET)

    def load(text, name="cellar.tmx"):
        (tmp_path / name).write_bytes(text.encode())
        return world.load_map(tmp_path / name)

    return load


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (TMX, "cellar.tmx"),
        ("\ufeff" + TMX.replace("\n", "\r\n"), "cellar.TMX"),
        (zipped(b"".join(gid.to_bytes(4, "little") for gid in GIDS)), "cellar.tmx"),
        (TMJ, "cellar.tmj"),
    ],
    ids=["csv", "bom-crlf", "zlib", "json"],
)
def test_tile_properties_give_a_map_its_meaning(world, wall, load, text, name):
    joined = []
    world.maps.each(lambda map: joined.append((len(map.layers), len(map.enemies))))
    map = load(text, name)
    assert (map.id, map.width, map.height, joined) == ("cellar", 3, 2, [(1, 1)])
    top, bottom = map.get_layer("ground").get_map_data()
    assert top == [wall, world.blocks.of_item("key"), 0]
    assert [(bool(b), world.blocks.is_solid(b)) for b in bottom] == [(1, 1), (1, 0), (0, 0)]
    assert map.enemy_at(2, 0).name == "bat"
    (stairs,) = map.objects
    assert (stairs.class_, stairs.x, stairs.y, stairs.properties) == (
        "stairs",
        2,
        1,
        {"to": "roof"},
    )


def test_loading_a_file_again_gives_the_same_map_as_it_stands(world, load):
    map = load(TMX)
    map.layers[0].set_block(0, 0, 0)
    world.deserialize(json.loads(json.dumps(world.serialize())))
    assert load(TMX) is map
    assert (map.layers[0].get_block(0, 0), map.objects[0].name) == (0, "up")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (TMX[:200], "not a complete Tiled file"),
        (TILESET, "not a map"),
        ("[]", "not a map"),
        (TMX.replace("set.tsx", "gone.tsx"), "no file .*gone.tsx"),
        (TMX.replace(",5,0", ",5"), "3 x 2 cells"),
        (TMX.replace('<map width="3"', '<map width="99999999"'), "map_cells"),
        (TMX.replace('id="1"', 'id="1" template="a.tx"'), "no file .*a.tx"),
        (zipped(bytes(100_000)), "does not fit"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_named_with_the_cause_and_leaves_no_map(world, load, text, cause):
    with pytest.raises(ModError, match=f"cellar.tmx.*{cause}"):
        load(text)
    assert (world.get_map("cellar"), len(world.enemies), world.cell_count) == (None, 0, 0)


def test_a_tile_that_names_an_unknown_enemy_is_named(load, tmp_path):
    (tmp_path / "set.tsx").write_text(TILESET.replace("bat", "batt"))
    with pytest.raises(ModError, match=r"tile 2 of 'set'.*Did you mean 'bat'"):
        load(TMX)
