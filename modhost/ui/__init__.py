"""What mods show and play: panels, keys and sounds. None of it needs a window."""
