"""Run these with `modhost test`. Each gets a fresh game, with the mod loaded."""

from typing import Any

import pytest

from modhost.testing import ModTest


def test_hello_counts_game_time(modhost: ModTest[Any]) -> None:
    modhost.wait(2.5)
    assert modhost.command("hello") == f"Hello from {modhost.mod.id}, after 2 s."


@pytest.mark.modhost(settings={"greeting": "Ahoy"})
def test_the_greeting_is_a_setting(modhost: ModTest[Any]) -> None:
    assert "Ahoy" in modhost.command("hello")
