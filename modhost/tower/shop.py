"""The shopkeeper: a service for the sales, and a script for the dialogue."""

from functools import partial
from typing import Any, Final, Literal

from modhost import ActionContext, GameContext, Service, expose
from modhost import actions as do
from modhost.tower.content import boost
from modhost.tower.words import Words
from modhost.world import Hero, World

_FIRST_PRICE, _PRICE_RISE = 10, 5
_WARES: Final = {"atk": 3, "defence": 3, "hp": 150}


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


def define(world: World, context: GameContext, words: Words) -> None:
    hero, say = world.hero, partial(do.say, speaker=words.lazy("shopkeeper"))
    shop: Shop = context.services.register("shop", Shop(hero))

    def offer(attribute: str, amount: int) -> tuple[object, ...]:
        sale = shop.trigger("sell", attribute, amount)
        refusal = say(lambda: words("shop-short", gold=shop.price - hero.gold))
        choice = words.lazy(f"shop-{attribute}", amount=amount)
        return choice, do.when(shop.is_affordable, sale, refusal), do.jump("counter")

    talk = [
        say(words.lazy("shop-greeting")),
        say(words.lazy("shop-story")),
        do.label("counter"),
        do.menu(
            lambda: words("shop-prompt", price=shop.price, gold=hero.gold),
            *(offer(attribute, amount) for attribute, amount in _WARES.items()),
            (words.lazy("shop-leave"), say(words.lazy("shop-farewell"))),
        ),
    ]
    world.executor.bind("shopkeeper", "touch", context.scripts.define("shopkeeper", talk))
