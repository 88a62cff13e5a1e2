"""The lich's dialogue and the ending."""

from functools import partial

from modhost import GameContext
from modhost import actions as do
from modhost.world import World


def define(world: World, context: GameContext) -> None:
    """Define the scripts. A Tiled `scene` object plays the one of its name on its `trigger`."""
    lich, script = partial(do.say, speaker="The lich"), context.scripts.define
    script(
        "audience",
        [
            lich("Three hundred years, and not one of you has wiped your feet."),
            lich("I strike first and I strike twice. It saves so much time."),
            do.menu(
                "He waits for an answer.",
                ("I came for the crown.", lich("So did I. Look what it does for the complexion.")),
                ("Odile says hello.", lich("Does she still charge that much for a rivet?")),
            ),
        ],
    )
    script("last_words", [lich("Take it, then. It pinches behind the ears.")])
    for floor in world.maps:
        for scene in (each for each in floor.objects if each.class_ == "scene"):
            world.executor.bind((floor, scene.x, scene.y), scene.properties["trigger"], scene.name)

    ending = [
        do.say("The crown is lighter than it looks. It pinches behind the ears."),
        do.say("Far below, the market cheers. Odile puts up her prices."),
        do.say(lambda: f"The end. Your score is the hp that you kept: {world.hero.hp}."),
    ]
    world.executor.bind("crown", "enter", script("ending", ending))
