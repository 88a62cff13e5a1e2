"""A message that Fluent cannot format is one fault, and the next language's is shown."""

import pytest

DOUBLING = "".join(f"\nb{n} = {{ NUMBER(b{n + 1}, b{n + 1}) }}" for n in range(60))


@pytest.fixture
def say(mods, start):
    def say(german, n=1.25):
        mods.write("m/mod.toml", "")
        mods.write("m/locale/en.ftl", "a = English")
        mods.write("z/locale/de/m.ftl", f"# German\na = {german}")
        mods.write("settings.toml", 'language = "de"')
        host = start()
        [text] = {host.translations.text("a", {"n": n}, domain="m") for _ in range(3)}
        return text, host.faults

    return say


@pytest.mark.parametrize(
    ("german", "cause"),
    [
        ('{ NUMBER($n, maximumFractionDigits: "1") }', "without quotes"),
        ("{ NUMBER($n, maximumFractionDigits: 1.5) }", "a whole number"),
        ("{ NUMBER($n, minimumIntegerDigits: 99999999) }", "from 0 to 20"),
        ("{ NUMBER($n, maximumSignificantDigits: 0) }", "from 1 to 20"),
        ("{ NUMBER($n, maximumFractionDigit: 1) }", "Did you mean 'maximumFractionDigits'?"),
        ('{ NUMBER($n, style: "money") }', "decimal, percent, currency"),
        ('{ NUMBER($n, type: "ordinals") }', "cardinal, ordinal"),
        ('{ NUMBER($n, useGrouping: "no") }', "true, false"),
        pytest.param("{ b }" * 600 + "\nb = " + "x" * 1000, "the limit is 500,000", id="long"),
        ('{ NUMBER("many") }', "needs a number"),
        ("{ DATETIME($n) }", "Check what is in its braces"),
        ('{ "\\U110000" }!', "Check what is in its braces"),
        pytest.param("{ " + "9" * 5000 + " }", "Check what is in its braces", id="long number"),
        ("{ a }", "refers to itself"),
        pytest.param("{ b0 }" + DOUBLING, "the limit is 1,000", id="doubling arguments"),
    ],
)
def test_a_mistake_is_the_translators_fault_and_english_is_shown(say, mods, german, cause):
    text, [fault] = say(german)
    assert (text, fault.mod, fault.where) == ("English", "z", mods.line("z/locale/de/m.ftl", 2))
    assert cause in fault.message


def test_numbers_options_apply(say):
    assert say("{ NUMBER($n, minimumFractionDigits: 3) }") == ("1,250", [])


def test_a_very_large_number_is_written_out(say):
    assert say("{ $n }", n=10**30) == ("1" + ".000" * 10, [])


def test_a_nul_is_replaced(say):
    assert say('a{ "\\u0000" }b') == ("a\N{REPLACEMENT CHARACTER}b", [])


@pytest.mark.parametrize("line", ["b\xa0= c", "b\u3000= c", "b = {\xa0$n }", "#\xa0note"])
def test_a_space_that_is_not_one_is_named(say, mods, line):
    text, [fault] = say(f"Deutsch\n{line}")
    assert (text, fault.where) == ("Deutsch", mods.line("z/locale/de/m.ftl", 3))
    assert "only looks like a space" in fault.message
