"""A few seeds of each property. `python -m tests.oracle` runs thousands."""

import pytest

from tests.oracle.mods import LANGUAGES
from tests.oracle.plays import check

pytestmark = [
    pytest.mark.parametrize("seed", range(20)),
    pytest.mark.parametrize("language", LANGUAGES),
]


def test_restores_reloads_edits_and_undos_change_nothing(seed, language):
    if failure := check(seed, language):
        pytest.fail(str(failure), pytrace=False)


def test_a_restart_changes_only_what_it_names_as_lost(seed, language):
    if failure := check(seed, language, with_bare=True):
        pytest.fail(str(failure), pytrace=False)
