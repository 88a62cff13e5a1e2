"""The first trials of each target. `python -m tests.fuzz SECONDS` goes on from there."""

from random import Random

import pytest

from tests.fuzz.targets import ALL

TRIALS = {"console": 250, "saves": 20, "maps": 40}


@pytest.mark.parametrize("name", ALL)
def test_spoilt_input_is_accepted_or_refused_with_a_message(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ALL[name]() as trial:
        outcomes = {trial(Random(seed)) for seed in range(TRIALS.get(name, 50))}
    assert outcomes == {True, False}
