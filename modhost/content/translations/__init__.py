"""Translations in Fluent files, for mods and for the game."""
