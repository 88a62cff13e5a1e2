"""Playing a recording again, and finding the mods that break it."""
