import base64
import gzip
import json
import os
import sys
import zlib
from pathlib import Path

import pytest

from modhost import ModError
from modhost.world import Tile, World, WorldLimits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CORPUS = Path(os.environ.get("MODHOST_CORPUS", "absent")) / "tiled"
EXPECTED = json.loads((CORPUS / "expected.json").read_bytes()) if CORPUS.is_dir() else {}
GIDS = [1, 2 | 1 << 31, 0, 4 | 3 << 29]
BYTES = b"".join(gid.to_bytes(4, "little") for gid in GIDS)
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + (16).to_bytes(4, "big") * 2
SET = """<tileset firstgid="1" name="set" tilewidth="8" tileheight="8">
<image source="a.png"/></tileset>"""
SIZE = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8}


def tmx(body, tileset=SET, attributes=""):
    return (
        f'<map width="2" height="2" tilewidth="8" tileheight="8" {attributes}>{tileset}{body}</map>'
    )


def packed(data, compression=""):
    text = base64.b64encode(data).decode()
    return f'<layer><data encoding="base64" compression="{compression}">\n {text}\n</data></layer>'


def chunks(*corners):
    each = "".join(f'<chunk x="{x}" y="{y}" width="2" height="1">1,2</chunk>' for x, y in corners)
    return f'<layer><data encoding="csv">{each}</data></layer>'


@pytest.fixture
def load(world, tmp_path):
    (tmp_path / "a.png").write_bytes(PNG)

    def load(text):
        (tmp_path / "m.tmx").write_text(text if isinstance(text, str) else json.dumps(text))
        return world.load_map(tmp_path / "m.tmx")

    return load


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_map_matches_its_figures_and_round_trips(world, name, capsys):
    map, expected = world.load_map(CORPUS / name), EXPECTED[name]
    saved = json.dumps(world.serialize())
    assert CORPUS.parent.as_posix() not in saved
    other = World()
    other.deserialize(json.loads(saved))
    assert other.serialize() == world.serialize()
    found = []
    for layer in other.get_map(map.id).layers:
        rows = enumerate(layer.get_map_data())
        tiles = [layer.get_tile(x, y) for y, row in rows for x, block in enumerate(row) if block]
        flipped = sum(tile != Tile(gid=tile.gid) for tile in tiles)
        figures = {"non_empty": len(tiles), "gid_sum": sum(tile.gid for tile in tiles)}
        found.append({"name": layer.alias, "flipped": flipped, **figures})
    assert (found, map.origin.orientation) == (expected["tile_layers"], expected["orientation"])
    assert expected["infinite"] or map.size == (expected["width"], expected["height"])
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "text",
    [
        tmx(packed(BYTES)),
        tmx(packed(zlib.compress(BYTES), "zlib")),
        tmx(packed(zstd.compress(BYTES), "zstd")),
        tmx(packed(bytes.fromhex("28b52ffd 0000 810000") + BYTES, "zstd")),
        '<!DOCTYPE map SYSTEM "map.dtd">' + tmx(packed(gzip.compress(BYTES), "gzip")),
        tmx("<layer><data>" + "".join(f'<tile gid="{g}"/>' for g in GIDS) + "</data></layer>"),
        SIZE
        | {
            "layers": [{"type": "tilelayer", "data": GIDS}],
            "tilesets": [{"firstgid": 1, "image": "a.png", "tiles": {"0": {"terrain": [0]}}}],
        },
    ],
    ids=["base64", "zlib", "zstd", "zstd-unsized", "gzip-doctype", "tile-elements", "old-json"],
)
def test_every_encoding_gives_the_same_tiles_and_pictures(world, load, text):
    (layer,) = load(text).layers
    assert [layer.get_tile(x, y) for y in (0, 1) for x in (0, 1)] == [
        Tile(gid=1),
        Tile(gid=2, flipped_horizontally=True),
        None,
        Tile(gid=4, flipped_vertically=True, flipped_diagonally=True),
    ]
    image = world.art.of_cell(layer, 1, 1)
    assert (image.file.read_bytes(), image.rect) == (PNG, (8, 8, 8, 8))
    assert (image.flipped_horizontally, image.flipped_diagonally) == (False, True)
    layer.set_block(layer.get_block(1, 0), 0, 1)
    assert (layer.get_tile(0, 1), world.art.of_cell(layer, 0, 1).rect) == (
        Tile(gid=2),
        (8, 0, 8, 8),
    )


def test_old_json_has_properties_as_mappings(world, load):
    tileset = {"firstgid": 1, "tileproperties": {"0": {"solid": "true"}}}
    old = {"properties": {"depth": "3"}, "propertytypes": {"depth": "int"}, "tilesets": [tileset]}
    map = load(SIZE | old | {"layers": [{"type": "tilelayer", "data": GIDS}]})
    assert (map.properties, map.is_blocked(0, 0), map.is_blocked(1, 0)) == ({"depth": 3}, 1, 0)


def test_an_image_collection_gives_each_tile_its_file_and_reports_a_missing_one(world, load):
    tileset = """<tileset firstgid="1" name="set"><tile id="0" x="4" width="5" height="6">
    <image source="a.png" width="16" height="16"/></tile>
    <tile id="1"><image source="gone.png"/></tile>
    <tile id="3"><image source="a.png"/></tile></tileset>"""
    map = load(tmx(packed(BYTES), tileset))
    part, missing, whole = (
        world.art.of_cell(map.layers[0], *at) for at in ((0, 0), (1, 0), (1, 1))
    )
    assert (part.rect, missing, whole.rect) == ((4, 0, 5, 6), None, None)
    assert ["gone.png" in problem for problem in world.art.problems(map)] == [True]


