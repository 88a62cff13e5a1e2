"""Calls between mods."""
