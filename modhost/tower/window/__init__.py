"""The tower's window. pygame is imported only when it opens."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from modhost import ModError

if TYPE_CHECKING:
    from modhost.tower.game import Tower
    from modhost.tower.window.window import Window


def open_window(tower: Tower) -> Window:
    """Raises `ModError`, with one line of why, where there can be no window."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        import pygame
    except ImportError:
        pygame = None  # type: ignore[assignment]
    if not getattr(pygame, "IS_CE", False):
        raise ModError("the window needs pygame-ce: pip install 'modhost[window]'.")
    from modhost.tower.window.window import Window

    return Window(tower)
