"""What `modhost list`, `check` and `test` find out about mods."""
