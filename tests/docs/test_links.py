"""Every relative link in the manual leads somewhere, and the index leads to every page."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INDEX = ROOT / "docs/README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("examples/*/README.md"), *MANUAL]

FENCED = re.compile(r"^```.*?^```$", re.DOTALL | re.MULTILINE)
CODE = re.compile(r"(`+).+?\1")
LINK = re.compile(r"\]\((?!\w+:)([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


@cache
def anchors(page):
    """Return the anchors that GitHub gives to the page's headings."""
    slugs = Counter(
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        for heading in HEADING.findall(prose(page))
    )
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def links(page):
    """Yield each relative link as it is written, the file that it names, and its anchor."""
    for link in LINK.findall(CODE.sub("", prose(page))):
        path, _, anchor = link.partition("#")
        yield link, (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_of_a_page_resolves(page):
    assert broken_links(page) == []


def test_the_index_links_to_every_page():
    assert set(MANUAL) - {target for _, target, _ in links(INDEX)} == {INDEX}


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `mod`'s life\n## Twice\n## Twice\n```python\n# comment\n```\n"
        "[a](#a-mods-life) [b](page.md#twice-1) [c](https://example.org) `d[0](e)`\n"
        "[f](gone.md) [g](#twice-2) [h](#comment)\n"
    )
    assert broken_links(page) == ["gone.md", "#twice-2", "#comment"]
