"""Keys of any keyboard and game controllers, and the controls that players work with them."""

# ruff: noqa: F811

import ctypes
import sys

import pygame
import pytest

from modhost import COLOURS
from tests.ui.test_overlay import play  # noqa: F401

SHIFT, CTRL, ALT = pygame.KMOD_LSHIFT, pygame.KMOD_LCTRL, pygame.KMOD_LALT
BUTTONS = {
    **{name: name for name in ("a", "b", "x", "y", "back", "start")},
    **{name: f"dpad_{name}" for name in ("up", "down", "left", "right")},
    "lb": "leftshoulder",
    "rb": "rightshoulder",
}
TALK = """
local A = mod.actions
mod:script("ask", {
  A.say("Hello."),
  A.menu("A drink?", { "Tea", A.say("You chose tea.") }, { "Milk", A.say("You chose milk.") }),
})
"""
needs_sdl = pytest.mark.skipif(sys.platform == "win32", reason="finds SDL through pygame")


def binding(*keys):
    line = "mod.ui:bind_key([=[{0}]=], function() mod.storage.key = [=[{0}]=] end)"
    return "\n".join(line.format(key) for key in keys)


def push(player, *names):
    """Press and release each of a controller's buttons."""
    for name in names:
        button = getattr(pygame, f"CONTROLLER_BUTTON_{BUTTONS[name].upper()}")
        for kind in pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP:
            player.post(kind, button=button, instance_id=0)


def picture(loop):
    return pygame.image.tobytes(loop.screen, "RGB")


@pytest.mark.parametrize(
    ("key", "typed", "held", "bound", "fired"),
    [
        (ord("ö"), "ö", 0, ["ö"], "ö"),
        (ord("ö"), "", CTRL, ["ö", "ctrl+ö"], "ctrl+ö"),
        (pygame.K_a, "Ф", SHIFT, ["a", "ф"], "ф"),
        (pygame.K_a, "ф", 0, ["a"], "a"),
        (pygame.K_SLASH, "?", SHIFT, ["/", "?"], "?"),
        (pygame.K_QUOTE, '"', SHIFT, ['"'], '"'),
        (pygame.K_BACKQUOTE, "~", SHIFT, ["~"], "~"),
        (pygame.K_KP_PLUS, "+", 0, ["+"], "+"),
        (pygame.K_KP_PLUS, "", CTRL, ["ctrl++"], "ctrl++"),
        (pygame.K_g, "G", SHIFT, ["g"], "g"),
        (pygame.K_g, "G", SHIFT, ["g", "shift+g"], "shift+g"),
        (pygame.K_g, "G", pygame.KMOD_CAPS, ["g", "shift+g"], "g"),
        (pygame.K_g, "\x07", CTRL, ["g"], None),
        (pygame.K_g, "g", pygame.KMOD_RALT, ["g", "alt+g"], "alt+g"),
        (pygame.K_F2, "", CTRL | ALT | SHIFT, ["ctrl+alt+shift+f2"], "ctrl+alt+shift+f2"),
        (pygame.K_q, "@", pygame.KMOD_RALT | CTRL, ["@", "ctrl+alt+q", "ctrl+alt+@"], "@"),
        (pygame.K_q, "@", pygame.KMOD_MODE, ["q"], None),
    ],
)
def test_a_press_runs_the_binding_that_names_it_best(key, typed, held, bound, fired, mods, play):
    mods.write("m.lua", binding(*bound))
    loop = play()
    loop.post(pygame.KEYDOWN, key=key, unicode=typed, mod=held)
    assert (loop.host.mods["m"].storage.get("key"), loop.host.faults) == (fired, [])
    assert bool(loop.left) == (fired is None)


@needs_sdl
@pytest.mark.parametrize("has_text_input", [False, True])
@pytest.mark.parametrize("end", [lambda loop: loop.press("f1"), lambda loop: loop.host.__exit__()])
def test_the_game_gets_its_key_repeat_and_text_input_back(has_text_input, end, play):
    def state():
        is_on = ctypes.CDLL(pygame.base.__file__).SDL_IsTextInputActive()
        return pygame.key.get_repeat(), bool(is_on)

    loop = play()
    pygame.key.set_repeat(200, 50)
    (pygame.key.start_text_input if has_text_input else pygame.key.stop_text_input)()
    loop.press("f1")
    assert state() == ((350, 35), True)
    end(loop)
    assert state() == ((200, 50), has_text_input)


