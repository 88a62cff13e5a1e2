"""Night and day alternate every 30 steps. Enemies doze at night, and fights cost half."""

from modhost import Mod
from modhost.tower import Draw, Tower
from modhost.world import Fight

STEPS = 30


def awake(mod: Mod[Tower]) -> None:
    world, hero = mod.game, mod.game.hero
    night = world.blocks.define("night", sprite="night.png", glyph="'", colour="blue")

    def pass_time() -> None:
        steps = mod.storage["steps"] = mod.storage.get("steps", 0) + 1
        if hero.map is not None:
            day = hero.map.properties.get("background", "floor")
            hero.map.set_background(night if steps // STEPS % 2 else day)

    def announce(block: int) -> None:
        world.tip(mod.t("nightfall" if block == night else "sunrise"))

    async def ambush(fight: Fight) -> None:
        if hero.map is not None and hero.map.background == night and fight.damage:
            fight.damage //= 2
            world.tip(mod.t("ambush"))

    def forecast() -> str:
        turns, steps = divmod(mod.storage.get("steps", 0), STEPS)
        return mod.t("dawn" if turns % 2 else "dusk", steps=STEPS - steps)

    def snore(event: Draw) -> None:
        if hero.map is not None and hero.map.background == night:
            for enemy in hero.map.enemies[:100]:
                event.canvas.text(mod.t("snore"), enemy.x + 0.35, enemy.y - 0.4, "cyan")

    world.hud.add_line(forecast, colour="blue")
    mod.client_events.on(Draw, snore)
    hero.mover.add_hook(on_step_end=pass_time)
    world.combat.add_hook(on_before_combat=ambush)
    mod.each(world.maps, lambda floor: floor.add_hook(on_change_background=announce))
