"""The overlay in a pyglet window. `test_overlay.py` runs this file on a virtual screen."""

import signal
import subprocess
import zipfile
from pathlib import Path

import pygame
import pyglet
import pytest
from PIL import Image, ImageChops
from pyglet import gl
from pyglet.window import key

import modhost.pygame
from modhost.pyglet import Overlay
from tests.pyglet.player import Player
from tests.ui.test_overlay import wav

SKY = 51, 153, 204
INPUT = "on_key_press on_text on_text_motion on_mouse_press on_mouse_drag on_mouse_scroll"
PANEL = """
    local ui, s = mod.ui, mod.storage
    ui:panel("p", function()
      return ui.slider(s.size or 0, function(size) s.size = size end, { max = 10 })
    end, { anchor = "top_left" })
"""


class Game(Player):
    """A game that paints the sky, and keeps the input that reaches it."""

    def __init__(self, window, host):
        self.host, self.overlay, self.got = host, Overlay(host, window), []
        # As `@window.event` does, which would replace a pushed handler of the overlay's.
        for name in INPUT.split():
            window.set_handler(
                name, lambda *args, name=name: self.got.append((name, *args)) or True
            )
        window.set_handler("on_draw", self.draw)
        super().__init__(window, host.tick)

    def draw(self):
        gl.glClearColor(*(each / 255 for each in SKY), 1)
        self.window.clear()

    def take(self):
        """Return each event's name and first argument."""
        got, self.got = self.got, []
        return [each[:2] for each in got if each[1] != key.PAUSE]

    def post(self, *events):
        """Give the window events that Xvfb cannot make."""
        for event in events:
            self.window.dispatch_event(*event)
        self.frames()

    @property
    def typed(self):
        return self.overlay.console.editor.text


@pytest.fixture
def play(start):
    window = pyglet.window.Window(640, 480, resizable=True, vsync=False)
    yield lambda: Game(window, start())
    window.close()


def bind(mods, *keys):
    lines = (f"mod.ui:bind_key('{each}', function() mod.game:note('{each}') end)" for each in keys)
    mods.write("keys.lua", "\n".join(lines))


def test_the_game_has_its_input_in_order_while_nothing_is_open(play):
    game = play()
    game.press("w", "Left", "ctrl+s", "Escape")
    game.point(100, 79, "click", "--delay", 0, 4, "mousedown", 1, "mousemove_relative", 5, 0)
    game.xdotool("mouseup", 1)
    assert game.take() == [
        *[("on_key_press", key.W), ("on_text", "w")],
        *[("on_key_press", key.LEFT), ("on_text_motion", key.LEFT)],
        *[("on_key_press", key.LCTRL), ("on_key_press", key.S), ("on_key_press", key.ESCAPE)],
        *[("on_mouse_scroll", 100), ("on_mouse_press", 100), ("on_mouse_drag", 105)],
    ]
    assert game.screenshot().getcolors() == [(640 * 480, SKY)]
    assert not pygame.display.get_init()
    assert not pygame.joystick.get_init()


def test_the_console_is_edited_pasted_into_and_run(play):
    game = play()
    game.window.set_clipboard_text("it")
    game.press(
        "grave", "q", "X", "question", "u", "Left", "BackSpace", "BackSpace", "End", "ctrl+v"
    )
    assert game.typed == "quit"
    game.press("Return", "Escape")
    assert (game.host.quit_requested, game.overlay.has_keyboard, game.take()) == (True, False, [])


def test_a_held_key_repeats_in_the_console(play):
    game = play()
    game.press("F1", *"abcde")
    game.post(("on_key_press", key.BACKSPACE, 0), *[("on_text_motion", key.BACKSPACE)] * 3)
    game.post(("on_key_release", key.BACKSPACE, 0), ("on_key_press", key.Z, 0))
    game.post(*[("on_text", "z")] * 2)
    assert game.typed == "abzz"


def test_mods_get_keys_with_modifiers_and_any_character(play, mods):
    names = ["g", "shift+g", "ctrl+g", "alt+f2", "?", "ü", "@", "page_up", "+"]
    bind(mods, *names)
    game = play()
    subprocess.run(["setxkbmap", "de"], check=True)
    try:
        for each in [
            "g",
            "G",
            "ctrl+g",
            "alt+F2",
            "question",
            "udiaeresis",
            "at",
            "Prior",
            "KP_Add",
        ]:
            game.press(each)
    finally:
        subprocess.run(["setxkbmap", "us"], check=True)
    assert game.host.game.notes == names
    assert {name for name, _ in game.take()} == {"on_key_press"}  # Of the modifiers.


