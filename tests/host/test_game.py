"""What the host asks of a game."""

import pytest

from modhost import ModError, SyncHost


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("attach", "attach(context)"),
        ("serialize", "serialize()"),
        ("deserialize", "deserialize(data)"),
    ],
)
def test_a_method_that_is_meant_for_something_else_is_refused_with_the_cure(name, expected):
    game = type("Scene", (), {name: lambda self, sprite, layer: None})()
    with pytest.raises(ModError, match="rename it") as refusal, SyncHost(game, None):
        pass
    assert f"the game's {expected}, and Scene.{name} cannot" in str(refusal.value)


def test_the_context_is_the_hosts_own_parts():
    class Game:
        def attach(self, context, unused=None):
            self.context = context

    with SyncHost(Game(), None) as host:
        context = host.game.context
        assert (context.clock, context.events) == (host.clock, host.events)
