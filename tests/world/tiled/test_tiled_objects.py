import json
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest

from modhost import ModError, SyncHost
from modhost.world import World, WorldLimits

SQUARE = {"width": 9, "height": 9, "tilewidth": 16, "tileheight": 16}
ISOMETRIC = {"orientation": "isometric", "tilewidth": 32}
STAGGERED = {"orientation": "staggered", "tilewidth": 32, "staggeraxis": "y", "staggerindex": "odd"}
HEXAGONAL = STAGGERED | {"orientation": "hexagonal", "tileheight": 32, "hexsidelength": 16}
OBLIQUE = {"orientation": "oblique", "skewx": 8}
LISTS = {"tilesets": "tileset", "objects": "object", "tiles": "tile"}


def points(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


def box(x, y, width, height, **more):
    return {"x": x, "y": y, "width": width, "height": height, **more}


def named(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def to_xml(tag, data):
    element = Element(tag)
    for key, value in data.items():
        if key == "layers":
            element.extend(to_xml(each["type"].removeprefix("tile"), each) for each in value)
        elif key in LISTS:
            element.extend(to_xml(LISTS[key], each) for each in value)
        elif key == "properties":
            SubElement(element, key).extend(to_xml("property", each) for each in value)
        elif key in ("polygon", "polyline"):
            SubElement(element, key, points=" ".join(f"{p['x']},{p['y']}" for p in value))
        elif isinstance(value, dict) or value is True:
            element.append(to_xml(key, {} if value is True else value))
        else:
            element.set(key, str(value))
    return element


@pytest.fixture(params=["xml", "json"])
def write(request, tmp_path):
    def write(name, kind, data):
        text = tostring(to_xml(kind, data), "unicode") if request.param == "xml" else None
        (tmp_path / name).write_text(text or json.dumps(data))
        return tmp_path / name

    return write


@pytest.fixture
def load(world, write):
    def load(*objects, map=(), layer=(), tileset=(), into=world):
        layers = [{"type": "objectgroup", "objects": objects, **dict(layer)}]
        data = {"tilesets": [{"firstgid": 1, **dict(tileset)}], "layers": layers}
        return into.load_map(write("yard.map", "map", SQUARE | data | dict(map)))

    return load


def cells(thing):
    return thing.x, thing.y, thing.width, thing.height


@pytest.mark.parametrize(
    ("thing", "expected"),
    [
        (box(62, 66, 48, 16), (4, 4, 3, 1)),
        (box(64, 64, 48, 16, rotation=90), (3, 4, 1, 3)),
        (box(64, 64, 48, 16, rotation=-90), (4, 1, 1, 3)),
        (box(64, 64, 48, 16, rotation=180), (1, 3, 3, 1)),
        (box(64, 64, 48, 16, rotation=90, gid=1), (4, 4, 1, 3)),
        (box(64, 64, 48, 16, rotation=180, gid=1), (1, 4, 3, 1)),
        (box(64, 64, 48, 16, rotation=270, text={"wrap": 1}), (4, 1, 1, 3)),
        (box(64, 0, 64, 64, rotation=45), (1, 0, 6, 6)),
        (box(64, 0, 64, 64, rotation=45, ellipse=True), (2, 1, 4, 4)),
        (box(64, 0, 96, 32, rotation=45, capsule=True), (3, 0, 5, 5)),
        (box(64, 47, 0, 0, rotation=30, point=True), (4, 2, 1, 1)),
        (box(64, 64, 0, 0, polygon=points((0, 0), (-32, 0), (0, 48))), (2, 4, 2, 3)),
        (box(64, 64, 0, 0, polyline=points((0, 0), (-32, 0), (0, 48))), (2, 4, 3, 4)),
    ],
)
def test_an_object_lies_on_the_cells_that_its_rotated_shape_covers(load, thing, expected):
    assert cells(load(thing).objects[0]) == expected


@pytest.mark.parametrize(
    ("alignment", "expected"),
    [("topleft", (2, 4, 2, 4)), ("center", (3, 2, 2, 4)), ("bottomright", (4, 0, 2, 4))],
)
def test_a_tile_object_rotates_around_its_alignment(load, alignment, expected):
    map = load(box(64, 64, 64, 32, gid=1, rotation=90), tileset={"objectalignment": alignment})
    assert cells(map.objects[0]) == expected


def test_a_tile_object_with_no_size_has_that_of_its_own_tile(load):
    tileset = {"tilewidth": 64, "tileheight": 64, "tiles": [{"id": 0, "width": 32, "height": 16}]}
    assert cells(load({"gid": 1, "y": 64}, tileset=tileset).objects[0]) == (0, 3, 2, 1)


def test_points_are_cells_after_rotation_and_the_layers_offset(load):
    route = {"x": 0, "y": 32, "rotation": 270, "polyline": points((0, 0), (32, 0), (32, 16.5))}
    pond = {"polygon": points((8, 8), (40, 8), (8, 24))}
    found = load(route, pond, {}, layer={"offsetx": 16}).objects
    assert [(each.points, each.closed) for each in found] == [
        (((1, 2), (1, 0), (2, 0)), False),
        (((1, 0), (3, 0), (1, 1)), True),
        ((), False),
    ]


@pytest.mark.parametrize(
    ("map", "thing", "expected"),
    [
        (STAGGERED, {"x": 48, "y": 24}, (1, 2, 1, 1)),
        (STAGGERED, {"x": 34, "y": 17}, (0, 1, 1, 1)),
        (STAGGERED | {"staggerindex": "even"}, {"x": 48, "y": 16}, (1, 1, 1, 1)),
        (STAGGERED | {"staggeraxis": "x"}, {"x": 64, "y": 32}, (3, 1, 1, 1)),
        (STAGGERED, box(48, 24, 32, 16), (1, 3, 1, 1)),
        (STAGGERED, box(0, 0, 96, 32), (0, 0, 3, 3)),
        (STAGGERED, box(48, 40, 32, 64, gid=1), (1, 3, 1, 1)),
        (STAGGERED, {"polygon": points((48, 0), (64, 8), (48, 16), (32, 8))}, (1, 0, 1, 1)),
        (HEXAGONAL, {"x": 32, "y": 26}, (0, 1, 1, 1)),
        (HEXAGONAL, {"x": 46, "y": 26}, (1, 0, 1, 1)),
        (HEXAGONAL | {"staggeraxis": "x"}, {"x": 88, "y": 64}, (3, 1, 1, 1)),
        (ISOMETRIC, box(32, 16, 48, 16), (2, 1, 3, 1)),
        (ISOMETRIC, box(64, 64, 48, 16, rotation=180), (1, 3, 3, 1)),
        (ISOMETRIC, box(72, 72, 0, 0, rotation=90, polyline=points((16, -16))), (6, 6, 1, 1)),
        (ISOMETRIC, box(48, 32, 32, 64, gid=1), (2, 1, 1, 1)),
        (OBLIQUE, box(32, 64, 32, 16), (2, 4, 2, 1)),
        (OBLIQUE, box(8, 8, 0, 0, rotation=90, polyline=points((64, 0))), (-2, 4, 1, 1)),
    ],
)
def test_cells_follow_the_maps_orientation(load, map, thing, expected):
    assert cells(load(thing, map=map).objects[0]) == expected


def test_a_layers_offset_on_an_isometric_map_is_in_drawn_pixels(load):
    map = load({"x": 40, "y": 40}, map=ISOMETRIC, layer={"offsetx": 32})
    assert cells(map.objects[0]) == (3, 1, 1, 1)


def test_a_tile_object_of_an_isometric_map_is_drawn_upright_at_its_size(world, load):
    (tree,) = world.art.decorations(load(box(48, 16, 32, 64, gid=1), map=ISOMETRIC))
    assert (tree.x, tree.y, tree.size, tree.pivot) == (32, -32, (32, 64), (48, 32))


def test_a_template_gives_its_shape_rotation_and_opacity_unless_overridden(world, load, write):
    write("route.t", "template", {"object": {"rotation": 90, "polyline": points((0, 0), (32, 0))}})
    write("ghost.t", "template", {"tileset": {"firstgid": 1}, "object": {"gid": 1, "opacity": 0.5}})
    route, ghost = {"template": "route.t"}, {"template": "ghost.t"}
    routes = route, route | {"rotation": 0}, route | {"polyline": points((16, 0))}
    map = load(*routes, ghost, ghost | {"opacity": 0}, layer={"opacity": 0.5})
    expected = [((0, 0), (0, 2)), ((0, 0), (2, 0)), ((0, 1),)]
    assert [each.points for each in map.objects[:3]] == expected
    assert [each.opacity for each in world.art.decorations(map)] == [0.25, 0]


def test_points_that_a_template_multiplies_are_limited(load, write):
    write("route.t", "template", {"object": {"polyline": points(*[(0, 0)] * 10)}})
    with pytest.raises(ModError, match=r"yard\.map.*map_points"):
        load(*[{"template": "route.t"}] * 11, into=World(WorldLimits(map_points=100)))


def layered(**ground):
    route = {"type": "objectgroup", "name": "routes", "properties": named(pace="slow")}
    route["objects"] = [{"polyline": points((8, 8), (40, 24))}]
    layers = [{"type": "tilelayer", "name": "ground", "properties": named(**ground)}, route]
    group = {"type": "group", "name": "cave", "properties": named(light="dim", sound="drip")}
    return SQUARE | {"layers": [group | {"layers": layers}]}


def test_layers_have_their_properties_over_those_of_their_groups(world, write):
    map = world.load_map(write("yard.map", "map", layered(sound="mud")))
    (ground,) = map.layers
    assert ground.properties == {"light": "dim", "sound": "mud"}
    assert map.get_layer_properties("cave") == {"light": "dim", "sound": "drip"}
    assert map.get_layer_properties("routes")["pace"] == "slow"
    assert (map.get_layer_properties("absent"), map.add_layer().properties) == ({}, {})
    world.load_map(write("yard.map", "map", layered(light="bright")))
    assert ground.properties == {"light": "bright", "sound": "drip"}


def test_points_and_layer_properties_are_saved(world, write):
    map, other = world.load_map(write("yard.map", "map", layered(sound="mud"))), World()
    other.deserialize(json.loads(json.dumps(world.serialize())))
    restored = other.get_map("yard")
    assert restored.objects == map.objects
    assert restored.layers[0].properties["sound"] == "mud"
    assert restored.get_layer_properties("routes")["pace"] == "slow"


def test_a_map_without_them_is_saved_with_the_keys_that_recordings_expect(world, load):
    load(map={"layers": [{"type": "tilelayer"}, {"type": "objectgroup", "objects": [{}]}]})
    (saved,) = world.serialize()["maps"]
    assert {"points", "closed"}.isdisjoint(saved["objects"][0])
    assert "layer_properties" not in saved["origin"]
    assert "properties" not in saved["origin"]["layers"][0]


SOURCES = {
    "main.lua": """
        local map = mod.game:load_map("yard.tmj")
        local x, y = table.unpack(map.objects[1].points[2])
        local sound, pace = map.layers[1].properties.sound, map:get_layer_properties("routes").pace
        mod.game:tip(table.concat({ x, y, sound, pace }, " "))
    """,
    "main.py": """
        def awake(mod):
            map = mod.game.load_map("yard.tmj")
            x, y = map.objects[0].points[1]
            sound = map.layers[0].properties["sound"]
            mod.game.tip(f"{x} {y} {sound} {map.get_layer_properties('routes')['pace']}")
    """,
}


@pytest.mark.parametrize("entry", SOURCES)
def test_a_mod_reads_points_and_layer_properties(world, mods, entry):
    mods.write(f"yard/{entry}", SOURCES[entry])
    mods.write("yard/yard.tmj", json.dumps(layered(sound="mud")))
    with SyncHost(world, mods) as host:
        assert (host.faults, list(world.tips)) == ([], ["2 1 mud slow"])


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"map": {"tilewidth": 5000}}, "its tiles are too large"),
        ({"tileset": {"tileoffset": {"y": -5000}}}, "drawing offset is too large"),
        ({"layer": {"type": "imagelayer", "image": "a.png", "offsetx": "nan"}}, "a picture's x"),
        ({"layer": {"type": "imagelayer", "image": "a.png", "offsety": 1e300}}, "a picture's y"),
    ],
)
def test_pixels_that_cannot_be_drawn_are_refused(load, parts, cause):
    with pytest.raises(ModError, match=f"yard.map: .*{cause}"):
        load(**parts)


def test_editing_what_a_maps_properties_returned_leaves_the_map_as_it_is(load):
    yard = load(map={"properties": named(title="Yard")})
    yard.properties["seen"] = {"what no save can hold"}
    assert yard.properties == {"title": "Yard"}
