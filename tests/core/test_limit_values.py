import pytest

from modhost import Limits, ModError


@pytest.mark.parametrize(
    ("name", "value"),
    [("memory_bytes", 64), ("registrations", "3"), ("call_seconds", -1), ("call_seconds", None)],
)
def test_a_limit_that_cannot_work_is_refused_as_the_games_mistake(name, value):
    with pytest.raises(ModError, match=f"Limits.{name} must be a number of at least"):
        Limits(**{name: value})
