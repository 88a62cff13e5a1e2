"""The text consoles of `modhost run`: one for a terminal and one for a pipe."""
