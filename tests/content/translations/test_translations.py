"""Fluent files, the player's language, and the settings that the console changes."""

import subprocess
import sys

import anyio
import pytest

from modhost import Replay, SyncHost
from modhost.tower import Tower
from tests.support import Arcade

SAY = """
    mod.ui:panel("p", function() end, { title = mod:t "hello" })
    mod:command("say", function(key, n)
      mod.storage.said = mod:t(key, { n = tonumber(n) })
      return mod.storage.said
    end)
"""
ENGLISH = "hello = Hello\nbye = Bye\nonly = Only\n"
ENGLISH += "herbs = { $n ->\n  [one] one herb\n *[other] { $n } herbs\n}\n"


@pytest.fixture
def speaker(mods):
    mods.write("m/main.lua", SAY)
    mods.write("m/locale/en.ftl", ENGLISH)
    mods.write("m/locale/pt.ftl", "hello = Olá\nbye = Adeus\n")
    mods.write("m/locale/pt_br.FTL", "\ufeffbye = Tchau\r\n".encode())


def test_a_language_falls_back_to_its_parent_to_english_and_to_the_key(speaker, start):
    host = start()
    assert [host.command(f"say herbs {n}") for n in (1, 3)] == ["one herb", "3 herbs"]
    host.command("language pt-br")
    said = [host.command(f"say {key}") for key in ("bye", "hello", "only", "none")]
    assert (said, host.faults) == (["Tchau", "Olá", "Only", "none"], [])


def test_a_change_an_edit_and_another_mods_translation_show_at_once(speaker, mods, start):
    host = start()
    titles = [host.command("ui p")]
    for change in (
        lambda: host.command("language pt"),
        lambda: mods.write("m/locale/pt.ftl", "hello = Oi"),
        lambda: mods.write("z/locale/pt/m.ftl", "hello = Salve"),
        lambda: host.unload("z"),
    ):
        change()
        host.rescan()
        titles.append(host.command("ui p"))
    assert titles == ["Hello", "Olá", "Oi", "Salve", "Oi"]


def test_a_translation_that_loads_later_restarts_nothing(speaker, mods, start, log):
    mods.write("m/main.lua", "mod:log(mod:t 'hello')")
    mods.write("z/locale/en/m.ftl", "hello = Howdy")
    start()
    assert log() == ["[m] Howdy"]


def test_the_language_is_the_systems_until_the_player_chooses(speaker, mods, start, monkeypatch):
    monkeypatch.setenv("LC_ALL", "pt_BR.UTF-8")
    assert start().command("say bye") == "Tchau"
    mods.write("settings.toml", 'language = "en"')
    assert start(Arcade()).command("say bye") == "Bye"


def test_a_broken_line_and_a_missing_argument_are_one_fault_each(speaker, mods, start):
    mods.write("m/locale/en.ftl", "hello = Hello\n\nbad line\nbye = Bye, { $who }!\n")
    host = start()
    assert [host.command("say bye") for _ in range(3)] == ["Bye, who!"] * 3
    assert [each.where for each in host.faults] == [mods.line("m/locale/en.ftl", n) for n in (3, 4)]
    assert "needs the argument 'who'" in host.faults[1].message


@pytest.mark.parametrize(
    "text",
    [
        "hello = " + "{" * 5000,
        "hello = { hello }",
        "hello = { a0 }\n"
        + "".join(f"a{n} = {{a{n + 1}}}{{a{n + 1}}}{{a{n + 1}}}\n" for n in range(30))
        + "a30 = x",
        "# " + "x" * 600_000,
        "hello = café".encode("cp1252"),
    ],
    ids=["deep", "cyclic", "exponential", "long", "not UTF-8"],
)
def test_a_file_that_cannot_be_used_is_a_fault_and_the_mod_runs(text, speaker, mods, start):
    mods.write("m/locale/en.ftl", text)
    host = start()
    assert (["en.ftl" in each.where for each in host.faults], host.mods["m"].state) == (
        [True],
        "loaded",
    )


