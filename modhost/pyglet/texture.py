"""Drawing pixels over a whole window with OpenGL, whatever state the game has left."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Final

import pyglet
from pyglet import gl  # A proxy: the module is imported at its first use, and needs a display.

_VERTEX_SHADER: Final = """#version 330 core
out vec2 place;
void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    place = vec2(corner.x, 1.0 - corner.y);
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
"""
_FRAGMENT_SHADER: Final = """#version 330 core
uniform sampler2D picture;
in vec2 place;
out vec4 colour;
void main() {
    colour = texture(picture, place).bgra;
}
"""


class ScreenTexture:
    """A texture that is stretched over the current window. It uses none of the game's matrices."""

    def __init__(self) -> None:
        # pyglet deletes each of these once it is collected.
        shader = pyglet.graphics.shader
        self._program = shader.ShaderProgram(
            shader.Shader(_VERTEX_SHADER, "vertex"), shader.Shader(_FRAGMENT_SHADER, "fragment")
        )
        self._vertices = pyglet.graphics.vertexarray.VertexArray()
        gl.glGenTextures(1, name := gl.GLuint())
        self._texture = pyglet.image.Texture(0, 0, gl.GL_TEXTURE_2D, name.value)

    def draw(
        self, pixels: bytearray | None, size: tuple[int, int], viewport: tuple[int, int]
    ) -> None:
        """Upload `pixels`, if there are new ones, and draw. They are BGRA, from the top."""
        with _StateChanges() as state:
            state.set(gl.glActiveTexture, {gl.GL_ACTIVE_TEXTURE: gl.GL_TEXTURE0})
            state.bind(
                gl.glBindTexture, gl.GL_TEXTURE_2D, gl.GL_TEXTURE_BINDING_2D, self._texture.id
            )
            state.bind(gl.glBindSampler, 0, gl.GL_SAMPLER_BINDING, 0)
            if pixels is not None:
                _upload(state, pixels, size)
            is_whole = viewport[0] % size[0] == 0
            for scaling in gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER:
                gl.glTexParameteri(
                    gl.GL_TEXTURE_2D, scaling, gl.GL_NEAREST if is_whole else gl.GL_LINEAR
                )
            _blend_over_window(state, viewport)
            state.set(gl.glUseProgram, {gl.GL_CURRENT_PROGRAM: self._program.id})
            state.set(gl.glBindVertexArray, {gl.GL_VERTEX_ARRAY_BINDING: self._vertices.id})
            gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)


class _StateChanges(ExitStack):
    """Changes to OpenGL's state, which are undone at the end. arcade relies on its own record."""

    def set(self, setter: Callable[..., None], values: dict[int, int]) -> None:
        """Call `setter` with the values, each keyed by the name under which it is read."""
        self.callback(setter, *(_read(name)[0] for name in values))
        setter(*values.values())

    def set_four(self, setter: Callable[..., None], name: int, *values: int) -> None:
        self.callback(setter, *_read(name))
        setter(*values)

    def bind(self, binder: Callable[..., None], target: int, name: int, value: int) -> None:
        self.set(partial(binder, target), {name: value})

    def switch(self, feature: int, is_on: bool) -> None:
        if bool(gl.glIsEnabled(feature)) != is_on:
            self.callback(gl.glDisable if is_on else gl.glEnable, feature)
            (gl.glEnable if is_on else gl.glDisable)(feature)


def _read(name: int) -> list[int]:
    gl.glGetIntegerv(name, values := (gl.GLint * 4)())
    return list(values)


def _upload(state: _StateChanges, pixels: bytearray, size: tuple[int, int]) -> None:
    state.bind(gl.glBindBuffer, gl.GL_PIXEL_UNPACK_BUFFER, gl.GL_PIXEL_UNPACK_BUFFER_BINDING, 0)
    state.bind(gl.glPixelStorei, gl.GL_UNPACK_ALIGNMENT, gl.GL_UNPACK_ALIGNMENT, 4)
    for name in gl.GL_UNPACK_ROW_LENGTH, gl.GL_UNPACK_SKIP_ROWS, gl.GL_UNPACK_SKIP_PIXELS:
        state.bind(gl.glPixelStorei, name, name, 0)
    data = (ctypes.c_ubyte * len(pixels)).from_buffer(pixels)
    gl.glTexImage2D(
        gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, data
    )
    for axis in gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T:
        gl.glTexParameteri(gl.GL_TEXTURE_2D, axis, gl.GL_CLAMP_TO_EDGE)


def _blend_over_window(state: _StateChanges, viewport: tuple[int, int]) -> None:
    state.bind(gl.glBindFramebuffer, gl.GL_DRAW_FRAMEBUFFER, gl.GL_DRAW_FRAMEBUFFER_BINDING, 0)
    state.set_four(gl.glViewport, gl.GL_VIEWPORT, 0, 0, *viewport)
    state.set_four(gl.glColorMask, gl.GL_COLOR_WRITEMASK, 1, 1, 1, 1)
    for test in gl.GL_DEPTH_TEST, gl.GL_STENCIL_TEST, gl.GL_SCISSOR_TEST, gl.GL_CULL_FACE:
        state.switch(test, False)
    if gl.gl_info.get_opengl_api() == "gl":  # OpenGL ES has neither.
        state.switch(gl.GL_FRAMEBUFFER_SRGB, False)
        state.bind(gl.glPolygonMode, gl.GL_FRONT_AND_BACK, gl.GL_POLYGON_MODE, gl.GL_FILL)
    state.switch(gl.GL_BLEND, True)
    equations = gl.GL_BLEND_EQUATION_RGB, gl.GL_BLEND_EQUATION_ALPHA
    state.set(gl.glBlendEquationSeparate, dict.fromkeys(equations, gl.GL_FUNC_ADD))
    factors = {
        gl.GL_BLEND_SRC_RGB: gl.GL_SRC_ALPHA,
        gl.GL_BLEND_DST_RGB: gl.GL_ONE_MINUS_SRC_ALPHA,
        gl.GL_BLEND_SRC_ALPHA: gl.GL_ONE,  # So that an opaque window stays opaque.
        gl.GL_BLEND_DST_ALPHA: gl.GL_ONE_MINUS_SRC_ALPHA,
    }
    state.set(gl.glBlendFuncSeparate, factors)
