"""An auction house with no window, on asyncio. Each mod is a bidder, and all bid at once."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from modhost import Exposed, GameContext, Hookable, Host, LiveCollection, expose, hookspec

CATALOGUE: Final = {"a brass telescope": 40, "a stuffed owl": 25, "a map of Atlantis": 90}
HAMMER_SECONDS: Final = 3


class LotHooks:
    """The hooks of a lot."""

    @hookspec
    async def on_show(self, lot: Lot) -> None:
        """The lot is on view. Bidding opens when every hook is done."""

    @hookspec
    async def on_bid(self, lot: Lot, bidder: str, price: int) -> None:
        """There is a new leader, at first the house. The sale waits until every hook is done."""


@expose
@dataclass(eq=False)
class Lot(Hookable[LotHooks]):
    """An item for sale."""

    name: str
    worth: int
    price: int = 10
    leader: str = "the house"

    @expose
    def bid(self, bidder: str, price: int) -> None:
        """Take the lead, unless somebody has already offered as much."""
        if price > self.price:
            self.leader, self.price = bidder, price


class Auction:
    """The game, which mods see as `mod.game`."""

    lots: Final[Exposed[LiveCollection[Lot]]]

    def __init__(self) -> None:
        self.lots = LiveCollection()

    def attach(self, context: GameContext) -> None:
        self.clock = context.clock

    async def sell(self, lot: Lot) -> None:
        self.lots.add(lot)
        await lot.hooks.on_show(lot)
        called = 0
        while lot.price > called:
            called = lot.price
            await lot.hooks.on_bid(lot, lot.leader, lot.price)
        await self.clock.wait(HAMMER_SECONDS)  # Going, going...
        self.lots.discard(lot)
        lot.dispose()


async def main() -> None:
    game = Auction()
    async with Host(game, Path(__file__).with_name("mods")) as host:
        for name, worth in CATALOGUE.items():
            lot = Lot(name, worth)
            await host.run(game.sell, lot)  # Ticks until it is sold, with no real waiting.
            print(f"{host.clock.now:3.0f} s  {lot.name} goes to {lot.leader} for {lot.price}")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="       %(message)s")
    asyncio.run(main())
