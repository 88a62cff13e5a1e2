"""The mods that a host can load: listing, choosing among copies, installing and trusting."""
