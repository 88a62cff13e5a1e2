"""The player's `settings.toml`, and the values that a mod reads from it."""
