"""What the overlay draws and where: both directions of text, fields, dialogue and toasts."""

import os
import subprocess
import sys

import pygame
import pytest

from modhost.pygame.drawing.direction import runs_of, without_marks
from modhost.pygame.drawing.fonts import Typeface
from modhost.pygame.drawing.painter import Painter, to_colour
from tests.ui.test_overlay import play, wav

__all__ = ["play"]

HEBREW = str.maketrans("ABCDEFGH", "אבגדהוזח")
CAPITALS = {ord(letter): capital for capital, letter in zip("ABCDEFGH", "אבגדהוזח", strict=True)}


def seen(row):
    """Return a row's characters from left to right. Capitals stand for Hebrew."""
    parts = (run.text[:: -1 if run.is_reversed else 1] for run in runs_of(row))
    return without_marks("".join(parts)).translate(CAPITALS)


def pixels(surface, area=None):
    return pygame.image.tobytes(surface.subsurface(area or surface.get_bounding_rect()), "RGBA")


def inked(surface, colour="white"):
    """Return the rectangle around everything of one colour."""
    mask = pygame.mask.from_threshold(surface, to_colour(colour), (30, 30, 30))
    first, *others = mask.get_bounding_rects()
    return first.unionall(others)


@pytest.fixture
def typeface(play):
    pygame.font.init()
    if not pygame.font.match_font("dejavusans"):
        pytest.skip("needs the font DejaVu Sans")
    return Typeface("body")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("ABC DE!", "!ED CBA"),
        ("take ABC DE now", "take ED CBA now"),
        ("ABC iron sword DE", "ED iron sword CBA"),
        ("ABC 1,250.5 DE 30%", "30% ED 1,250.5 CBA"),
        ("got ABC 12 DE.", "got ED 12 CBA."),
        ("ABC mod (beta)", "mod (beta) CBA"),
        ("ABC (mod) DE", "ED )mod( CBA"),  # The font mirrors these.
        ("ب 10-20", "20-10 ب"),
    ],
)
def test_mixed_text_is_put_in_reading_order(typed, expected):
    assert seen(typed.translate(HEBREW)) == expected


def test_a_wrapped_row_keeps_the_direction_of_its_paragraph(typeface):
    painter = Painter(pygame.display.get_surface())
    rows = painter.wrap("ABCDEFGH wooden, shield AB.".translate(HEBREW), 85)
    assert list(map(seen, rows)) == ["HGFEDCBA", "wooden,", ".BA shield"]


@pytest.mark.parametrize(
    ("typed", "glyphs"), [("שלום", "םולש"), ("باب", "\ufe8f\ufe8e\ufe91"), ("(א", "א)")]
)
def test_letters_are_joined_mirrored_and_drawn_from_the_right(typeface, typed, glyphs):
    plain = pygame.Font(pygame.font.match_font("dejavusans"), 15)
    drawn, expected = typeface.render(typed, "white"), plain.render(glyphs, True, "white")
    assert pixels(drawn)[3::4] == pixels(expected)[3::4]


@pytest.mark.parametrize("widget", ["text", "input"])
@pytest.mark.parametrize(("text", "is_right"), [("שלום abc", True), ("abc שלום", False)])
def test_a_paragraph_begins_at_its_own_side(mods, play, typeface, widget, text, is_right):
    shown = f'mod.ui.{widget}("{text}", {{ width = 400 }})'
    mods.write("m.lua", f'mod.ui:panel("p", function() return {shown} end, {{ anchor = "top" }})')
    loop = play()
    ink = inked(loop.screen.subsurface(0, 0, 800, 100))
    assert ink.left > 480 if is_right else ink.right < 320


FIELDS = """
    local ui, kept, step = mod.ui, mod.storage, 1
    mod:command("change", function() step = 2 end)
    local function field(name, hint)
      return ui.input("", function(text) kept[name] = text end, { hint = hint })
    end
    local function bare()
      return ui.input("", function(text) kept.mine = text end)
    end
    ui:panel("form", function()
      return ui.column(({ %s })[step])
    end, { key = "i" })
"""


@pytest.mark.parametrize(
    ("trees", "downs"),
    [
        ('{ field("mine", "A") }, { field("other", "B"), field("mine", "A") }', 1),
        ('{ field("other", "B"), field("mine", "A") }, { field("mine", "A") }', 2),
        ('{ bare() }, { field("other", ""), bare() }', 1),
        ('{ ui.text("Wait"), field("mine", "3") }, { ui.text("Go"), field("mine", "2") }', 1),
        (
            '{ ui.text("A"), field("mine", "") }, '
            '{ ui.text("B"), field("other", ""), ui.text("A"), field("mine", "") }',
            1,
        ),
    ],
)
def test_typed_text_follows_its_field(mods, play, trees, downs):
    mods.write("m.lua", FIELDS % trees)
    loop = play()
    loop.press("i", *["down"] * downs)
    loop.post(pygame.TEXTINPUT, text="on")
    loop.host.command("change")
    loop.frames(60)
    loop.post(pygame.TEXTINPUT, text="ward")
    loop.press("return")
    assert loop.host.mods["m"].storage == {"mine": "onward"}


