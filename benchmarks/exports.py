"""A call between two mods with a small table, beside the same copy and call by hand."""

import copy
from collections.abc import Iterator
from typing import Any

from lupa import lua54

from benchmarks.harness import Row, hosted, race
from modhost import Hookable, hookspec

CALLS = 200
TARGETS = {("lua", "lua"): 18.7, ("lua", "py"): 19.6, ("py", "lua"): 26, ("py", "py"): 10.3}
"""1.3 times the ratios that calls had when they brought no change back."""
NAMES = {"lua": "Lua", "py": "Python"}

ORDER = {"item": "rope", "count": 3, "price": 7, "tags": ["long", "dry"]}
LUA_TOTAL = "function(order) return order.count * order.price end"
LUA_LOOP = f"""function()
  local order = {{ item = "rope", count = 3, price = 7, tags = {{ "long", "dry" }} }}
  for _ = 1, {CALLS} do assert(shop.total(order) == 21) end
end"""
LIBRARY = {
    "lua": f'mod:export("total", {LUA_TOTAL})',
    "py": 'def awake(mod): mod.export("total", lambda order: order["count"] * order["price"])',
}
CALLER = {
    "lua": f'shop = mod:api("shop") mod.game:add_hook {{ on_buy = {LUA_LOOP} }}',
    "py": f"""
def awake(mod):
    shop, order = mod.api("shop"), {ORDER}
    def buy():
        for _ in range({CALLS}):
            assert shop.total(order) == 21
    mod.game.add_hook(on_buy=buy)
""",
}


class MarketHooks:
    @hookspec
    def on_buy(self, market: "Market") -> None: ...


class Market(Hookable[MarketHooks]):
    pass


def rows() -> Iterator[Row]:
    for (caller, library), target in TARGETS.items():
        files = {f"shop.{library}": LIBRARY[library], f"user.{caller}": CALLER[caller]}
        with hosted(Market(), files) as host:
            runners = {"ours": "game.hooks.on_buy(game)", "peer": _by_hand(caller, library)}
            best = race(runners, game=host.game)
        work = f"{NAMES[caller]} calls a {NAMES[library]} export with a small table"
        peer = "deepcopy" if caller == library == "py" else "raw lupa, copying"
        yield Row(work, best["ours"] / CALLS, peer, best["peer"] / CALLS, at_most=target)


def _by_hand(caller: str, library: str) -> Any:
    """Return the same loop with no host. It copies the table, but brings no change back."""
    shop, user = lua54.LuaRuntime(), lua54.LuaRuntime()
    lua_total = shop.eval(LUA_TOTAL)

    def total(order: Any) -> Any:
        order = _from_lua(order) if caller == "lua" else order
        if library == "lua":
            return lua_total(shop.table_from(order, recursive=True))
        order = order if caller == "lua" else copy.deepcopy(order)
        return order["count"] * order["price"]

    def loop() -> None:
        for _ in range(CALLS):
            assert total(ORDER) == 21

    user.globals().shop = user.table(total=total)
    return user.eval(LUA_LOOP) if caller == "lua" else loop


def _from_lua(value: Any) -> Any:
    if lua54.lua_type(value) != "table":
        return value
    items = {key: _from_lua(item) for key, item in value.items()}
    return list(items.values()) if len(value) else items
