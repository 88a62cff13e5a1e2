"""The host's own console commands."""
