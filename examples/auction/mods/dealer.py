"""Studies each lot, and bids only while there is a profit in it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from modhost import Mod

if TYPE_CHECKING:
    from auction import Auction, Lot


class Dealer:
    """A lot hook that bids up to a limit."""

    def __init__(self, mod: Mod[Auction]) -> None:
        self.mod = mod
        self.limit = 0

    async def on_show(self, lot: Lot) -> None:
        await self.mod.wait(2)
        self.limit = lot.worth * 3 // 4
        self.mod.log(f"{lot.name}? Not a penny over {self.limit}.")

    def on_bid(self, lot: Lot, bidder: str, price: int) -> None:
        if bidder != "the dealer" and price < self.limit:
            lot.bid("the dealer", min(price + 10, self.limit))


def awake(mod: Mod[Auction]) -> None:
    mod.each(mod.game.lots, lambda lot: lot.add_hook(Dealer(mod)))
