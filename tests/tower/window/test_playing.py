from pathlib import Path

import pygame
import pytest

from modhost import Replay
from modhost.tower import Tower

SAMPLES = Path(__file__).parents[3] / "mods"


def test_a_tap_takes_one_step_and_a_held_key_walks_to_the_wall(desk):
    player = desk.play()
    player.hero.set_pos(6, 9)
    player.press("left")
    player.wait(0.5)
    assert player.cell == (5, 9)
    player.hold("left")
    player.wait(1.5)
    assert player.cell == (1, 9)
    assert list(player.tower.tips) == ["The way is blocked."]


def test_a_tip_that_is_still_listed_moves_to_the_top_and_does_not_stack(desk):
    player = desk.play()
    player.hero.set_pos(1, 9)
    for _ in range(3):
        player.tower.tip("A draught.")
        player.press("left")
        player.wait(0.3)
    assert list(player.screen.panel.tips) == ["A draught.", "The way is blocked."]


def test_steps_are_drawn_between_cells_even_if_they_take_no_time(desk):
    player = desk.play()
    slime = player.hero.map.enemy_at(6, 6)
    player.press("up")
    slime.set_pos(6, 5)
    player.frames(2)
    place_of = player.screen.floor.animator.place_of
    assert 5 < place_of(slime).y < 6
    assert place_of(player.hero).y % 1 > 0


def test_an_opened_door_slides_away(desk):
    player = desk.play()
    player.hero.set_pos(7, 8)
    player.hero.inventory.add("yellow_key")
    player.press("right")
    assert [(f.kind, f.x, f.y) for f in player.screen.floor.animator.tweens] == [("open", 8, 8)]


def test_a_click_shows_the_path_and_walks_it_or_shows_that_there_is_none(desk):
    player = desk.play()
    player.click(1, 7)
    assert player.screen.hints.path[-3:] == [(1, 9), (1, 8), (1, 7)]
    player.wait(2)
    assert (player.cell, player.screen.hints.path) == ((1, 7), [])
    player.click(1, 1)
    assert player.screen.hints.no_way == (1, 1)


def test_the_cost_on_an_enemy_follows_the_hero(desk):
    player = desk.play()
    slime = player.hero.map.enemy_at(6, 6)
    assert player.screen.hints.cost(slime) == ("18", "white")
    player.hero.atk = 1
    player.frames()
    assert player.screen.hints.cost(slime) == ("???", "red")


def test_dialogue_advances_skips_while_held_chooses_and_goes_back(desk):
    player = desk.play()
    player.hero.set_floor("floor-3", 6, 2)
    player.hero.gold = 10
    player.press("up")
    first = player.line
    player.press("return")
    assert player.line.startswith("I came for the crown")
    player.press("backspace")
    assert player.line == first
    player.hold("left ctrl")
    player.wait(0.5)
    player.press("left ctrl", "down", "return")
    assert (player.hero.gold, player.hero.defence) == (0, 13)
    player.press("backspace")
    assert (player.hero.gold, player.hero.defence) == (10, 10)


def test_the_console_completes_runs_and_recalls(desk, mods):
    mods.write("lava.lua", "")
    player = desk.play(mods)
    player.press("`")
    player.type("`unl")
    player.press("tab", "tab", "return")
    assert player.host.mods["lava"].state == "unloaded"
    player.press("up")
    assert (player.scene.overlay.console.editor.text, player.cell[1]) == (
        "unload lava",
        Tower().hero.y,
    )


def test_a_dropped_file_is_installed_and_its_switch_turns_it_off_and_on(desk, mods, tmp_path):
    (file := tmp_path / "lava.lua").write_text("")
    player = desk.play(mods)
    player.post(pygame.DROPFILE, file=str(file))
    assert "lava installed" in player.toasts
    player.press("tab", "return")
    assert player.host.mods["lava"].state == "unloaded"
    player.press("return")
    assert player.host.mods["lava"].state == "loaded"
    player.post(pygame.DROPFILE, file=str(tmp_path / "absent.zip"))
    assert "absent.zip" in player.toasts[-1]


def test_a_reload_and_a_fault_each_give_a_toast(desk, mods):
    mods.write("lava.lua", "")
    player = desk.play(mods)
    for source in ("-- hotter", "\nx = = 1"):
        mods.write("lava.lua", source.encode())
        player.run(player.host.rescan())
    assert player.toasts[0] == "lava reloaded"
    assert mods.line("lava.lua", 2) in player.toasts[1]


def test_closing_asks_only_with_unsaved_progress_and_a_quick_save_restores(desk):
    player = desk.play()
    start = player.cell
    player.press("f5", "up")
    player.wait(0.3)
    player.post(pygame.QUIT)
    assert (player.scene.modal, player.scene.is_over) == ("quit", False)
    player.press("escape", "f9")
    assert player.cell == start
    player.post(pygame.QUIT)
    assert player.scene.is_over


def test_winning_and_dying_each_end_the_game(desk):
    player = desk.play()
    player.hero.inventory.add("crown")
    player.frames()
    assert player.scene.modal == "won"
    player.hero.hurt(10_000, "a test")
    player.frames()
    assert player.scene.modal == "lost"
    assert "the game is lost" in player.tower.tips[-1]


@pytest.fixture
def recording(desk, tmp_path):
    player = desk.play(SAMPLES, record=tmp_path / "run.jsonl")
    player.press("p", "up")
    player.click(1, 7)
    player.wait(0.25)
    player.click(7, 10)  # In mid-step, which cancels the first walk.
    player.wait(1.5)
    player.press("return", "2", "backspace", "1", "f5")
    player.hold("left")
    player.wait(0.45)
    player.press("f9", "left")
    player.click(6, 6)
    player.wait(1.5)
    assert (player.hero.gold, player.host.faults) == (1, [])
    desk.leave()
    return tmp_path / "run.jsonl", player.tower.serialize()


def test_a_game_played_in_the_window_replays_headless(desk, recording):
    file, state = recording

    async def replayed():
        async with Replay(file, Tower(), SAMPLES) as replay:
            assert await replay.play() is None
            return replay.host.game.serialize()

    assert desk.run(replayed()) == state


def test_a_watched_replay_pauses_steps_and_speeds_up(desk, recording):
    replay, viewer = desk.watch(recording[0], SAMPLES)
    viewer.press("space")
    ticks, step = viewer.host.clock.ticks, replay.current.number
    viewer.frames(3)
    assert viewer.host.clock.ticks == ticks
    viewer.press("right")
    assert replay.current.number > step
    viewer.press(*["up"] * 5, "space")
    viewer.frames(10)
    assert (replay.done, replay.mismatch) == (True, None)


def test_a_carried_item_is_used_by_a_click_or_by_name_but_a_key_is_not(desk, mods):
    mods.write("m.lua", "mod.game.items:define('bun', { on_use = function(h) h:heal(1) end })")
    player = desk.play(mods)
    player.hero.inventory.add("bun", 2)
    player.hero.inventory.add("red_key")
    player.frames()
    for y in range(100, 300, 40):
        player.post(pygame.MOUSEBUTTONDOWN, pos=(player.screen.stage.right + 30, y), button=1)
    replies = [player.run(player.host.command(f"use {name}")) for name in ("Bun", "red key")]
    assert (player.hero.hp, replies) == (402, ["", "the red key cannot be used now."])
    assert player.hero.inventory.to_dict() == {"red_key": 1}
