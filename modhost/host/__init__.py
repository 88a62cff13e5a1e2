"""The host that a game embeds and the `Mod` that a mod receives, with all that connects them."""