def test_a_composition_goes_to_the_open_field_and_keeps_its_keys(play):
    loop = play()
    loop.post(pygame.TEXTEDITING, text="ni", start=2, length=0)
    loop.press("f1")
    loop.post(pygame.TEXTEDITING, text="hao", start=3, length=0)
    loop.press("escape")
    assert (loop.overlay.console.editor.composition, loop.overlay.console.is_open) == ("hao", True)
    assert [event.text for event in loop.left] == ["ni"]


def test_a_controller_alone_works_presets_order_settings_and_dialogue(mods, play):
    mods.write("a/mod.toml", "[settings]\nsize = { default = 1, min = 0, max = 9 }")
    mods.write("a/main.lua", "")
    mods.write("b.lua", "")
    mods.write("talk.lua", TALK)
    loop = play()
    host = loop.host
    push(loop, "back", "left", "up", "a", "b")  # Saves preset1.
    push(loop, "back", "down", "a", "b")
    assert (host.presets.names, host.mods["b"].state) == (["preset1"], "unloaded")
    push(loop, "back", "left", "down", "a", "b")
    assert (host.presets.current, host.mods["b"].state) == ("preset1", "loaded")

    push(loop, "back", "lb")
    assert list(host.mods) == ["b", "a", "talk"]
    push(loop, "rb", "rb")
    assert list(host.mods) == ["a", "talk", "b"]

    push(loop, "y", "down", "down", "down", "right", "b")
    assert host.mods["a"].settings == {"size": 2}

    host.scripts.play("talk:ask")
    loop.frames()
    push(loop, "a", "down", "a")
    assert (host.scripts.current.line.text, host.faults) == ("You chose milk.", [])
    assert {event.type for event in loop.left} == {pygame.CONTROLLERBUTTONUP}


def test_the_mod_list_holds_and_releases(mods, play):
    mods.write("m/mod.toml", 'version = "1.0"')
    mods.write("m/main.lua", "")
    loop = play()
    push(loop, "back", "x")
    assert loop.host.mods["m"].held
    loop.press("h")
    assert not loop.host.mods["m"].held


def test_the_mod_list_never_puts_a_mod_before_one_that_it_needs_and_says_so(mods, play):
    mods.write("a.lua", "")
    mods.write("b/mod.toml", 'depends = ["a"]')
    mods.write("b/main.lua", "")
    loop = play()
    loop.press("tab", "page up", "page down")
    assert list(loop.host.mods) == ["a", "b"]
    assert "needs" in loop.overlay.messages.toasts.showing[-1].text


def test_a_click_chooses_a_mod_and_only_its_switch_switches_it(mods, play):
    mods.write("a.lua", "")
    mods.write("b.lua", "")
    loop = play()
    loop.press("tab")
    loop.click((400, 300))
    loop.press("page up")
    assert [(each.id, each.state) for each in loop.host.mods.values()] == [
        ("b", "loaded"),
        ("a", "loaded"),
    ]
    loop.click((80, 300))
    assert loop.host.mods["a"].state == "unloaded"


@pytest.mark.parametrize("character", "\"'\\#:")
def test_punctuation_can_be_moved_from_and_to(character, mods, play):
    mods.write("m.lua", binding(character))
    loop = play()
    loop.press("tab", "s", "down", "down", "down")
    for key in "g", character:
        loop.press("return")
        loop.post(pygame.KEYDOWN, key=ord(key), unicode=key, mod=0)
        assert list(loop.host.ui.bindings) == [key]
    assert "red" not in [each.colour for each in loop.overlay.messages.toasts.showing]


def test_a_preset_is_saved_by_a_typed_name_and_deleted_by_two_presses(play):
    loop = play()
    loop.press("tab", "p", "down")
    loop.post(pygame.TEXTINPUT, text="calm")
    loop.press("return")
    push(loop, "up", "a", "up", "down", "a")
    assert loop.host.presets.names == ["calm"]
    push(loop, "a")
    assert loop.host.presets.names == []


def test_the_settings_page_rebinds_and_marks_a_shared_key(mods, play):
    def has_red():
        page = loop.screen.subsurface(loop.overlay.settings.view.area)
        return bool(pygame.mask.from_threshold(page, COLOURS["red"], (9, 9, 9)).count())

    mods.write("a.lua", binding("g"))
    mods.write("b.lua", binding("g"))
    loop = play()
    loop.overlay.messages.toasts.showing.clear()
    loop.press("tab", "s", "down", "down", "down")
    assert has_red()
    loop.press("return", "left ctrl", "tab")
    loop.post(pygame.KEYDOWN, key=ord("ö"), unicode="", mod=CTRL)
    assert (sorted(loop.host.ui.bindings), has_red()) == (["ctrl+ö", "g"], False)
    push(loop, "a", "a", "b")
    assert (sorted(loop.host.ui.bindings), loop.overlay.page) == (["ctrl+ö", "g"], "settings")
    push(loop, "a", "x")
    assert list(loop.host.ui.bindings) == ["g"]


