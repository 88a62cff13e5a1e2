"""Trees of widgets on the screen: their layout, their picture and the player's input."""
