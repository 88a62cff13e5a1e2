"""A ghost by the gate has a grudge against bats. Type `quests` to read your log."""

from functools import partial
from typing import Any

from modhost import ActionContext, Mod, Service
from modhost import actions as do
from modhost.world import AfterFight, World

# The log is saved with these names, whatever the language, and translates them as it shows them.
GRUDGE, ASKED, AVENGED = "An old grudge", "beat a bat, and tell the ghost.", "the ghost is avenged."
REWARD = 20
KEYS = {GRUDGE: "grudge", ASKED: "grudge.asked", AVENGED: "grudge.avenged"}


class QuestLog(Service):
    """The quest log. Its methods build script actions, and chain: `log.note(...).finish(...)`."""

    def __init__(self, mod: Mod[World]) -> None:
        self.mod, self.world = mod, mod.game
        self.quests: dict[str, dict[str, Any]] = {}
        self.on("note", self._note).on("finish", self._finish)

    def note(self, quest: str, text: str) -> Any:
        return self.trigger("note", quest, text)

    def finish(self, quest: str) -> Any:
        return self.trigger("finish", quest)

    def is_done(self, quest: str) -> bool:
        return quest in self.quests and self.quests[quest]["done"]

    def read(self) -> str:
        entries = (
            f"[{'x' if quest['done'] else ' '}] {self._entry(name, quest['note'])}"
            for name, quest in self.quests.items()
        )
        return "\n".join(entries) or self.mod.t("no-quests")

    def serialize(self) -> Any:
        return self.quests

    def deserialize(self, data: Any) -> None:
        self.quests = data

    def _entry(self, quest: str, note: str) -> str:
        """Return a quest and its note in words. Another mod's are shown as it wrote them."""
        quest, note = (self.mod.t(KEYS[each]) if each in KEYS else each for each in (quest, note))
        return self.mod.t("entry", quest=quest, note=note)

    def _note(self, ctx: ActionContext, quest: str, text: str) -> None:
        self.quests.setdefault(quest, {"done": False})["note"] = text
        self.world.tip(self._entry(quest, text))

    def _finish(self, ctx: ActionContext, quest: str) -> None:
        self.quests.setdefault(quest, {"note": ""})["done"] = True


def awake(mod: Mod[World]) -> None:
    world, say = mod.game, partial(do.say, speaker=mod.t("ghost"))
    log: QuestLog = mod.services.register("quests", QuestLog(mod))
    mod.command("quests", log.read, mod.t("help"))

    def take_revenge(event: AfterFight) -> None:
        if event.enemy and event.enemy.name == "bat":
            mod.storage["avenged"] = True

    def pay() -> None:
        world.hero.gold += REWARD
        world.tip(mod.t("paid", gold=REWARD))

    plea = [
        say(mod.t("plea")),
        do.menu(
            mod.t("question"),
            (mod.t("accept"), log.note(GRUDGE, ASKED)),
            (mod.t("decline"), say(mod.t("no-hurry"))),
        ),
    ]
    thanks = [
        say(mod.t("thanks")),
        log.note(GRUDGE, AVENGED).finish(GRUDGE),
        pay,  # A plain function is an action too.
    ]
    errand = do.when(lambda: mod.storage.get("avenged"), thanks, plea)
    talk = mod.script("ghost", do.when(lambda: log.is_done(GRUDGE), say(mod.t("boo")), errand))

    ghost = world.blocks.define("ghost", solid=True, talks=True, sprite="ghost.png", glyph="G")
    world.executor.bind(ghost, "touch", talk)
    mod.events.on(AfterFight, take_revenge)
    if gatehouse := world.get_map("floor-1"):
        mod.once("haunted", lambda: gatehouse.layers[-1].set_block(ghost, 7, 10))
