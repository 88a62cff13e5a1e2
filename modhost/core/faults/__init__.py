"""Turning a mod's error into a record that names the mod, the line and the cure."""
