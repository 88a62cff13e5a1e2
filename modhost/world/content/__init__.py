"""Registries of named definitions, mods' patches of them, and who changed what."""
