"""A script's lines and menus as text."""

import textwrap

from modhost import Line


def spoken(line: Line) -> str:
    """Each line is marked, so that a mod's text cannot pass for the host's words."""
    choices = [f"  {n}. {choice}" for n, choice in enumerate(line.choices, 1)]
    text = f"{line.speaker}: {line.text}" if line.speaker else line.text
    return textwrap.indent("\n".join([text, *choices]), "| ", lambda _: True)


def keys_for(line: Line) -> str:
    return "choose N, back" if line.choices else "next (or Enter), skip, back"
