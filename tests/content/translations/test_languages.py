"""Which of a mod's languages a player gets, and which files make one."""

import pytest

from modhost import Translations
from modhost.tower import Tower


@pytest.fixture
def words(mods):
    def words(files, language="en"):
        for name, text in files.items():
            mods.write(f"locale/{name}.ftl", text)
        translations = Translations(report=pytest.fail)
        translations.add_folder(mods.path, "m")
        translations.language = language
        return translations

    return words


@pytest.mark.parametrize(
    ("player", "closest_first"),
    [
        ("zh-HK", "zh-Hant-HK zh-Hant zh-TW zh zh-CN en"),
        ("zh-MO", "zh-HK zh-TW zh-Hans en"),
        ("zh-SG", "zh-CN zh-Hant en"),
        ("zh", "zh zh-CN zh-HK en"),
        ("sr-ME", "sr-Latn sr en"),
        ("nb-NO", "nb no nn-NO en"),
        ("no", "no nb nn en"),
        ("he", "iw en"),
        ("tl", "fil en"),
        ("pt-BR", "pt-BR pt pt-PT en"),
        ("pt-AO", "pt-PT pt pt-MZ pt-BR en"),
        ("es-MX", "es-419 es es-AR es-ES en"),
        ("de-CH-1996", "de-CH de de-DE de-AT en"),
        ("fr", "en en-US en-GB"),
        ("qqq-XY", "qqq en"),
    ],
)
def test_languages_are_tried_from_the_closest(words, player, closest_first):
    codes = closest_first.split()
    files = {
        code: "".join(f"k{n} = {code}\n" for n in range(index + 1))
        for index, code in enumerate(codes)
    }
    translations = words(files | {"ja": "k0 = ja\nonly = ja"}, player)
    assert [translations.text(f"k{n}", domain="m") for n in range(len(codes))] == codes
    assert translations.text("only", domain="m") == "only"


def test_a_mod_with_no_english_shows_its_own_language_and_not_a_translators(mods, start):
    mods.write("m/main.lua", "")
    mods.write("m/locale/de.ftl", "a = Hallo\nb = Tschüss\nmod-name = Gruß")
    mods.write("plain.lua", "")
    mods.write("z/locale/en/m.ftl", "b = Bye")
    mods.write("z/locale/ar/m.ftl", "a = مرحبا")
    mods.write("z/locale/ar/plain.ftl", "a = مرحبا")
    find = start().translations.find
    assert [find(key, domain="m") for key in ("a", "b", "mod-name")] == ["Hallo", "Bye", None]
    assert find("a", domain="plain") is None


def test_every_english_is_english_for_check(words):
    translations = words({"en-US": "a = Color\nb = Hi", "en-GB": "a = Colour", "de": "a = Farbe"})
    assert list(translations.check()) == ["m has no de for: b."]
    assert list(translations.languages()) == ["de", "en", "en-GB"]


@pytest.mark.parametrize(
    ("listed", "language"),
    [("pt:en", "pt"), (":C:zh_TW.UTF-8", "zh-TW"), ("de_AT@euro", "de-AT"), ("", "fr-FR")],
)
def test_the_variable_language_wins_over_lang(start, monkeypatch, listed, language):
    for name in ("LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "fr_FR.UTF-8")
    monkeypatch.setenv("LANGUAGE", listed)
    assert start().translations.language == language


def test_a_languages_files_share_their_terms_and_check_names_a_key_in_two(words):
    files = {"en": "-town = Oakby\nb = One", "en.talk.inn": "a = To { -town }!\nb = Two"}
    translations = words(files)
    assert [translations.text(key, domain="m") for key in "ab"] == ["To Oakby!", "Two"]
    [line] = translations.check()
    assert "en.ftl:2: 'b' is replaced" in line
    assert "en.talk.inn.ftl:2" in line


def test_a_dot_in_a_definitions_name_is_a_hyphen_in_its_key(mods, start):
    mods.write("m/content/item.toml", '[define."ring.of.fire"]')
    mods.write("m/locale/en.ftl", "item-ring-of-fire = Ring of Fire\n  .note = It burns.")
    translations = start(Tower()).translations
    assert translations.title_of("item", "m:ring.of.fire") == "Ring of Fire"
    assert translations.about("item", "m:ring.of.fire", "note") == "It burns."
