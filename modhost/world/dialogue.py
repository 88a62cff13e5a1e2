"""The script commands as the game's own, whose names no mod can take."""

from modhost import GameContext


class Dialogue:
    """Adds `next`, `choose`, `skip`, `hurry` and `back`. Create one in the game's `attach`."""

    def __init__(self, context: GameContext) -> None:
        context.scripts.add_commands(context.commands.add)
