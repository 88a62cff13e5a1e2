"""The subcommands. Each module's `main` runs one, and imports what is heavy only when called."""
