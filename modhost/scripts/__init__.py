"""Scripts: lists of actions that the player steps through, skips and takes back."""
