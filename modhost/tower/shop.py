"""The shopkeeper: a service for the sales, and a script for the dialogue."""

from functools import partial
from typing import Any, Final, Literal

from modhost import ActionContext, GameContext, Service, expose
from modhost import actions as do
from modhost.tower.content import boost
from modhost.world import Hero, World

_FIRST_PRICE, _PRICE_RISE = 10, 5
_WARES: Final = {"atk": ("A whetstone", 3), "defence": ("A rivet", 3), "hp": ("Hot soup", 150)}


class Shop(Service):
    """The service that sells upgrades. Each sale raises the price of everything."""

    def __init__(self, hero: Hero) -> None:
        self._hero = hero
        self._sales = 0
        self.on("sell", self._sell)

    @property
    @expose
    def price(self) -> int:
        return _FIRST_PRICE + _PRICE_RISE * self._sales

    def is_affordable(self) -> bool:
        return self._hero.gold >= self.price

    def serialize(self) -> Any:
        return {"sales": self._sales}

    def deserialize(self, data: Any) -> None:
        self._sales = int(data["sales"])

    def _sell(
        self, ctx: ActionContext, attribute: Literal["atk", "defence", "hp"], amount: int
    ) -> None:
        if self.is_affordable():
            self._hero.gold -= self.price
            self._sales += 1
            boost(self._hero, attribute, amount)


def define(world: World, context: GameContext) -> None:
    hero, say = world.hero, partial(do.say, speaker="Odile")
    shop: Shop = context.services.register("shop", Shop(hero))

    def offer(attribute: str, ware: str, amount: int) -> tuple[object, ...]:
        sale = shop.trigger("sell", attribute, amount)
        refusal = say(lambda: f"That is {shop.price - hero.gold} gold short. Go and hit something.")
        choice = f"{ware}: +{amount} {attribute}"
        return choice, do.when(shop.is_affordable, sale, refusal), do.jump("counter")

    talk = [
        say("A customer! With a pulse! Mind the soup."),
        say("I came for the crown myself, once. Then I saw what heroes will pay for a rivet."),
        do.label("counter"),
        do.menu(
            lambda: f"Anything for {shop.price} gold, while that lasts. You have {hero.gold}.",
            *(offer(attribute, *ware) for attribute, ware in _WARES.items()),
            ("Leave", say("Do come back. Most don't.")),
        ),
    ]
    world.executor.bind("shopkeeper", "touch", context.scripts.define("shopkeeper", talk))
