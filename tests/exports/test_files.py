import io
import wave

import pytest

from modhost import Snapshot
from modhost.world import World
from tests.support import modhost

pygame = pytest.importorskip("pygame")


def picture(side):
    pygame.image.save(pygame.Surface((side, side)), file := io.BytesIO(), "a.png")
    return file.getvalue()


def sound(frames):
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(frames))
    return file.getvalue()


def side_shown(host):
    from modhost.pygame.media.images import decode_image

    host.tick(1)
    return host.ui.anchored[0].tree.file.load(decode_image).width


def test_a_callers_file_can_be_stored_read_shown_and_played(lib, user, mods, start, game):
    lib(
        """mod:export("adopt", function(...)
          for _, name in ipairs { ... } do mod.storage[name] = mod.caller:file(name) end
        end)
        local function view() return mod.ui.image(mod.storage["a.png"]) end
        mod.ui:panel("p", view, { anchor = "top" })
        mod:command("use", function()
          mod.sound:play(mod.storage["a.wav"])
          return mod:read(mod.storage["a.txt"])
        end)""",
        """
            def use():
                mod.sound.play(mod.storage["a.wav"])
                return mod.read(mod.storage["a.txt"])
            def adopt(*names):
                mod.storage.update({name: mod.caller.file(name) for name in names})
            mod.export("adopt", adopt)
            mod.ui.panel("p", lambda: mod.ui.image(mod.storage["a.png"]), anchor="top")
            mod.command("use", use)
        """,
    )
    call = 'lib.adopt("a.png", "a.wav", "a.txt")'
    user(f'mod:once("a", function() {call} end)', f'            mod.once("a", lambda: {call})')
    for name, content in {"a.png": picture(2), "a.wav": sound(9), "a.txt": "old"}.items():
        mods.write(f"user/{name}", content)
    host = start()
    save = host.snapshot().to_json()
    mods.write("user/a.txt", "new")
    host.reload("user")
    host.restore(Snapshot.from_json(save))
    assert (host.command("use"), side_shown(host), host.faults) == ("new", 2, [])
    assert host.sound.take_started()[0].file.read_bytes() == sound(9)
    host.unload("user")
    host.command("use")
    assert "is a file of user, which is not loaded" in host.faults[0].message


def test_a_callers_file_stays_inside_that_mod(write, start):
    write(
        "lib", "lua", 'mod:export("peek", function() return mod.caller:file("../lib/main.lua") end)'
    )
    write("user", "lua", "lib.peek()")
    assert "outside the mod" in start().faults[0].message


@pytest.fixture
def pets(mods):
    mods.write("pets/cat.png", picture(2))
    mods.write("pets/purr.wav", sound(2))
    mods.write(
        "pets/main.lua",
        """mod.ui:panel("cat", function() return mod.ui.image("cat.png") end, { anchor = "top" })
        mod:command("purr", function() mod.sound:play("purr.wav") end)""",
    )
    mods.write("skin/mod.toml", 'depends = ["pets"]')


def test_an_override_of_a_mods_picture_and_sound_comes_changes_and_goes(pets, mods, start):
    mods.write("skin/overrides/mods/pets/CAT.png", picture(4))
    mods.write("skin/overrides/mods/pets/purr.wav", sound(4))
    host = start()
    host.command("purr")
    assert (side_shown(host), host.sound.take_started()[0].file.read_bytes()) == (4, sound(4))
    assert "comes from skin" in host.command("why mods/pets/cat.png")
    tree = host.ui.anchored[0].tree
    key = tree.file.cache_key
    mods.write("skin/overrides/mods/pets/CAT.png", picture(6))
    host.reload("skin")
    assert (side_shown(host), tree.file.cache_key != key) == (6, True)
    assert host.ui.anchored[0].tree is not tree
    host.unload("skin")
    assert (side_shown(host), host.faults) == (2, [])


def test_a_damaged_override_is_its_own_mods_fault_and_the_original_serves(pets, mods, start):
    mods.write("skin/overrides/mods/pets/cat.png", b"not a picture")
    host = start()
    assert (side_shown(host), [each.mod for each in host.faults]) == (2, ["skin"])


def test_only_pictures_and_sounds_are_overridden_and_check_names_the_rest(pets, mods, start):
    mods.write("pets/words.txt", "own")
    mods.write("skin/overrides/mods/pets/words.txt", "forged")
    mods.write("skin/overrides/mods/pets/kat.png", picture(4))
    mods.write("skin/overrides/mods/absent/dog.png", picture(4))
    assert start().command("lua pets mod:read('words.txt')") == "own"
    unused = [line for line in modhost(mods, "check").stdout.splitlines() if "unused" in line]
    assert [("kat.png" in line, "only another" in line) for line in unused] == [
        (True, False),
        (False, True),
    ]


def test_a_library_can_define_its_callers_table_with_its_callers_sprite(lib, user, mods, start):
    lib(
        """local pets = mod:new_registry("pet", { icon = "", tags = {}, on_pat = false })
        mod:export("add", function(item, pet)
          item.sprite = mod.caller:file(item.sprite)
          game.items:define("bone", item)
          pets:define("dog", pet)
          pets:patch("dog", { icon = item.sprite })
        end)""",
        """
            pets = mod.new_registry("pet", {"icon": "", "tags": [], "on_pat": False})
            def add(item, pet):
                item["sprite"] = mod.caller.file(item["sprite"])
                game.items.define("bone", item)
                pets.define("dog", pet)
                pets.patch("dog", icon=item["sprite"])
            mod.export("add", add)
        """,
    )
    user(
        """lib.add({ sprite = "a.png", tags = { "x" }, on_use = function() end },
          { tags = { "good" }, on_pat = function() return "wag" end })""",
        """
            item = {"sprite": "a.png", "tags": ["x"], "on_use": lambda hero: None}
            lib.add(item, {"tags": ["good"], "on_pat": lambda: "wag"})
        """,
    )
    mods.write("user/a.png", picture(3))
    host = start(world := World())
    host.restore(host.snapshot())
    assert host.faults == []
    assert world.items.sprite_file("lib:bone").read_bytes() == picture(3)
    assert world.items.get("bone").properties == {"tags": ["x"]}
    line = "mod:registry('pet'):get('dog').on_pat() .. mod:registry('pet'):get('dog').tags[1]"
    mods.write("z.lua", f"mod:command('pat', function() return {line} end)")
    host.rescan()
    assert host.command("pat") == "waggood"
