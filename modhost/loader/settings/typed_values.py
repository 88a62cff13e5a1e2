"""Reading a setting's value from what a player typed."""

import contextlib
import math
from typing import Any

from modhost.core.errors import ModError
from modhost.core.text import SWITCH_WORDS, did_you_mean, it_has
from modhost.loader import toml
from modhost.loader.manifests.manifest import Manifest


def read_value(manifest: Manifest, name: str, text: str) -> Any:
    """Return the value that `text` means for a setting, or raise `ModError`."""
    if (setting := manifest.settings.get(name)) is None:
        hint = did_you_mean(name, manifest.settings) or it_has(manifest.settings)
        raise ModError(f"it has no setting '{name}'.{hint}", mod=manifest.id)
    value: Any = text
    if isinstance(setting.default, bool) and text.lower() in SWITCH_WORDS:
        value = SWITCH_WORDS[text.lower()]
    elif not isinstance(setting.default, str):
        with contextlib.suppress(ModError):
            value = toml.parse(f"value = {text}", "")["value"]
    try:
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError("must be a finite number")
        return setting.check(value)
    except ValueError as problem:
        raise ModError(f"'{name}' {problem}.", mod=manifest.id) from None
