"""Writing a run to a recording."""
