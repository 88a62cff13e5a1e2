"""Host, Mod, their lifecycle, and the command table."""
