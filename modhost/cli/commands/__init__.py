"""The subcommands of `modhost`, one in each file."""