def test_typed_text_goes_when_its_field_does(mods, play):
    trees = '{ field("mine", "A"), field("other", "B") }, { field("other", "B") }'
    mods.write("m.lua", FIELDS % trees)
    loop = play()
    loop.press("i", "down")
    loop.post(pygame.TEXTINPUT, text="secret")
    loop.host.command("change")
    loop.frames(60)
    loop.press("return")
    assert loop.host.mods["m"].storage == {}


@pytest.mark.parametrize("keys", [("i", "down"), ("f1",)])
def test_a_field_shows_a_composition_and_says_where(mods, play, monkeypatch, keys):
    places = []
    monkeypatch.setattr(pygame.key, "set_text_input_rect", places.append)
    mods.write("m.lua", FIELDS % "{ bare() }")
    loop = play()
    loop.press(*keys)
    loop.overlay.draw(loop.screen, dt=1)
    view = loop.overlay.panels.with_keyboard
    editor = view.state.editor if view else loop.overlay.console.editor
    loop.post(pygame.TEXTINPUT, text="a")
    start = places[-1]
    (view or editor).compose("nihao", 5)
    loop.press("backspace", "return")
    assert loop.screen.get_at(places[-1].center) == pygame.Color(to_colour("yellow"))
    assert inked(loop.screen.subsurface(start.right, start.y, 100, start.height)).width > 25
    assert editor.text == "a"
    loop.post(pygame.TEXTINPUT, text="你好")
    assert (editor.text, editor.composition) == ("a你好", "")


TALK = """
    mod.ui:panel("map", function() return mod.ui.canvas({}, { width = %d, height = %d }) end,
      { anchor = "%s" })
    mod:script("talk", { mod.actions.say(string.rep("Some words. ", %d)) })
"""


@pytest.mark.parametrize("at_top", [True, False])
@pytest.mark.parametrize("length", [2, 300])
@pytest.mark.parametrize(
    "panel", [(200, 200, "top"), (200, 200, "top_right"), (200, 540, "top_left")]
)
def test_a_dialogue_leaves_a_top_panel_in_view(mods, play, panel, length, at_top):
    mods.write("m.lua", TALK % (*panel, length))
    loop = play()
    loop.overlay.dialogue_at_top = at_top
    (view,) = loop.overlay.panels.views.values()
    before = pixels(loop.screen, view.area)
    loop.host.scripts.play("m:talk")
    loop.frames(6)
    assert inked(loop.screen, "yellow").width >= 400
    assert pixels(loop.screen, view.area) == before


@pytest.mark.parametrize("at_top", [True, False])
@pytest.mark.parametrize("length", [2, 300])
def test_toasts_leave_a_dialogue_in_view_and_none_is_lost(mods, play, length, at_top):
    mods.write("m.lua", TALK % (10, 10, "left", length))
    loop = play()
    loop.overlay.dialogue_at_top = at_top
    loop.host.scripts.play("m:talk")
    loop.frames(6)
    toasts = loop.overlay.messages.toasts
    toasts.showing.clear()
    loop.frames()
    box = inked(loop.screen, "yellow")
    before = pixels(loop.screen, box)
    for n in range(4):
        toasts.add(f"{n} " + "news " * 30)
    loop.frames()
    assert pixels(loop.screen, box) == before
    loop.overlay.draw(loop.screen, dt=2)
    loop.overlay.draw(loop.screen, dt=2)
    assert bool(toasts.showing) == (length == 300)


def test_a_mods_sound_leaves_the_games_channels_as_they_were(mods, play, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pygame.mixer.init()
    pygame.mixer.set_reserved(2)
    mods.write("m/hum.wav", wav())
    mods.write("m/main.lua", 'mod.sound:play("hum.wav", { loop = true, volume = 0.25 })')
    loop = play()
    channels = [pygame.mixer.Channel(n) for n in range(3)]
    assert [each.get_busy() for each in channels] == [False, False, True]
    loop.host.command("disable m")
    loop.frames()
    assert [(each.get_busy(), each.get_volume()) for each in channels] == [(False, 1)] * 3


def test_plain_pygame_is_told_that_it_needs_pygame_ce(tmp_path):
    (tmp_path / "pygame.py").write_text("")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", "from modhost.pygame import Overlay"],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "ImportError: modhost.pygame needs pygame-ce" in done.stderr
