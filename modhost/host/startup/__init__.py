"""What the host does around a mod's start-up: its content files, its words and its additions."""
