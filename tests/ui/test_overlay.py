"""The overlay in a plain pygame loop, with posted keys and clicks."""

import contextlib
import io
import wave
import zipfile

import anyio
import pygame
import pytest

from modhost import Replay, SyncHost
from modhost.pygame import Overlay
from modhost.pygame.drawing.fonts import Typeface
from tests.support import Arcade
from tests.ui.test_panels import FORM


class Loop:
    """A game's loop, which keeps the events that the overlay leaves to it."""

    def __init__(self, host):
        self.host, self.overlay, self.left = host, Overlay(host), []
        self.screen = pygame.display.get_surface()
        self.frames(8)

    def frames(self, count=3):
        for _ in range(count):
            self.host.tick()
            self.screen.fill("black")
            self.overlay.draw(self.screen)

    def post(self, kind, **fields):
        if not self.overlay.handle(event := pygame.Event(kind, **fields)):
            self.left.append(event)
        self.frames()

    def press(self, *names):
        for name in names:
            self.post(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=0)

    def click(self, point):
        self.post(pygame.MOUSEBUTTONDOWN, pos=point, button=1)
        self.post(pygame.MOUSEBUTTONUP, pos=point, button=1)

    def find(self, name):
        """Return where a control is, by moving the mouse as a player would."""
        view = self.overlay.panels.with_keyboard
        for y in range(view.area.top, view.area.bottom, 6):
            for x in (view.area.left + 40, view.area.right - 80):
                view.hover((x, y))
                if view.state.hovered == name:
                    return x, y
        raise LookupError(name)


@pytest.fixture
def play(mods, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    pygame.display.set_mode((800, 600))
    with contextlib.ExitStack() as stack:
        stack.callback(pygame.quit)
        yield lambda **options: Loop(stack.enter_context(SyncHost(Arcade(), mods, **options)))


def png(colour):
    image, file = pygame.Surface((8, 8)), io.BytesIO()
    image.fill(colour)
    pygame.image.save(image, file, "x.png")
    return file.getvalue()


def wav(seconds=5):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000 * seconds))
    return file.getvalue()


@pytest.fixture
def form(mods):
    mods.write("m/main.lua", FORM["main.lua"])
    mods.write("m/dot.png", png("red"))


def test_the_keyboard_works_every_control_and_the_run_replays(form, play, mods, tmp_path):
    loop = play(record=tmp_path / "tape")
    loop.press("i", "down", "return", "down", "space", "down", "right", "down", "left", "down")
    loop.post(pygame.TEXTINPUT, text=' "i" ')
    loop.press("i", "return", "escape", "down")
    expected = {"n": 1, "loud": True, "size": 4, "kind": "b c", "name": ' "i" '}
    assert (loop.host.mods["m"].storage, loop.host.ui.windows) == (expected, [])
    assert [event.key for event in loop.left] == [pygame.K_DOWN]
    loop.host.__exit__()

    async def replay():
        async with Replay(tmp_path / "tape", Arcade(), mods) as replay:
            return await replay.play(), replay.host.mods["m"].storage

    assert anyio.run(replay) == (None, expected)


def test_the_mouse_works_the_controls_and_a_click_elsewhere_is_the_games(form, play):
    loop = play()
    loop.press("i")
    for name in ("add_one", "loud", "choice", "name"):
        loop.click(loop.find(name))
    loop.post(pygame.TEXTINPUT, text="Ada")
    loop.post(pygame.MOUSEBUTTONDOWN, pos=loop.find("size"), button=1)
    loop.post(pygame.MOUSEMOTION, pos=(799, 0))
    loop.post(pygame.MOUSEBUTTONUP, pos=(799, 0), button=1)
    expected = {"n": 1, "loud": True, "size": 10, "kind": "b c", "name": "Ada"}
    assert loop.host.mods["m"].storage == expected
    loop.click((1, 1))
    assert [each.pos for each in loop.left if each.type == pygame.MOUSEBUTTONDOWN] == [(1, 1)]


def test_no_panel_takes_the_keys_of_the_mod_list_and_the_console(form, play):
    loop = play()
    loop.press("i", "up")
    assert loop.overlay.panels.with_keyboard.state.editor
    loop.press("tab", "f1")
    assert (loop.overlay.page, loop.overlay.console.is_open) == ("mods", True)


