import json

import pygame
import pytest

from modhost.tower import Tower

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
PINK = pytest.approx((255, 127, 127), abs=2)
SHEET = {"firstgid": 2, "name": "sheet", "image": "sheet.png", "tilewidth": 32, "tileheight": 16}
RED_TILE, BLUE_TILE, MIXED_TILE = 2, 3, 4


def tiles(*gids):
    """A layer with these tiles at the start of its second row."""
    return {"type": "tilelayer", "data": [0] * 6 + [*gids] + [0] * (30 - len(gids))}


def objects(*listed, **layer):
    return {"type": "objectgroup", "objects": listed, **layer}


@pytest.fixture
def draw(desk, tmp_path):
    """Show layers on a white floor, and return a function from a map's pixel to its colour."""
    white, sheet = pygame.Surface((16, 16)), pygame.Surface((96, 16), pygame.SRCALPHA)
    white.fill(WHITE)
    sheet.fill(RED, (0, 0, 32, 16))
    sheet.fill(BLUE, (32, 0, 32, 16))
    for index, colour in enumerate([(255, 0, 255), (*RED, 128), (0, 0, 0, 0), BLUE]):
        sheet.fill(colour, (64 + 8 * index, 0, 8, 16))
    pygame.image.save(white, tmp_path / "white.png")
    pygame.image.save(sheet, tmp_path / "sheet.png")

    def draw(*layers, tileset=(), **map):
        map |= {"width": 6, "height": 6, "tilewidth": 16, "tileheight": 16}
        map["tilesets"] = [{"firstgid": 1, "image": "white.png"}, SHEET | dict(tileset)]
        start = objects({"name": "start", "x": 80, "y": 80})
        map["layers"] = [{"type": "tilelayer", "data": [1] * 36}, start, *layers]
        (tmp_path / "yard.tmj").write_text(json.dumps(map))
        tower = Tower()
        tower.start_on(tmp_path / "yard.tmj")
        player = desk.play(tower=tower)
        player.wait(1)
        camera, surface = player.screen.floor.camera, player.screen.painter.surface
        return lambda x, y: tuple(surface.get_at(camera.on_screen(x / 16, y / 16).topleft))[:3]

    return draw


@pytest.mark.parametrize(
    ("layer", "top"), [({}, RED), ({"draworder": "topdown"}, RED), ({"draworder": "index"}, BLUE)]
)
def test_objects_overlap_in_their_layers_draw_order(draw, layer, top):
    at = draw(objects({"gid": RED_TILE, "y": 36}, {"gid": BLUE_TILE, "y": 32}, **layer))
    assert at(8, 26) == top


@pytest.mark.parametrize(("order", "top"), [("right-down", BLUE), ("left-up", RED)])
def test_wide_tiles_overlap_in_the_maps_render_order(draw, order, top):
    assert draw(tiles(RED_TILE, BLUE_TILE), renderorder=order)(24, 24) == top


@pytest.mark.parametrize(
    ("tileset", "expected"),
    [
        ({}, [RED, RED, RED]),
        ({"tilerendersize": "grid"}, [RED, RED, WHITE]),
        ({"tilerendersize": "grid", "fillmode": "preserve-aspect-fit"}, [WHITE, RED, WHITE]),
        ({"tilerendersize": "grid", "tileoffset": {"x": 12}}, [RED, RED, WHITE]),
    ],
)
def test_a_tile_is_drawn_at_its_tilesets_render_size(draw, tileset, expected):
    at = draw(tiles(RED_TILE), tileset=tileset)
    assert [at(8, 18), at(8, 24), at(24, 24)] == expected


@pytest.mark.parametrize(("mode", "edge"), [("stretch", RED), ("preserve-aspect-fit", WHITE)])
def test_a_resized_object_follows_the_fill_mode(draw, mode, edge):
    square = {"gid": RED_TILE, "y": 64, "width": 64, "height": 64}
    at = draw(objects(square), tileset={"fillmode": mode})
    assert [at(32, 8), at(32, 32), at(32, 56)] == [edge, RED, edge]


def test_a_tile_offset_grows_with_its_object(draw):
    double = {"gid": RED_TILE, "y": 32, "width": 64, "height": 32}
    at = draw(objects(double), tileset={"tileoffset": {"x": 8}})
    assert [at(12, 16), at(76, 16)] == [WHITE, RED]


def test_an_objects_opacity_multiplies_its_layers(draw):
    at = draw(
        objects({"gid": RED_TILE, "y": 16, "opacity": 0.5}),
        objects({"gid": RED_TILE, "y": 32, "opacity": 0.8}, opacity=0.625),
    )
    assert [at(8, 8), at(8, 24)] == [PINK, PINK]


def test_a_transparent_colour_keeps_the_images_alpha(draw):
    key = {"transparentcolor": "#ff00ff"}
    picture = {"type": "imagelayer", "image": "sheet.png", "offsetx": -64, **key}
    at = draw(tiles(MIXED_TILE), picture, tileset=key)
    for y in (8, 24):
        assert [at(x, y) for x in (4, 12, 20, 28)] == [WHITE, PINK, WHITE, BLUE]


def test_an_object_that_is_turned_far_away_does_not_wrap_into_view(draw):
    far = 2**32
    at = draw(objects({"gid": RED_TILE, "x": 40, "y": far, "height": far + 32, "rotation": 180}))
    assert {at(x, y) for x in range(0, 64, 8) for y in range(0, 64, 8)} == {WHITE}