def test_a_layer_looks_as_its_groups_do(load):
    inner = f'<group opacity="0.5" offsetx="2">{packed(BYTES)}</group>'
    (layer,) = load(tmx(f'<group visible="0" opacity="0.5" offsetx="1">{inner}</group>')).layers
    assert (layer.visible, layer.opacity, layer.offset) == (False, 0.25, (3, 0))


def test_an_infinite_map_holds_all_its_chunks_and_shifts_its_objects(load):
    empty = '<layer width="9" height="9"><data encoding="csv"/></layer>'
    marks = '<objectgroup><object x="-32" y="0"/></objectgroup>'
    map = load(tmx(chunks((-4, -1), (0, 1)) + empty + marks, attributes='infinite="1"'))
    assert (map.size, map.layers[0].get_tile(5, 2).gid, len(map.layers)) == ((6, 3), 2, 2)
    assert (map.objects[0].x, map.objects[0].y) == (0, 1)


def test_a_template_in_the_other_format_gives_what_the_object_leaves_out(load, tmp_path):
    (tmp_path / "parts").mkdir()
    tile = {"id": 1, "type": "chest", "properties": [{"name": "a", "value": 1}]}
    (tmp_path / "parts/set.tsj").write_text(json.dumps({"tiles": [tile]}))
    values = [{"name": "b", "value": 2}, {"name": "c", "value": 2}]
    base = {"name": "box", "gid": 6, "properties": values}
    template = {"object": base, "tileset": {"firstgid": 5, "source": "set.tsj"}}
    (tmp_path / "parts/box.tj").write_text(json.dumps(template))
    own = """<object template="parts\\box.tj" x="8" y="8"><properties>
    <property name="c" type="list"><item type="int" value="3"/><item type="class"><properties>
    <property name="d" type="bool" value="true"/></properties></item>
    </property></properties></object>"""
    (box,) = load(tmx(f"<objectgroup>{own}</objectgroup>")).objects
    assert (box.name, box.class_, box.x, box.y) == ("box", "chest", 1, 0)
    assert box.properties == {"a": 1, "b": 2, "c": [3, {"d": True}]}


def test_json_lists_and_classes_are_plain_data(load):
    items = [{"type": "int", "value": 3}, {"type": "class", "value": {"d": {"e": True}}}]
    map = load(SIZE | {"properties": [{"name": "c", "type": "list", "value": items}]})
    assert map.properties == {"c": [3, {"d": {"e": True}}]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (tmx(chunks((0, 0), (90_000, 90_000))), "map_cells"),
        (tmx(packed(zstd.compress(bytes(10**7)), "zstd")), "does not fit"),
        (tmx(packed(zstd.compress(BYTES)[:-3], "zstd")), "does not fit"),
        (tmx(packed(BYTES, "zstd")), "cannot be read"),
        (tmx(packed(BYTES, "zlib")), "cannot be read"),
        (tmx(packed(BYTES), SET.replace("<image", '<image trans="pink"')), "not a valid colour"),
        (tmx(packed(zlib.compress(BYTES)[:-3], "zlib")), "does not fit"),
        (tmx(packed(BYTES, "lzma")), "lzma"),
        (tmx(packed(BYTES), ""), "none of the map's tilesets"),
        (tmx("<group>" * 5000 + "</group>" * 5000), "nested"),
        ('<!DOCTYPE map [<!ENTITY e SYSTEM "a.png">]>' + tmx("&e;"), "entities"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_edit_is_refused_and_changes_nothing(world, load, text, cause):
    load(tmx(packed(BYTES)))
    before = world.serialize()
    with pytest.raises(ModError, match=f"m.tmx.*{cause}"):
        load(text)
    assert world.serialize() == before


def test_properties_that_a_template_multiplies_are_limited(tmp_path):
    (tmp_path / "t.tj").write_text(json.dumps({"object": {"properties": {"a": "x" * 100}}}))
    objects = '<object template="t.tj"/>' * 20
    (tmp_path / "m.tmx").write_text(tmx(f"<objectgroup>{objects}</objectgroup>"))
    with pytest.raises(ModError, match="map_properties"):
        World(WorldLimits(map_properties=1000)).load_map(tmp_path / "m.tmx")


def test_image_layers_and_tile_objects_are_decorations_in_file_order(world, load):
    sky = '<imagelayer offsetx="3"><image source="a.png"/></imagelayer><imagelayer/>'
    tree = f'<object gid="{2 | 1 << 31}" x="1" y="20" width="16" height="16"/>'
    objects = f'<objectgroup>{tree}<object gid="1" visible="0"/></objectgroup>'
    back, front = world.art.decorations(load(tmx(sky + packed(BYTES) + objects)))
    assert (back.x, back.size, back.above, back.image.rect) == (3, None, 0, None)
    assert (front.x, front.y, front.size, front.above) == (1, 4, (16, 16), 1)
    assert (front.image.rect, front.image.flipped_horizontally) == ((8, 0, 8, 8), True)
