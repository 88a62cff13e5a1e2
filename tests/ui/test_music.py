"""Whose music is heard."""

import pytest

from modhost import Owner, acting_as
from modhost.tower import Tower

SOURCE = """
    mod.sound:music("theme.ogg")
    mod:script("talk", { mod.actions.say "a", mod.actions.say "b" })
    mod:command("talk", function() mod:play("talk") end)
    local handle
    mod:command("play", function() handle = mod.sound:music("play.ogg") end)
    mod:command("stop", function() handle:cancel() end)
    mod:command("keep", function() mod:keep(function() mod.sound:music("keep.ogg") end) end)
"""


@pytest.fixture
def host(mods, start):
    for id in "ab":
        mods.write(f"{id}/main.lua", SOURCE)
        for name in ("theme", "play", "keep"):
            mods.write(f"{id}/{name}.ogg", b"OggS")
    return start(Tower())


def heard(host):
    music = host.sound.current_music
    return f"{music.owner.id} {music.file.name.rpartition('/')[2].removesuffix('.ogg')}"


def test_music_from_start_up_follows_the_load_order(host):
    host.reload("a")
    assert heard(host) == "b theme"
    host.command("move b before a")
    assert heard(host) == "a theme"
    host.unload("a")
    assert heard(host) == "b theme"


def test_music_from_play_covers_that_until_it_ends(host):
    host.command("a:play")
    host.reload("b")
    assert heard(host) == "a play"
    host.command("b:play")
    assert heard(host) == "b play"
    host.command("b:stop")
    assert heard(host) == "a play"


def test_a_keep_that_runs_again_keeps_its_place(host):
    host.command("b:keep")
    host.command("a:keep")
    for id in "bab":
        host.reload(id)
        assert heard(host) == "a keep"
    host.command("b:keep")
    assert heard(host) == "b keep"


@pytest.mark.parametrize(("lines", "name"), [([], "b theme"), (["a:play", "b:play"], "b play")])
def test_an_undo_puts_music_back_under_what_covered_it(host, lines, name):
    for line in [*lines, "a:talk", "a:play", "next"]:
        host.command(line)
    assert heard(host) == "a play"
    host.command("back")
    assert (heard(host), host.faults) == (name, [])


def test_the_newest_is_heard_when_only_the_games_own_owners_play(tmp_path, start):
    host = start(Tower())
    for id in ("menu", "level"):
        (file := tmp_path / f"{id}.ogg").write_bytes(b"OggS")
        with acting_as(Owner(id)):
            host.sound.music(file)
    assert heard(host) == "level level"
