"""Images and sounds: decoding them safely, playing them, and mods' overrides of a game's."""