def test_set_changes_a_setting_and_keeps_the_files_comments(mods, start):
    mods.write(
        "m/mod.toml", '[settings]\nname = "a"\nloud = false\nsize = { default = 1, max = 5 }'
    )
    mods.write("m/main.lua", "mod:command('size', function() return mod.settings.size end)")
    file = mods.write("settings.toml", "# Mine.\n[m]\nsize = 2  # Small.\n")
    host = start()
    assert host.command("set m size 9") == "m: 'size' must be at most 5, not 9."
    assert "Did you mean 'size'" in host.command("set m sise 3")
    for line in (
        "set m size 4",
        "set m loud on",
        "set m name two words",
        "volume 5",
        "language de",
    ):
        host.command(line)
    assert (host.command("size"), host.sound.volume, host.faults) == ("4", 0.05, [])
    assert "# Mine." in file.read_text()
    assert "size = 4  # Small." in file.read_text()
    assert start(Arcade()).mods["m"].settings == {"name": "two words", "loud": True, "size": 4}


@pytest.mark.parametrize("as_recorded", [False, True])
def test_a_recording_keeps_its_language_and_settings(as_recorded, speaker, mods, tmp_path):
    mods.write("m/mod.toml", "[settings]\nsize = 1")
    mods.write("m/main.lua", SAY + "mod.storage.size = mod.settings.size")
    with SyncHost(Arcade(), mods, record=tmp_path / "tape") as host:
        for line in ("say bye", "language pt", "set m size 3", "say bye"):
            host.command(line)
    (mods / "settings.toml").unlink()

    async def replay():
        async with Replay(tmp_path / "tape", Arcade(), mods, as_recorded=as_recorded) as replay:
            return await replay.play(), replay.host.mods["m"].storage

    assert anyio.run(replay) == (None, {"said": "Adeus", "size": 3})


def test_a_save_in_mid_dialogue_resumes_in_another_language(mods, start):
    mods.write("de/locale/de/game.ftl", "shopkeeper = Ottilie\nshop-story = Damals.")
    host = start(Tower())
    host.start(host.scripts.play, "shopkeeper")
    host.tick()
    host.command("next")
    save = host.snapshot()
    host.command("language de")
    assert host.restore(save).lines() == []
    line = host.scripts.current.line
    assert (line.speaker, line.text) == ("Ottilie", "Damals.")


def test_check_lists_missing_and_broken_keys(speaker, mods):
    mods.write("m/main.lua", "mod:t 'helo'")
    mods.write("m/locale/de.ftl", "hello = Hallo\nbye Tschüss")
    command = [sys.executable, "-m", "modhost.cli", "check", "--seconds", "0", "--mods", mods]
    mods.write("m/locale/fr.ftl", "helo = Salut")
    mods.write("z/locale/de/mm.ftl", "hello = Hallo")
    image = "mod.ui.image('potoin', { registry = 'item' })"
    mods.write("w.lua", f"mod.ui:panel('shut', function() return {image} end)")
    output = subprocess.run(command, capture_output=True, text=True).stdout
    assert "m asks for the message 'helo'" in output
    assert "m has no de for: bye, herbs, only." in output
    assert "de.ftl:2" in output
    assert "'helo' in fr, but not in English. Did you mean 'hello'?" in output
    assert "no mod 'mm' runs" in output
    assert "Did you mean 'potion'?" in output


def test_a_change_of_language_waits_for_a_mods_conversation_to_end(speaker, mods, start):
    talk = "mod:script('talk', { mod.actions.say 'One', mod.actions.say 'Two' })"
    mods.write("m/main.lua", f"{SAY} {talk} mod:command('talk', function() mod:play 'talk' end)")
    host = start()
    for line in ("talk", "language pt", "wait 1", "next"):
        host.command(line)
    assert (host.scripts.current.line.text, host.command("ui p")) == ("Two", "Hello")
    host.command("next")
    host.command("wait 1")
    assert host.command("ui p") == "Olá"


def test_importing_modhost_loads_neither_fluent_nor_pygame():
    code = "import sys, modhost; assert not {'fluent', 'babel', 'pygame'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
