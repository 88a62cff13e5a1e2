"""Scripts: lists of actions that the player can step through, skip and undo."""
