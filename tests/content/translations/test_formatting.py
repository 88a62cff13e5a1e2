"""Numbers and long texts in a message."""

import enum
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest

HERBS = "{ $n ->\n [0] none\n [one] one herb\n *[other] { $n } herbs\n}"
PLACE = (
    '{ NUMBER($n, type: "ordinal") ->\n [1] first\n [one] { $n }st\n [two] { $n }nd\n'
    " [few] { $n }rd\n *[other] { $n }th\n}"
)
Level = enum.IntEnum("Level", ["LOW", "HIGH"])


@pytest.fixture
def say(mods, start):
    def say(text, *values):
        mods.write("m/locale/en.ftl", f"a = {text}")
        host = start()
        said = [host.translations.text("a", {"n": each}, domain="m") for each in values]
        assert host.faults == []
        return said

    return say


def test_ordinals_choose_their_own_categories(say):
    assert say(PLACE, 1, 2, 3, 11, 21, 112) == ["first", "2nd", "3rd", "11th", "21st", "112th"]


def test_an_ordinal_leaves_its_argument_a_cardinal(say):
    assert say(f"{PLACE}, {HERBS}", 21) == ["21st, 21 herbs"]


@pytest.mark.parametrize(
    ("given", "shown"), [('"false"', "12345"), ("0", "12345"), ('"true"', "12,345")]
)
def test_grouping_can_be_switched_off(say, given, shown):
    assert say(f"{{ NUMBER($n, useGrouping: {given}) }}", 12345) == [shown]


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (numpy.uint8(1), "one herb"),
        (numpy.int64(1234), "1,234 herbs"),
        (numpy.float32(0.1), "0.1 herbs"),
        (Level.LOW, "one herb"),
        (Fraction(1, 2), "0.5 herbs"),
        (Decimal("0.00"), "none"),
        (Decimal(1), "one herb"),
        (Decimal("1234.5"), "1,234.5 herbs"),
        (Decimal(10**21 + 1), "1" + ",000" * 6 + ",001 herbs"),
        (Decimal("1e999999"), "1E+999999 herbs"),
        (Decimal("sNaN"), "sNaN herbs"),
        (True, "true herbs"),
    ],
    ids=repr,
)
def test_other_types_of_number_are_numbers(say, value, shown):
    assert say(HERBS, value) == [shown]


def test_a_text_an_argument_a_variant_and_a_term_may_each_be_long(say):
    page = "word " * 2000 + "end"
    text = f"{page} {{ $n }} {{ $n ->\n *[other] {page} {{ -term }}\n}}\n-term = {page}"
    assert say(text, page) == [" ".join([page] * 4)]
