"""A language for a test. Each line is a command's name, a method of the hero, and its argument."""
