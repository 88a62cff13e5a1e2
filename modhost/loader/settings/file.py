"""Keeps the player's choices in step with `settings.toml`."""

import time
from pathlib import Path
from typing import Final

from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.loader.settings import choices as settings
from modhost.loader.settings.choices import Choices
from modhost.loader.watching.scanner import DEBOUNCE_SECONDS


class SettingsFile:
    """The last valid contents of the file, and what is wrong with it now."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self.path: Final = path
        self.choices = Choices()
        self.problem: ModError | None = None
        self._limits = limits
        self._empty_since: float | None = None

    @property
    def needs_polling(self) -> bool:
        return self._empty_since is not None and bool(self.choices.text)

    def read(self, *, debounce: bool) -> None:
        try:
            text = settings.read_text(self.path, self._limits)
            if debounce and self._is_being_saved(text):
                return
            if text != self.choices.text:
                self.choices = Choices(text, str(self.path))
            self.problem = None
        except ModError as error:
            self.problem = error
            if not self.choices.text:
                self.choices = settings.only_disabled(self.path, self._limits)

    def _is_being_saved(self, text: str) -> bool:
        """An editor empties or moves the file for a moment, which must enable no mod."""
        if text or not self.choices.text:
            self._empty_since = None
            return False
        self._empty_since = self._empty_since or time.monotonic()
        return time.monotonic() - self._empty_since < DEBOUNCE_SECONDS
