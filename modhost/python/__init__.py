"""Runs Python mods."""
