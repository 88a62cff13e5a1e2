"""The overlay in an arcade window. `test_overlay.py` runs this file on a screen of 192 dpi."""

import arcade
import pytest
from pyglet import gl

from modhost.pyglet import Overlay
from tests.pyglet.player import Player

BLUE, RED = (0, 0, 255), (255, 0, 0)
BUTTON = """
    local ui = mod.ui
    ui:panel("p", function()
      return ui.column {
        ui.canvas { ui.rect(0, 0, 100, 100, "#0000ff") },
        ui.button("Go", function() mod.game:note("go") end),
      }
    end, { anchor = "top_left" })
"""
STATE = """
    CURRENT_PROGRAM VERTEX_ARRAY_BINDING ACTIVE_TEXTURE TEXTURE_BINDING_2D SAMPLER_BINDING VIEWPORT
    DRAW_FRAMEBUFFER_BINDING ARRAY_BUFFER_BINDING PIXEL_UNPACK_BUFFER_BINDING UNPACK_ROW_LENGTH
    UNPACK_ALIGNMENT BLEND BLEND_SRC_RGB BLEND_DST_RGB BLEND_SRC_ALPHA BLEND_DST_ALPHA POLYGON_MODE
    BLEND_EQUATION_RGB DEPTH_TEST SCISSOR_TEST CULL_FACE STENCIL_TEST COLOR_WRITEMASK
"""


class Scene(arcade.View):
    def __init__(self):
        super().__init__(background_color=RED)
        self.keys = []

    def on_draw(self):
        self.clear()

    def on_key_press(self, symbol, modifiers):
        self.keys += [symbol] * (symbol != arcade.key.PAUSE)


@pytest.fixture
def player(start, mods):
    mods.write("m.lua", BUTTON)
    window, host = arcade.Window(640, 480, antialiasing=False), start()
    player = Player(window, host.tick)
    player.host, player.overlay = host, Overlay(host, window)
    window.show_view(Scene())
    player.frames()
    yield player
    window.close()


def gl_state():
    state = {name: (gl.GLint * 4)() for name in STATE.split()}
    for name, values in state.items():
        gl.glGetIntegerv(getattr(gl, f"GL_{name}"), values)
    return {name: list(values) for name, values in state.items()}


def test_it_is_twice_as_large_and_has_its_input_before_a_later_view(player):
    player.point(60, 2 * 137, "click", "--delay", 0, 1)
    picture = player.screenshot()
    assert picture.size == (1280, 960)
    assert (200 * 200, BLUE) in picture.getcolors(10_000)
    assert player.host.game.notes == ["go"]

    player.press("Tab", "Up", "Escape", "Down")
    assert player.window.current_view.keys == [arcade.key.DOWN]


def test_it_ignores_the_games_camera_and_state_and_leaves_them_as_they_were(player):
    window, context = player.window, player.window.ctx
    arcade.Camera2D(viewport=arcade.LBWH(300, 0, 100, 100), position=(999, 9), zoom=3).use()
    window.clear(RED)
    context.framebuffer(color_attachments=[context.texture((8, 8))]).use()
    context.enable_only(context.DEPTH_TEST, context.CULL_FACE)
    context.cull_face, context.wireframe = "front_and_back", True
    context.blend_func = context.BLEND_ADDITIVE
    (texture := context.texture((2, 2))).use(3)
    context.sampler(texture).use(0)
    gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, 7)
    gl.glColorMask(1, 1, 0, 1)
    before = gl_state()
    window.flip()
    assert gl_state() == before
    assert (200 * 200, BLUE) in player.screenshot().getcolors(10_000)
