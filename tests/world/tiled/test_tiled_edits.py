import json
import zipfile

import pytest

from modhost import ModError, SyncHost
from modhost.world import World

TILESET = """<tileset name="set" tilewidth="8" tileheight="8" columns="4"><image source="set.png"/>
 <tile id="0"><properties><property name="block" value="door"/></properties></tile>
 <tile id="1"><properties><property name="enemy" value="bat"/></properties></tile>
</tileset>"""
MAIN = """function awake(mod)
  mod.game.blocks:define("door", {solid = true})
  mod.game.blocks:define("lamp", {sprite = "set.png"})
  mod.game.enemy_kinds:define("bat", {hp = 9, atk = 1, defence = 1})
  mod.storage.gid = mod.game:load_map("cave.tmx").layers[1]:get_tile(1, 0).gid
end"""


def layer(cells, name="ground", id=1, x=0):
    chunk = f'<chunk x="{x}" y="0" width="{cells.count(",") + 1}" height="1">{cells}</chunk>'
    return f'<layer id="{id}" name="{name}"><data encoding="csv">{chunk}</data></layer>'


def tmx(*layers, first=1, source="set.tsx"):
    tileset = f'<tileset firstgid="{first}" source="{source}"/>'
    return (
        f'<map width="1" height="1" tilewidth="8" tileheight="8">{tileset}{"".join(layers)}</map>'
    )


def names(layer):
    return [layer.map.world.blocks.name_of(block) for block in layer.get_map_data()[0]]


def files(text):
    return {"main.lua": MAIN, "set.tsx": TILESET, "set.png": "picture", "cave.tmx": text}


