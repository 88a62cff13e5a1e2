"""A player at a real window, who types and clicks through the X server."""

import os
import subprocess
import time

import pyglet
from PIL import ImageGrab

PATIENCE = 60


class Player:
    """`update` is the game's step, which is run before each frame."""

    def __init__(self, window, update):
        self.window, self.update, self.releases = window, update, []
        window.push_handlers(on_key_release=lambda symbol, _: self.releases.append(symbol))
        window.get_location()  # Waits for the server, which has then given it the focus.
        self.xdotool("mousemove", 1399, 999)

    def frames(self, count=2):
        for _ in range(count):
            self.window.dispatch_events()
            self.update()
            self.window.draw(1 / 60)

    def until(self, is_done):
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            assert time.monotonic() < deadline
            self.frames(1)

    def xdotool(self, *words):
        """Send input, followed by the Pause key, whose release says that all has arrived."""
        self.releases.clear()
        subprocess.run(["xdotool", *map(str, words), "key", "--delay", "0", "Pause"], check=True)
        self.until(lambda: pyglet.window.key.PAUSE in self.releases)
        self.frames()

    def press(self, *keys):
        self.xdotool("key", "--delay", 0, *keys)

    def point(self, x, y, *words):
        """Move the mouse to a pixel, counted from the window's top left."""
        left, top = self.window.get_location()
        self.xdotool("mousemove", left + x, top + y, *words)

    def screenshot(self):
        """Return what the X server shows of the window."""
        (x, y), (width, height) = self.window.get_location(), self.window.get_framebuffer_size()
        return ImageGrab.grab((x, y, x + width, y + height), xdisplay=os.environ["DISPLAY"])
