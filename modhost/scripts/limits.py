"""The fixed limits on scripts."""

from typing import Final

from modhost.core.limits import FixedLimit

TEXT_LENGTH: Final = FixedLimit(10_000, "characters in a script's text", "Split it.")
MENU_CHOICES: Final = FixedLimit(1_000, "choices in a menu", "Split it.")
SCRIPT_ACTIONS: Final = FixedLimit(100_000, "actions in a script", "Split it.")
SCRIPT_PARTS: Final = FixedLimit(400_000, "lists and actions in a script", "Split it.")
SCRIPT_DEPTH: Final = FixedLimit(64, "levels of nesting in a script", "Use labels and jumps.")
BRANCHES: Final = FixedLimit(1_000, "branches of a script running at once", "Fork fewer.")
LOOP_STEPS: Final = FixedLimit(
    10_000,
    "steps in a script's loop that never waits",
    "Put a say, a menu or a wait into the loop.",
)
PLAYING_SCRIPTS: Final = FixedLimit(256, "scripts of one mod playing at once", "Cancel some.")
