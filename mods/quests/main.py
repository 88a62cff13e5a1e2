"""A ghost by the gate has a grudge against bats. Type `quests` to read your log."""

from functools import partial
from typing import Any

from modhost import ActionContext, Mod, Service
from modhost import actions as do
from modhost.world import AfterFight, World

GRUDGE = "An old grudge"


class QuestLog(Service):
    """The quest log. Its methods build script actions, and chain: `log.note(...).finish(...)`."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.quests: dict[str, dict[str, Any]] = {}
        self.on("note", self._note).on("finish", self._finish).on("pay", self._pay)

    def note(self, quest: str, text: str) -> Any:
        return self.trigger("note", quest, text)

    def finish(self, quest: str) -> Any:
        return self.trigger("finish", quest)

    def pay(self, gold: int) -> Any:
        return self.trigger("pay", gold)

    def is_done(self, quest: str) -> bool:
        return quest in self.quests and self.quests[quest]["done"]

    def read(self) -> str:
        entries = (
            f"[{'x' if quest['done'] else ' '}] {name}: {quest['note']}"
            for name, quest in self.quests.items()
        )
        return "\n".join(entries) or "no quests yet"

    def serialize(self) -> Any:
        return self.quests

    def deserialize(self, data: Any) -> None:
        self.quests = data

    def _note(self, ctx: ActionContext, quest: str, text: str) -> None:
        self.quests.setdefault(quest, {"done": False})["note"] = text
        self.world.tip(f"{quest}: {text}")

    def _finish(self, ctx: ActionContext, quest: str) -> None:
        self.quests.setdefault(quest, {"note": ""})["done"] = True

    def _pay(self, ctx: ActionContext, gold: int) -> None:
        self.world.hero.gold += gold
        self.world.tip(f"+{gold} gold.")


def awake(mod: Mod[World]) -> None:
    world, say = mod.game, partial(do.say, speaker="Ghost")
    log: QuestLog = mod.services.register("quests", QuestLog(world))
    mod.command("quests", log.read, "read your quest log")

    def take_revenge(event: AfterFight) -> None:
        if event.enemy and event.enemy.name == "bat":
            mod.storage["avenged"] = True

    plea = [
        say("Forty battles without a scratch. Then a bat startled me on the stairs."),
        do.menu(
            "Avenge him?",
            ("Gladly", log.note(GRUDGE, "beat a bat, and tell the ghost.")),
            ("Not now", say("No hurry. I have nothing else on.")),
        ),
    ]
    thanks = [
        say("A bat, slain! Take my purse. It keeps falling through me anyway."),
        log.note(GRUDGE, "the ghost is avenged.").finish(GRUDGE).pay(20),
    ]
    errand = do.when(lambda: mod.storage.get("avenged"), thanks, plea)
    talk = mod.script("ghost", do.when(lambda: log.is_done(GRUDGE), say("Boo. Fondly."), errand))

    ghost = world.blocks.define(
        "ghost", solid=True, talks=True, sprite="ghost.png", glyph="G", note="wants a word"
    )
    world.executor.bind(ghost, "touch", talk)
    mod.events.on(AfterFight, take_revenge)
    if gatehouse := world.get_map("floor-1"):
        mod.once("haunted", lambda: gatehouse.layers[-1].set_block(ghost, 7, 10))
