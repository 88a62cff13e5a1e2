"""The subcommands, a function for each. One imports what is heavy only when it is called."""
