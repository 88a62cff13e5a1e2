"""The overlay goes on drawing, whatever a mod or the system gives it."""

import struct

import pygame
import pytest

from tests.ui.test_overlay import play, wav  # noqa: F401

# ruff: noqa: F811

BUILT = """
    def awake(mod):
        def build():
            widget = mod.ui.{}
            {}
            return widget
        mod.ui.panel("p", build, anchor="top")
"""


def show_image(mods, size, options="{}"):
    image = f"mod.ui.image('strip.png', {options})"
    mods.write("m/main.lua", f"mod.ui:panel('p', function() return {image} end):open()")
    surface = pygame.Surface(size)
    surface.fill("red")
    pygame.image.save(surface, mods / "m/strip.png")


@pytest.mark.parametrize(
    ("widget", "then", "cause"),
    [
        ("bar(10**400)", "", "'value' must be a finite number"),
        ("slider(0, max=10**400, step=10**399)", "", "'max' must be a finite number"),
        ("bar(1)", "widget.value = None", "'value' must be a number"),
        ("text('a')", "widget.style = 'big'", "'style' must be one of"),
    ],
)
def test_a_widget_that_cannot_be_drawn_is_one_fault(play, mods, widget, then, cause):
    mods.write("m.py", BUILT.format(widget, then))
    [fault] = play().host.faults
    assert (fault.mod, cause in fault.message) == ("m", True)


def test_a_narrow_image_is_drawn_at_any_width(play, mods):
    show_image(mods, (16, 4096), "{ width = 500 }")
    loop = play()
    assert pygame.mask.from_threshold(loop.screen, "red", (1, 1, 1)).count() > 1000
    assert not loop.host.faults


def test_an_image_too_long_to_scale_is_one_fault(play, mods):
    show_image(mods, (70_000, 2))
    [fault] = play().host.faults
    assert "70000 x 2 (the limit is 32,768)" in fault.message


def test_the_overlays_own_words_may_be_of_any_length(play, mods):
    mods.write("m/locale/en/modhost.ftl", "settings-none = " + "word " * 2000)
    loop = play()
    loop.press("tab", "s", "down", "down", "left")
    assert loop.host.sound.volume == 0.65


@pytest.mark.parametrize(
    "setting",
    [
        f"{{ default = 1, choices = {[*range(100)]} }}",
        "{ default = 1e308, min = 1e308, max = 1e308 }",
    ],
    ids=["many choices", "large number"],
)
def test_the_settings_page_works_with_any_manifest(play, mods, setting):
    mods.write("m/main.lua", "")
    mods.write("m/mod.toml", "".join(f"settings.a{n} = {setting}\n" for n in range(120)))
    loop = play()
    loop.press("tab", "s", "down", "down", "left")
    assert loop.host.sound.volume == 0.65


def test_a_damaged_system_font_is_passed_over(play, tmp_path, monkeypatch):
    (font := tmp_path / "sans.ttf").write_bytes(b"not a font")
    monkeypatch.setattr(pygame.font, "match_font", lambda *_, **__: str(font))
    loop = play()
    loop.press("tab")
    assert pygame.mask.from_threshold(loop.screen, "#ffd45e", (9, 9, 9)).count()


def test_a_gif_that_is_larger_than_its_header_says_is_one_fault(play, mods):
    show_image(mods, (1, 1))
    header = b"GIF89a" + struct.pack("<HHBBB", 1, 1, 0x80, 0, 0) + bytes(6)
    picture = b"," + struct.pack("<HHHHB", 0, 0, 40_000, 1, 0) + b"\x02\x02\x44\x01\x00;"
    mods.write("m/strip.png", header + picture)
    [fault] = play().host.faults
    assert "40000 x 1" in fault.message


@pytest.mark.parametrize("error", [pygame.error(), UnicodeDecodeError("utf-8", b"", 0, 1, "")])
def test_pasting_what_is_not_text_leaves_the_line_as_it_is(play, monkeypatch, error):
    def get_text():
        raise error

    monkeypatch.setattr(pygame.scrap, "get_text", get_text)
    loop = play()
    loop.press("`")
    loop.post(pygame.TEXTINPUT, text="volume 5")
    loop.post(pygame.KEYDOWN, key=pygame.K_v, mod=pygame.KMOD_CTRL)
    loop.press("return")
    assert loop.host.sound.volume == 0.05


ONE_HERTZ = wav(1)[:24] + struct.pack("<II", 1, 1) + wav(1)[32:50]


@pytest.mark.parametrize(
    ("call", "content", "cause"),
    [("play", wav(0), "empty"), ("play", ONE_HERTZ, "too low"), ("music", ONE_HERTZ, "too low")],
    ids=["empty", "slow sound", "slow music"],
)
def test_a_sound_that_the_mixer_cannot_survive_is_one_fault(play, mods, call, content, cause):
    mods.write("m/main.lua", f"mod.sound:{call}('a.wav')")
    mods.write("m/a.wav", content)
    [fault] = play().host.faults
    assert (fault.where, cause in fault.message) == (mods.line("m/main.lua", 1), True)
