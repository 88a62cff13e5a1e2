"""The fixed limits on a mod's zip and manifest, and on the player's settings."""

from typing import Final

from modhost.core.limits import FixedLimit

ZIP_PATH_LENGTH: Final = FixedLimit(1_000, "characters in a path in a zip", "Shorten it.")
TOML_LENGTH: Final = FixedLimit(1_000_000, "characters in a TOML file", "Shorten it.")
TOML_DEPTH: Final = FixedLimit(32, "levels of nesting in a TOML file", "Flatten it.")
VERSION_LENGTH: Final = FixedLimit(1_000, "characters in a version", "Shorten it.")
REQUIREMENT_LENGTH: Final = FixedLimit(1_000, "characters in a dependency", "Shorten it.")