def test_a_controller_opens_a_mods_window_and_works_it(mods, play):
    button = 'mod.ui.button("Go", function() mod.storage.went = true end)'
    mods.write("m.lua", f'mod.ui:panel("p", function() return {button} end, {{ key = "i" }})')
    loop = play()
    push(loop, "back", "y", "up", "a", "down", "a", "b")
    assert (loop.host.mods["m"].storage, loop.overlay.has_keyboard) == ({"went": True}, False)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("default = 0.0002, min = 0, max = 0.0005", 0.00021),
        ("default = 0.5, min = 0, max = 1", 0.52),
        ("default = 0.5, min = 0, max = 1, step = 0.25", 0.75),
        ("default = 0, min = 0, max = 10000, step = 500", 500),
        ("default = 0, min = 0, max = 1000, step = 5", 5),
    ],
)
def test_a_sliders_step_fits_its_range_or_is_the_settings_own(setting, expected, mods, play):
    mods.write("m/mod.toml", f"[settings]\nn = {{ {setting} }}")
    mods.write("m/main.lua", "")
    loop = play()
    loop.press("tab", "s", "down", "down", "down", "right")
    assert loop.host.mods["m"].settings == {"n": expected}


def test_the_game_keeps_its_controller_until_the_mod_list_opens(mods, play):
    mods.write("m.lua", binding("return"))
    loop = play()
    push(loop, "a", "up", "start")
    loop.post(pygame.CONTROLLERAXISMOTION, axis=0, value=32767, instance_id=0)
    assert (len(loop.left), loop.host.mods["m"].storage) == (7, {})
    push(loop, "back")
    loop.left.clear()
    for value in 30000, 0:
        loop.post(pygame.CONTROLLERAXISMOTION, axis=0, value=value, instance_id=0)
    assert ([event.value for event in loop.left], loop.overlay.page) == ([0], "mods")


def test_a_held_stick_repeats_and_a_trembling_one_does_not(play):
    loop = play()
    push(loop, "back", "y", "down", "down")
    for value in -20000, -19000, -20000, 0:
        loop.post(pygame.CONTROLLERAXISMOTION, axis=0, value=value, instance_id=0)
    assert loop.host.sound.volume == 0.65
    loop.post(pygame.CONTROLLERAXISMOTION, axis=0, value=-32768, instance_id=0)
    loop.frames(30)
    loop.post(pygame.JOYDEVICEREMOVED, instance_id=0)
    loop.frames(30)
    assert 0.3 < loop.host.sound.volume < 0.55


def test_the_hints_name_the_buttons_of_what_was_used_last(mods, play):
    mods.write("m.lua", "")
    loop = play()
    loop.overlay.messages.toasts.showing.clear()
    loop.press("tab")
    with_keys = picture(loop)
    push(loop, "up")
    assert picture(loop) != with_keys
    loop.press("up")
    assert picture(loop) == with_keys


@needs_sdl
@pytest.mark.parametrize(("kind", "back", "b"), [(1, 4, 1), (0, 6, 1)], ids=["mapped", "unmapped"])
def test_a_device_that_is_plugged_in_later_works(kind, back, b, play):
    def pump():
        for event in pygame.event.get():
            loop.post(event.type, **event.dict)

    loop, sdl = play(), ctypes.CDLL(pygame.base.__file__)
    index = sdl.SDL_JoystickAttachVirtual(kind, 2, 15, 1)
    pump()
    sdl.SDL_JoystickFromInstanceID.restype = ctypes.c_void_p
    device = sdl.SDL_JoystickFromInstanceID(sdl.SDL_JoystickGetDeviceInstanceID(index))
    pages = []
    for button in back, b:
        for is_down in 1, 0:
            sdl.SDL_JoystickSetVirtualButton(ctypes.c_void_p(device), button, is_down)
            pump()
        pages.append(loop.overlay.page)
    sdl.SDL_JoystickDetachVirtual(index)
    pump()
    assert pages == ["mods", None]
    assert not {pygame.JOYBUTTONDOWN, pygame.CONTROLLERBUTTONDOWN} & {e.type for e in loop.left}
