"""The lich's dialogue and the ending."""

from functools import partial

from modhost import GameContext
from modhost import actions as do
from modhost.tower.words import Words
from modhost.world import World


def define(world: World, context: GameContext, words: Words) -> None:
    """Define the scripts. A Tiled `scene` object plays the one of its name on its `trigger`."""
    line = words.lazy
    lich, script = partial(do.say, speaker=line("lich")), context.scripts.define
    script(
        "audience",
        [
            lich(line("lich-greeting")),
            lich(line("lich-boast")),
            do.menu(
                line("lich-prompt"),
                (line("lich-crown"), lich(line("lich-crown-reply"))),
                (line("lich-odile"), lich(line("lich-odile-reply"))),
            ),
        ],
    )
    script("last_words", [lich(line("lich-last-words"))])
    for floor in world.maps:
        for scene in (each for each in floor.objects if each.class_ == "scene"):
            world.executor.bind((floor, scene.x, scene.y), scene.properties["trigger"], scene.name)

    ending = [
        do.say(line("ending-crown")),
        do.say(line("ending-market")),
        do.say(lambda: words("ending-score", hp=world.hero.hp)),
    ]
    world.executor.bind("crown", "enter", script("ending", ending))
