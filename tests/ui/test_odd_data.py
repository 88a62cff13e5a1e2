"""The overlay goes on drawing, whatever a mod or the system gives it."""

import pygame
import pytest

from tests.ui.test_overlay import play  # noqa: F401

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
