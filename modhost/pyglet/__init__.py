"""Support for games made with pyglet or arcade. Importing it needs no display."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# SDL's mixer would turn SIGTERM into an event that nothing reads.
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")

try:
    from modhost.pyglet.overlay import PygletOverlay as Overlay
except ModuleNotFoundError as error:
    if error.name not in ("pygame", "pyglet"):
        raise
    raise ModuleNotFoundError(
        "modhost.pyglet needs pyglet, and pygame-ce to draw with. Install modhost with its "
        'extra "pyglet", or: pip install pyglet pygame-ce',
        name=error.name,
    ) from None

__all__ = ["Overlay"]
