import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_file_that_the_architecture_page_names_exists():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    names = re.findall(r"`(?!mods/)(\w+/[\w/]+\.(?:py|lua))`", page)
    assert len(names) > 20
    assert [name for name in names if not (ROOT / "modhost" / name).is_file()] == []


def test_no_two_classes_have_one_name():
    sources = (path.read_text("utf-8") for path in (ROOT / "modhost").rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"^class (\w+)", text, re.M))
    assert [name for name, count in names.items() if count > 1] == []
