"""Drawing text, boxes and buttons, and editing a line of text."""