def test_anchored_panels_stack_and_a_long_window_scrolls_to_the_focus(mods, play):
    source = """
        local ui = mod.ui
        for n, anchor in ipairs { "top_left", "top_left", "left", "bottom_left", "right", "top" } do
          ui:panel("p" .. n, function() return ui.canvas { ui.rect(0, 0, 100, 100, "#0000ff") } end,
            { anchor = anchor })
        end
        ui:panel("long", function()
          local rows = {}
          for n = 1, 99 do rows[n] = ui.button(n, function() mod.storage.n = n end) end
          return ui.column(rows)
        end, { key = "l" })
    """
    mods.write("m.lua", source)
    loop = play()
    areas = [view.area for view in loop.overlay.panels.views.values()]
    assert [area.collidelistall(areas) for area in areas] == [[n] for n in range(6)]
    assert {tuple(loop.screen.get_at(area.center))[:3] for area in areas} == {(0, 0, 255)}
    loop.press("l", "up")
    loop.click(loop.find("99"))
    assert loop.host.mods["m"].storage == {"n": 99}


@pytest.mark.parametrize("size", [(1, 1), (200, 150)])
def test_every_page_is_drawn_in_a_tiny_window(size, form, play):
    loop = play()
    loop.screen = pygame.display.set_mode(size)
    loop.press("i", "down", "page down", "tab", "s", "down", "f1")
    assert (loop.overlay.page, loop.host.faults) == ("settings", [])


def test_the_settings_page_is_made_from_the_manifest(mods, play):
    settings = "a = false\nb = { default = 1, min = 0, max = 9 }\n"
    settings += 'c = { default = "x", choices = ["x", "y z"] }\nd = [1]'
    mods.write("m/mod.toml", f"[settings]\n{settings}")
    mods.write("m/main.lua", "")
    loop = play()
    loop.press(
        "tab", "s", "down", "down", "left", "down", "return", "down", "right", "down", "right"
    )
    loop.press("down", "backspace")
    loop.post(pygame.TEXTINPUT, text=", 2]")
    loop.press("return")
    assert loop.host.mods["m"].settings == {"a": True, "b": 2, "c": "y z", "d": [1, 2]}
    assert "volume = 65" in (mods / "settings.toml").read_text()


def test_a_damaged_image_is_one_fault_and_the_rest_is_shown(form, mods, play):
    mods.write("m/dot.png", b"junk")
    loop = play()
    loop.press("i", "down", "down")
    assert ["dot.png is not drawn" in each.message for each in loop.host.faults] == [True]
    assert loop.find("loud")


def test_sounds_play_from_a_zip_and_an_unload_silences_them(mods, play):
    source = "mod.sound:play('a.wav', { loop = true }) "
    source += "mod.sound:play('a.wav', 0.5); mod.sound:music('a.wav')"
    with zipfile.ZipFile(mods / "m.zip", "w") as archive:
        archive.writestr("main.lua", source)
        archive.writestr("a.wav", wav())
    loop = play()
    assert pygame.mixer.music.get_busy()
    assert sum(pygame.mixer.Channel(n).get_busy() for n in range(8)) == 2
    loop.host.unload("m")
    loop.frames()
    assert (pygame.mixer.get_busy(), pygame.mixer.music.get_busy()) == (False, False)


@pytest.mark.parametrize("content", [b"junk", wav()[:20], None])
def test_a_damaged_sound_is_one_fault_with_its_line_and_the_mod_goes_on(content, mods, play):
    mods.write(
        "m/main.lua",
        "mod:every(0.02, function()\n mod.sound:play('a.wav')\n mod.storage.ran = true end)",
    )
    if content:
        mods.write("m/a.wav", content)
    loop = play()
    assert [each.where for each in loop.host.faults] == [mods.line("m/main.lua", 2)]
    assert loop.host.mods["m"].storage == {"ran": True}


def test_nothing_fails_with_no_audio_device(mods, play, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none")
    mods.write("m/main.lua", "mod.sound:music('a.wav'); mod.sound:play('a.wav')")
    mods.write("m/a.wav", wav())
    assert (play().host.faults, pygame.mixer.get_init()) == ([], None)


def test_a_line_of_mixed_scripts_draws_its_digits(play):
    typeface = Typeface("body")
    two, seven = (
        pygame.image.tobytes(typeface.render(f"薬草 x{n}", "white"), "RGBA") for n in "27"
    )
    assert two != seven
