"""The overlay and its parts: the console, the dialogue box, toasts and the pages."""
