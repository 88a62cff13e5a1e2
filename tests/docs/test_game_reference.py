import re
from pathlib import Path

import pytest

import modhost
from modhost.cli.sdkgen.docstrings import members_of
from tools.game_reference import HOST_ONLY, game_reference, topics

PAGE = Path(__file__).parents[2] / "docs/reference/game-api.md"


@pytest.fixture(scope="module")
def page():
    return game_reference()


def section(page, name):
    return re.search(rf"^### {name}\n(.*?)(?=^##|\Z)", page, re.M | re.S)[1]


def test_the_checked_in_page_is_fresh(page):
    is_fresh = PAGE.read_text("utf-8") == page
    assert is_fresh, f"{PAGE} is stale. Run `make sdk`."


def test_every_exported_name_and_the_protocols_have_one_heading(page):
    headings = re.findall(r"^### (\w+)$", page, re.M)
    assert {*modhost.__all__, "SupportsAttach", "GameWindow"} <= set(headings)
    assert len(headings) == len(set(headings))


def test_a_class_lists_what_it_inherits_but_not_what_only_the_host_calls(page):
    assert "- `Host(game: GameT, mods: " in section(page, "Host")
    assert "- `has_unsaved_progress: bool` " in section(page, "Host")
    assert "- `async tick(dt: float = STEP)` " in section(page, "Host")
    assert "- `tick(dt: float = STEP)` " in section(page, "SyncHost")
    assert "check_thread" not in section(page, "Clock")


def test_every_name_and_every_listed_member_has_a_docstring():
    missing = []
    for _, entry, members in topics():
        missing += [entry.name] * (not entry.doc)
        # A constructor's arguments are described by its class.
        missing += [f"{entry.name}.{m.name}" for m in members if not m.doc and m.name != "__init__"]
    assert missing == []


def test_the_members_that_are_left_out_exist():
    exported = [getattr(modhost, name) for name in modhost.__all__]
    classes = {base for each in exported if isinstance(each, type) for base in each.__mro__}
    declared = {cls.__name__: members_of(cls).keys() for cls in classes}
    stale = {
        f"{name}.{member}"
        for name, members in HOST_ONLY.items()
        for member in members.split()
        if member not in declared.get(name, ())
    }
    assert stale == set()


def test_members_that_are_marked_internal_are_left_out(page):
    assert "Internal:" not in page
    assert "`conflicts() " in section(page, "Assets")
