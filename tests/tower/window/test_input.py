"""The tower's window, with a controller and with keys of other keyboards."""

import pygame

from tests.ui.test_input import binding, push


def test_a_controller_walks_saves_and_answers_the_question_before_quitting(desk):
    player = desk.play()
    x, y = player.cell
    push(player, "up")
    player.wait(1)
    assert player.cell == (x, y - 1)
    push(player, "back", "up", "b")
    player.wait(1)
    assert player.cell == (x, y - 1)
    player.post(pygame.QUIT)
    push(player, "b", "start")
    player.wait(1)
    assert (player.scene.modal, player.toasts[-1][:5]) == (None, "Saved")
    push(player, "down")
    player.wait(1)
    player.post(pygame.QUIT)
    assert player.scene.modal == "quit"
    push(player, "x")
    assert player.scene.is_over


def test_a_joysticks_hat_walks_for_as_long_as_it_is_held(desk):
    player = desk.play()
    x, y = player.cell
    player.post(pygame.JOYHATMOTION, hat=0, value=(0, 1), instance_id=3)
    player.wait(0.6)
    player.post(pygame.JOYHATMOTION, hat=0, value=(0, 0), instance_id=3)
    player.wait(0.5)
    stopped = player.cell
    player.wait(1)
    assert (player.cell, stopped[0], stopped[1] < y - 1) == (stopped, x, True)


def test_a_bound_character_or_arrow_with_ctrl_is_the_mods(desk, mods):
    mods.write("m.lua", binding("ф", "ctrl+up"))
    player = desk.play(mods)
    start, mod = player.cell, player.host.mods["m"]
    for key, typed, held, name in (
        (ord("ф"), "ф", 0, "ф"),
        (pygame.K_UP, "", pygame.KMOD_LCTRL, "ctrl+up"),
    ):
        player.post(pygame.KEYDOWN, key=key, unicode=typed, mod=held)
        player.wait(0.5)
        assert (mod.storage, player.cell) == ({"key": name}, start)