def test_keys_are_understood_as_windows_and_macos_send_them(play, mods, monkeypatch):
    bind(mods, "/", "?", "@")
    game = play()
    question = ("on_key_press", key.SLASH, key.MOD_SHIFT), ("on_text", "?")
    game.post(*question, ("on_key_press", key.Q, key.MOD_CTRL | key.MOD_ALT), ("on_text", "@"))
    with monkeypatch.context() as patch:
        patch.setattr(pyglet, "compat_platform", "darwin")
        game.post(*question[::-1], ("on_text", "é"), ("on_key_press", None, 0))
    assert game.host.game.notes == ["?", "@", "?"]
    assert game.take() == [("on_text", "é"), ("on_key_press", None)]


def test_a_slider_is_dragged_and_the_game_sees_none_of_it(play, mods):
    mods.write("m.lua", PANEL)
    game = play()
    game.point(40, 28, "mousedown", 1)
    game.point(600, 300)
    game.xdotool("mouseup", 1)
    assert (game.host.mods["m"].storage, game.take()) == ({"size": 10}, [])


def test_the_wheel_scrolls_by_whole_turns_and_by_fractions(play, mods):
    for id in "abc":
        mods.write(f"{id}.lua", "")
    game = play()
    game.press("Tab")
    game.point(320, 240, "click", "--delay", 0, 5)
    game.post(*[("on_mouse_scroll", 320, 240, 0, -0.25)] * 5)
    game.press("Return")
    game.until(lambda: game.host.mods["c"].state == "unloaded")
    assert game.take() == []


def test_losing_the_focus_ends_a_held_key(play):
    game = play()
    game.press("F1", "a", "b", "c")
    motion = "on_text_motion", key.BACKSPACE
    game.post(("on_key_press", key.BACKSPACE, 0), motion, ("on_deactivate",), motion)
    assert game.typed == "ab"


def test_dropped_files_are_installed(play, tmp_path):
    paths = [str(tmp_path / f"{id}.zip") for id in ("one", "two")]
    for path in paths:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("main.lua", "")
    game = play()
    game.post(("on_file_drop", 0, 0, paths))
    game.until(lambda: [each.state for each in game.host.mods.values()] == ["loaded"] * 2)


def test_the_picture_is_pygames_over_the_same_game_at_any_size(play, mods):
    mods.write("m.lua", PANEL + "ui:bind_key('k', function() end, { help = 'outlined' })")
    game = play()
    game.press("Tab")
    game.window.set_size(701, 503)
    game.until(lambda: game.screenshot().getpixel((700, 502)) not in (SKY, (0, 0, 0)))
    game.frames()
    direct, surface = (
        modhost.pygame.Overlay(game.host, takes_input=False),
        pygame.Surface((701, 503)),
    )
    direct.toggle_mods()
    surface.fill(SKY)
    direct.draw(surface)
    expected = Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB"))
    differences = ImageChops.difference(game.screenshot(), expected).getextrema()
    assert max(most for _, most in differences) <= 8  # pygame rounds as it blends.
    assert game.host.faults == []


def test_the_picture_is_uploaded_only_when_it_has_changed(play, monkeypatch):
    uploads, upload = [], pyglet.gl.glTexImage2D
    monkeypatch.setattr(pyglet.gl, "glTexImage2D", lambda *args: uploads.append(upload(*args)))
    game = play()
    assert len(uploads) == 0
    game.press("Tab")
    game.frames(5)
    assert len(uploads) == 1
    game.press("Tab")
    assert (len(uploads), game.screenshot().getcolors()) == (1, [(640 * 480, SKY)])


def test_sounds_play_until_the_host_is_left_and_sigterm_still_ends_the_game(play, mods):
    mods.write("m/main.lua", "mod.sound:play('a.wav', { loop = true }) mod.sound:music('a.wav')")
    mods.write("m/a.wav", wav())
    game = play()
    assert (pygame.mixer.get_busy(), pygame.mixer.music.get_busy()) == (True, True)
    caught = Path("/proc/self/status").read_text().partition("SigCgt:")[2].split()[0]
    assert not int(caught, 16) >> (signal.SIGTERM - 1) & 1
    game.host.__exit__()
    assert (pygame.mixer.get_busy(), pygame.mixer.music.get_busy()) == (False, False)


@pytest.mark.parametrize("counts_frames", [False, True])
def test_the_window_is_the_games_alone_once_the_host_is_left(play, counts_frames):
    game = play()
    counter = counts_frames and pyglet.window.FPSDisplay(game.window)
    game.press("Tab")
    game.host.__exit__()
    game.update = lambda: None
    game.press("F1")
    assert game.take() == [("on_key_press", key.F1)]
    assert game.screenshot().getcolors() == [(640 * 480, SKY)]
    assert {"dispatch_event", "flip"} & vars(game.window).keys() == ({"flip"} if counter else set())


def test_the_window_may_be_closed_before_its_flip(play):
    game = play()
    game.press("Tab")
    game.window.close()
    game.window.flip()
