"""docs/reference/limits.md lists every limit with its value, and no limit that does not exist."""

import dataclasses
import importlib
import re
from pathlib import Path

from modhost import ContentLimits, FixedLimit, Limits
from modhost.world import WorldLimits

ROOT = Path(__file__).parents[2]
TABLE = re.compile(r"^\| (.+?) \|.*\n\|---.*\n((?:\|.*\n)+)", re.MULTILINE)
ROW = re.compile(r"^\| (.+?) \| ([\d,.]+)( MB)? \|", re.MULTILINE)


def documented(heading):
    """Return the name and value in each row of the tables whose first column has this heading."""
    tables = TABLE.findall((ROOT / "docs/reference/limits.md").read_text("utf-8"))
    rows = "".join(body for first, body in tables if first.strip("`") == heading)
    return {
        (name.strip("`"), float(number.replace(",", "")) * (1024 * 1024 if megabytes else 1))
        for name, number, megabytes in ROW.findall(rows)
    }


def test_the_page_has_every_field_of_limits_with_its_default():
    assert documented("Limits") == set(dataclasses.asdict(Limits()).items())


def test_the_page_has_every_field_of_world_limits_with_its_default():
    assert documented("WorldLimits") == set(dataclasses.asdict(WorldLimits()).items())


def test_the_page_has_every_fixed_limit_with_its_value():
    modules = [
        importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
        for file in (ROOT / "modhost").rglob("*.py")
        if "FixedLimit(" in file.read_text("utf-8")
    ]
    assert documented("what is counted") == {
        (each.of, each.value)
        for module in modules
        for each in vars(module).values()
        if isinstance(each, FixedLimit)
    }


def test_the_page_has_every_field_of_content_limits_with_its_default():
    assert documented("ContentLimits") == set(dataclasses.asdict(ContentLimits()).items())
