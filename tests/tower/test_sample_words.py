"""Every word that a sample shows comes from a locale file."""

import re
import shutil
from pathlib import Path

import pytest
from fluent.syntax import FluentParser, FluentSerializer, ast
from fluent.syntax.visitor import Transformer

from modhost import SyncHost
from modhost.tower import Tower
from tests.support import SAMPLE_IDS

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "mods"
LATIN = re.compile("[A-Za-z]+")
SAVED_NAMES = ["An old grudge", "beat a bat, and tell the ghost.", "the ghost is avenged."]


class Garble(Transformer):
    def visit_TextElement(self, node):
        return ast.TextElement(LATIN.sub("ж", node.value))


@pytest.fixture
def samples(tmp_path):
    """A copy, since a change of language is written to the folder's settings."""
    return shutil.copytree(SAMPLES, tmp_path / "mods")


@pytest.fixture
def garbled(samples):
    """The samples, in a language whose files are the English ones with no Latin letter left."""
    english = {file.parents[1].name: file for file in SAMPLES.glob("*/locale/en.ftl")}
    (folder := samples / "garbled/locale/ru").mkdir(parents=True)
    for id, file in (english | {"game": ROOT / "modhost/tower/locale/en.ftl"}).items():
        resource = Garble().visit(FluentParser().parse(file.read_text("utf-8")))
        (folder / f"{id}.ftl").write_text(FluentSerializer().serialize(resource), "utf-8")
    with SyncHost(Tower(), samples) as host:
        host.command("language ru")
        yield host
        assert [line for line in host.translations.check() if "asks for" in line] == []
    assert not host.faults


def shown_by(host, route):
    """Return the replies, tips, dialogue and side panel of each step of a route."""
    shown = []
    for line in route.split(", "):
        host.game.tips.clear()
        shown += [host.command(line).replace("[x]", ""), *host.game.tips]
        shown += [each.text for each in host.ui.lines]
        if (run := host.scripts.current) and run.line:
            shown += [run.line.speaker, run.line.text, *run.line.choices]
    return [text for text in shown if text]


def test_a_tour_of_the_samples_shows_only_translated_words(garbled):
    hero = garbled.game.hero
    for item in ("yellow_key", "yellow_key", "fury", "venom", "redcap", "redcap", "shield"):
        hero.inventory.add(item)
    shown = shown_by(garbled, "quests, pet, up 5, up, goto 8 8, achievements, use venom")
    shown += shown_by(garbled, "goto 7 10, next, choose 2, skip, goto 7 10, next, choose 1, quests")
    garbled.mods["quests"].storage["avenged"] = True
    shown += shown_by(garbled, "goto 7 10, skip, goto 7 10, skip, quests, ui cauldron fury")
    hero.set_pos(6, 10)
    shown += shown_by(garbled, "use fury, ui cauldron sow, summon, summon, up, wait 1, wait 31")
    shown += [garbled.command("ui wight").partition("\n")[0]]
    hero.set_floor("floor-3", 4, 5)
    shown += shown_by(garbled, "right, goto 11 4")
    shown += [each.help for each in garbled.ui.bindings.values()]
    shown += re.findall(r"^\w+ +(.+?) +\[\w+\]$", garbled.command("help"), re.MULTILINE)
    assert [text for text in shown if LATIN.search(text)] == []
    assert (hero.map.id, len(set(shown)) > 30) == ("forge", True)


def test_what_the_samples_define_has_a_translated_title_and_note(garbled):
    world, words, shown = garbled.game, garbled.game.words, []
    for registry in (world.blocks, world.items, world.enemy_kinds, world.specials):
        for name in registry.names():
            definition = registry.info(name) if registry is world.blocks else registry.get(name)
            if (":" in name or name == "shield") and not getattr(definition, "item", None):
                shown += [garbled.translations.title_of(registry.name, name)]
                shown += [words.note(registry.name, name, definition.properties)]
    forge = world.get_map("forge")
    shown += [words.floor_title(forge), words.floor_hint(forge)]
    for id in SAMPLE_IDS:
        for name in garbled.mods[id].settings:
            shown += [garbled.translations.text(f"setting-{name}", domain=id)]
    assert [text for text in shown if LATIN.search(text)] == []
    assert len(shown) > 30


@pytest.mark.parametrize(
    "file", sorted(SAMPLES.glob("*/main.*")), ids=lambda file: file.parent.name
)
def test_no_phrase_is_written_in_a_samples_code(file):
    """This reaches the branches that the tour does not, but cannot tell one word from a key."""
    code = re.sub(r'"""[\s\S]*?"""|(-- |# ).*', "", file.read_text("utf-8"))
    texts = [re.sub(r"\{.*?\}|\[x\]", "", each) for each in re.findall(r'"(.*?)"', code)]
    phrases = [each for each in texts if " " in each and LATIN.search(each)]
    assert phrases == (SAVED_NAMES if file.parent.name == "quests" else [])


def test_the_tower_the_overlay_and_every_sample_are_whole_in_chinese(samples):
    with SyncHost(Tower(), samples) as host:
        host.translations.add_folder(ROOT / "modhost/pygame/overlay", "modhost")
        host.command("language zh")
        assert shown_by(host, "quests")[0] == "还没有任务"
        assert (list(host.translations.check()), host.faults) == ([], [])


def test_a_save_in_one_language_goes_on_in_another(samples):
    with SyncHost(Tower(), samples) as host:
        shown_by(host, "goto 7 10, next, choose 1, goto 6 10, summon, up")
        save = host.snapshot()
        host.command("language zh")
        assert host.command("ui wight").startswith("挣脱束缚的尸妖")
        assert host.restore(save).lines() == []
        assert host.command("quests").startswith("[ ] 一桩旧怨")
        assert host.command("ui wight").startswith("挣脱束缚的尸妖")
        assert not host.faults