def write_mod(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in content.items():
        (folder / name).write_text(text)


def write_zip(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in content.items():
            archive.writestr(f"{path.stem}/{name}", text)


@pytest.fixture
def load(world, tmp_path):
    world.blocks.define("door", solid=True)
    world.enemy_kinds.define("bat", hp=9, atk=1, defence=1)

    def load(*layers, folder="a", **options):
        write_mod(tmp_path / folder, files(tmx(*layers, **options)))
        return world.load_map(tmp_path / folder / "cave.tmx")

    return load


def test_an_edit_changes_only_what_it_touches(world, load):
    map = load(layer("1,1,2,2,2,0"))
    (ground,), (beaten, hurt, _) = map.layers, map.enemies
    ground.set_block(0, 0, 0)
    beaten.remove()
    hurt.hp = 4
    assert load(layer(f"{11 | 1 << 31},13,12,12,0,12"), first=11) is map
    assert (map.layers, names(ground)[:2]) == ([ground], ["", "tile/set/2"])
    assert ([(e.x, e.hp) for e in map.enemies], map.enemies[0]) == ([(3, 4), (5, 9)], hurt)
    assert ground.get_tile(1, 0).gid == 13


def test_an_unchanged_file_fires_no_hook(load, record):
    calls = record(load(layer("1,2")).layers[0], "on_update_area")
    load(layer("1,2"))
    assert calls == []
    load(layer("3,2"))
    assert len(calls) == 1


def test_an_edit_applies_again_after_an_undo_to_before_it(world, load):
    map = load(layer("1,1,2"))
    map.layers[0].set_block(0, 0, 0)
    map.enemies[0].remove()
    saved = json.dumps(world.serialize())
    load(layer("1,3,2"))
    edited = world.serialize()
    world.deserialize(json.loads(saved))
    assert names(map.layers[0]) == ["", "door", ""]
    load(layer("1,3,2"))
    assert (world.serialize(), map.enemies) == (edited, [])


def test_layers_follow_the_file_and_the_games_own_changes_stay(load):
    map = load(layer("1,1"), layer("3,3", "roof", 2), layer("3,3", "fog", 3))
    map.layers[0].set_block(0, 0, 0)
    map.remove_layer(map.get_layer("roof"))
    map.add_layer("marks")
    load(layer("3,3", "under", 4), layer("1,1", "renamed"), layer("3,3", "roof", 2))
    assert [each.alias for each in map.layers] == ["under", "renamed", "marks"]
    assert names(map.layers[1]) == ["", "door"]


def test_all_keep_their_places_when_an_infinite_map_grows_left(world, load, record):
    map = load(layer("1,0,2"))
    world.hero.set_floor(map, 1, 0)
    map.layers[0].set_block(0, 0, 0)
    calls, (bat,) = record(map, "on_resize_layer"), map.enemies
    load(layer("3,1,0,2", x=-1))
    assert names(map.layers[0]) == ["tile/set/2", "", "", ""]
    assert (world.hero.x, bat.x, map.enemies, len(calls)) == (2, 3, [bat], 1)


def test_another_file_with_the_same_id_is_refused(load):
    load(layer("1"))
    with pytest.raises(ModError, match="'cave' already"):
        load(layer("3"), folder="b")


def test_a_save_moves_to_another_folder_and_a_newer_zip(tmp_path):
    write_zip(tmp_path / "here/lava-1.2.zip", files(tmx(layer("1,1,2"))))
    write_zip(tmp_path / "there/lava-1.3.zip", files(tmx(layer("1,3,2"))))
    with SyncHost(World(), tmp_path / "here") as host:
        map = host.game.get_map("cave")
        map.layers[0].set_block(0, 0, 0)
        map.enemies[0].remove()
        assert not any(part in json.dumps(host.game.serialize()) for part in ("here", "1.2"))
        host.save(tmp_path / "save.json")
    with SyncHost(World(), tmp_path / "there") as host:
        host.restore(tmp_path / "save.json")
        world, map = host.game, host.game.get_map("cave")
        assert (names(map.layers[0]), map.enemies) == (["", "tile/set/2", ""], [])
        assert world.art.of_cell(map.layers[0], 1, 0).file.read_bytes() == b"picture"
        assert list(host.faults) == []


def test_saving_a_mods_map_shows_the_edit(tmp_path):
    write_mod(tmp_path / "lava", files(tmx(layer("1,1,2"))))
    with SyncHost(World(), tmp_path) as host:
        write_mod(tmp_path / "lava", {"cave.tmx": tmx(layer("1,3,2"))})
        host.rescan()
        assert (host.mods["lava"].storage["gid"], list(host.faults)) == (3, [])


def test_enemies_and_sprites_have_pictures_from_their_mod(tmp_path):
    write_zip(tmp_path / "lava.zip", files(tmx(layer("1,1,2"))))
    with SyncHost(World(), tmp_path) as host:
        world, map = host.game, host.game.get_map("cave")
        assert world.art.of_enemy(map.enemies[0]).rect == (8, 0, 8, 8)
        lamp = world.art.of_block(world.blocks.get("lava:lamp"), map)
        assert (lamp.file.read_bytes(), lamp.rect) == (b"picture", None)


@pytest.mark.parametrize("write", [write_mod, write_zip])
@pytest.mark.parametrize("path", ["../../set.tsx", "..\\..\\set.tsx", "{}/set.tsx", "C:/set.tsx"])
@pytest.mark.parametrize("kind", ["tileset", "template", "image"])
def test_a_mods_map_reaches_no_file_outside_it(tmp_path, write, path, kind):
    (tmp_path / "set.tsx").write_text(TILESET)
    path, content = path.format(tmp_path), files(tmx(layer("1,1")))
    content |= {
        "tileset": {"cave.tmx": tmx(source=path)},
        "template": {"cave.tmx": tmx(f'<objectgroup><object template="{path}"/></objectgroup>')},
        "image": {"set.tsx": TILESET.replace("set.png", path)},
    }[kind]
    write(tmp_path / "mods" / ("lava.zip" if write is write_zip else "lava"), content)
    with SyncHost(World(), tmp_path / "mods") as host:
        (fault,) = host.faults
        assert "cave.tmx" in fault.message
        assert "outside the mod" in fault.message
        assert (host.game.get_map("cave") is not None) == (kind == "image")


def test_a_link_out_of_the_mod_is_not_followed(tmp_path):
    (tmp_path / "set.tsx").write_text(TILESET)
    write_mod(tmp_path / "mods/lava", files(tmx(source="link.tsx")))
    try:
        (tmp_path / "mods/lava/link.tsx").symlink_to(tmp_path / "set.tsx")
    except OSError:
        pytest.skip("this user cannot make links")
    with SyncHost(World(), tmp_path / "mods") as host:
        assert ["leaves the mod" in fault.message for fault in host.faults] == [True]


def test_a_patched_sprite_is_the_patchers_file_and_wins_over_the_tile(tmp_path):
    write_mod(tmp_path / "lava", files(tmx(layer("1,1"))))
    patch = 'mod.game.blocks:patch("lava:door", {sprite = "set.png"})'
    write_mod(tmp_path / "skin", {"main.lua": patch, "set.png": "new look"})
    with SyncHost(World(), tmp_path) as host:
        (ground,) = host.game.get_map("cave").layers
        assert host.game.art.of_cell(ground, 0, 0).file.read_bytes() == b"new look"
        host.unload("skin")
        assert host.game.art.of_cell(ground, 0, 0).file.read_bytes() == b"picture"


def test_an_edit_reaches_obstacles_and_moves_their_marks(load):
    map = load(layer("0,0,0"))
    map.obstacles.add_stall(2, 0)
    assert [map.is_blocked(x, 0) for x in range(3)] == [False, False, True]
    load(layer("0,1,0,0", x=-1))
    assert [map.is_blocked(x, 0) for x in range(4)] == [False, True, False, True]


@pytest.mark.anyio
@pytest.mark.parametrize("kind", ["enemy", "tile"])
async def test_an_edit_ends_a_move_after_its_step(load, kind):
    cave = load(layer("2,0,0,0,0,0"))
    body = cave.enemies[0] if kind == "enemy" else cave.layers[0].create_dynamic("door", 1, 0)
    start = body.x
    body.mover.add_hook(on_step_end=lambda: load(layer("2,0,0,0,0,1")))
    assert await body.mover.move(["right", "right"]) is False
    assert body.x == start + 1
