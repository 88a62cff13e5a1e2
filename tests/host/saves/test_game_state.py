"""The game's own part of a snapshot: its services, random state, scripts and progress."""

import gc
import json
import weakref

import pytest

from modhost import Limits, ModError, Service, SyncHost
from modhost.services import say
from tests.support import Arcade


class Scored(Arcade):
    score = 0
    refuses = False

    def serialize(self):
        return self.score

    def deserialize(self, data):
        if self.refuses:
            raise ValueError("refused")
        self.score = data


class Bank(Service):
    gold = 0

    def serialize(self):
        return {"gold": self.gold}

    def deserialize(self, data):
        self.gold = data["gold"]


@pytest.fixture
def game():
    return Scored()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "save.json"


def play(host, name):
    host.scripts.define(name, [say("1"), say("2"), say("3")])
    return host.scripts.play(name)


def test_a_restore_brings_back_the_games_services_and_random_state(start, file):
    host = start()
    bank = host.services.register("bank", Bank())
    bank.gold = 5
    host.save(file)
    bank.gold, drawn = 9, host.context.random.random()
    host.restore(file)
    assert (bank.gold, host.context.random.random()) == (5, drawn)


def test_a_mod_that_is_newer_than_the_save_is_seeded_from_the_save(mods, game, start, file):
    first = start(seed=1)
    first.save(file)
    second = start(seed=2)
    second.restore(file)
    mods.write("dice.py", "def awake(mod): mod.game.note(mod.random.random())")
    first.rescan()
    second.rescan()
    assert game.notes[0] == game.notes[1]


def test_a_restore_drops_the_views_unread_events(start, file):
    host = start()
    sparks = host.client_events.queue("spark")
    host.save(file)
    sparks.writer.send("stale")
    host.restore(file)
    sparks.writer.send("fresh")
    host.tick()
    assert sparks.reader.to_list() == ["fresh"]


def test_a_restore_ends_a_script_that_began_after_the_save(start, file):
    host = start()
    host.save(file)
    run = play(host, "talk")
    run.advance()
    host.restore(file)
    assert (host.scripts.running, run.undo()) == ({}, False)


def test_a_refused_save_plays_none_of_its_scripts_in_a_game_that_cannot_be_saved(game, start, file):
    host = start()
    run = play(host, "talk")
    host.save(file)
    run.cancel()
    game.score, game.refuses = object(), True
    with pytest.raises(ModError, match="refused"):
        host.restore(file)
    assert host.scripts.running == {}


def test_a_once_key_that_is_not_a_string_is_refused(start, file):
    host = start()
    host.save(file)
    save = json.loads(file.read_text())
    del save["checksum"]
    save["state"]["host"]["once"] = [1]
    file.write_text(json.dumps(save))
    with pytest.raises(ModError, match="must be a string"):
        host.restore(file)


def test_progress_is_unsaved_from_a_change_until_a_save_or_restore(mods, game, file):
    host = SyncHost(game, mods)
    host.initialized.on(lambda: game.note(host.has_unsaved_progress))
    with host:
        host.tick()
        assert (game.notes, host.has_unsaved_progress) == ([True], False)
        game.score = 1
        assert host.has_unsaved_progress
        host.save(file)
        assert not host.has_unsaved_progress
        game.score = 2
        host.save(file.with_name("other.json"))
        host.restore(file)
        assert not host.has_unsaved_progress
        game.score = object()
        assert host.has_unsaved_progress


def test_an_undo_does_not_bring_back_a_cancelled_script(start):
    host = start()
    cancelled, run = play(host, "a"), play(host, "b")
    run.advance()
    cancelled.advance()
    cancelled.cancel()
    assert (run.undo(), run.line.text) == (True, "1")
    assert list(host.scripts.running.values()) == [run]


def test_the_history_does_not_keep_a_cancelled_script_alive(start):
    host = start()
    cancelled = weakref.ref(play(host, "a"))
    play(host, "b")
    cancelled().cancel()
    gc.collect()
    assert cancelled() is None


def test_a_script_that_is_cancelled_during_its_snapshot_takes_no_room_in_the_history(game, start):
    host = start(limits=Limits(history=3))
    cancelled, run = play(host, "a"), play(host, "b")
    run.advance()
    run.advance()
    game.serialize = cancelled.cancel
    cancelled.advance()
    assert (run.undo(), run.undo(), run.line.text) == (True, True, "1")
