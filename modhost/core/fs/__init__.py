"""Mods' files, and writing the player's files safely."""
