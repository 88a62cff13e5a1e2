"""The tower's pygame window: its scenes, views and widgets. pygame is imported when it opens."""

import os
from contextlib import suppress

from modhost import ModError


def require_pygame() -> None:
    """Raise `ModError` unless pygame-ce is installed."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    with suppress(ImportError):
        import pygame

        if getattr(pygame, "IS_CE", False):
            return
    raise ModError("the window needs pygame-ce: pip install 'modhost[window]'.")
