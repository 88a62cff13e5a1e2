"""The tower's API, held to that of the last release.

The kept file is that release's `api.json`, without its descriptions and spaces.
"""

import re
from pathlib import Path

from typer.testing import CliRunner

from modhost.cli import app

HERE = Path(__file__).parent
KNOWN_BREAKS = {
    r"(EnemyKinds|Items|Specials)\.define: its result was (\w+), and is \2\|nil": (
        "a type checker objects to what `define` returns"
    ),
    r"\w+\.sprite: it was string\|nil, and is Resource\|string\|nil": (
        "a mod reads a definition's `sprite`"
    ),
    r"\w+\.remove: its result was boolean, and is Registration\|boolean": (
        "a type checker objects to what `remove` returns"
    ),
}
"""Each break that is allowed, and how its upgrade step in CHANGELOG.md begins."""


def test_every_break_since_the_last_release_has_an_upgrade_step():
    result = CliRunner().invoke(app, ["sdk", "--compare", str(HERE / "api-0.2.0.json")])
    assert "From Tower 0 to Tower " in result.output
    breaks = re.findall("^breaks: (.*)", result.output, re.MULTILINE)
    changelog = (HERE.parents[1] / "CHANGELOG.md").read_text("utf-8")
    for pattern, step in KNOWN_BREAKS.items():
        assert f"| {step}" in changelog
        assert any(re.fullmatch(pattern, each) for each in breaks), f"{pattern} is no break now"
    assert [e for e in breaks if not any(re.fullmatch(known, e) for known in KNOWN_BREAKS)] == []
