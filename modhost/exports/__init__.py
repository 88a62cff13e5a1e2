"""Calls between mods, in either language, and the values that cross in them."""
