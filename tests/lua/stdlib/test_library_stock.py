"""Every function that the sandbox replaces, against stock Lua on the same generated calls."""

import pytest

from tests.lua.library_support import comparing

COUNTS = {
    "texts.short_patterns": 1000,
    "texts.budgeted_patterns": 600,
    "texts.long_subjects": 200,
    "texts.pattern_limits": 300,
    "texts.long_plain_search": 60,
    "texts.rep": 600,
    "lists.insert": 1000,
    "lists.remove": 1000,
    "lists.move": 1000,
    "lists.concat": 1000,
    "lists.unpack": 1000,
    "lists.sort": 1500,
    "lists.long_lists": 20,
    "basics.random": 600,
    "basics.iteration": 1000,
    "basics.setmetatable": 600,
    "basics.load": 1000,
    "basics.protected_calls": 1000,
    "basics.coroutines": 400,
}


@pytest.mark.parametrize(("case", "count"), COUNTS.items())
def test_generated_calls_give_stock_results_errors_and_side_effects(case, count):
    with comparing() as compare:
        lines = compare(case, 1, count)
    assert len(lines) >= count
    for ours, stock in lines:
        assert ours == stock
