"""What mods can see of the game's classes, and how the kernel sees functions and annotations."""
