import logging
import threading

import anyio
import pytest

from modhost import Exposed, Host, Limits, ModError, Registry, SyncHost, hookable
from tests.content.test_games_own import Beast, Studio
from tests.support import ModFolder


class Duellist:
    hp: Exposed[int] = 10_000

    @hookable
    def hurt(self, amount: int) -> None:
        self.hp -= amount


class Match:
    duellist: Exposed[Duellist]

    def __init__(self):
        self.duellist = Duellist()

    def attach(self, context):
        context.on_tick(lambda dt: self.duellist.hurt(context.random.randrange(3)))

    def serialize(self):
        return self.duellist.hp


def folder(tmp_path, n):
    mods = ModFolder(tmp_path / f"mods{n}")
    mods.write(
        "sharp.lua",
        f"""mod:hook_all("Duellist", {{
          before_hurt = function(_, amount) return {{ amount = amount + {n} }} end,
        }})
        mod:spawn(function()
          while true do mod:wait(0.05) mod.storage.n = (mod.storage.n or 0) + mod:random(9) end
        end)""",
    )
    mods.write(
        "count.py",
        f"""
        import asyncio
        def awake(mod):
            async def jab():
                await asyncio.gather(asyncio.sleep(0), asyncio.sleep(0))
                mod.game.duellist.hurt({n})
                mod.storage["at"] = mod.time
            mod.every(0.1, jab)
            mod.log({n})
        """,
    )
    return mods


def test_fifty_hosts_on_one_loop_each_end_as_they_do_alone(tmp_path, caplog):
    caplog.set_level(logging.INFO, "modhost")
    folders, ended, hosts = [folder(tmp_path, n) for n in range(50)], {}, {}

    async def play(n, everyone_is_in=None):
        async with Host(Match(), folders[n], seed=n) as host:
            hosts[n] = host
            while everyone_is_in and not everyone_is_in():
                await anyio.sleep(0)
            for _ in range(20):
                await host.tick()
            host.game.duellist.hurt(1)  # Outside a call, it is the host that this task entered.
            storage = {id: dict(each.storage) for id, each in host.mods.items()}
            ended.setdefault(n, []).append((host.game.duellist.hp, storage, host.faults))

    async def together():
        async with anyio.create_task_group() as group:
            for n in range(50):
                group.start_soon(play, n, lambda: len(hosts) == 50)

    anyio.run(together)
    said = {each.getMessage(): each.host for each in caplog.records}
    assert said == {f"[count] {n}": host for n, host in hosts.items()}
    for n in range(50):
        anyio.run(play, n)
    assert [n for n, (first, second) in ended.items() if first != second or first[2]] == []
    assert len({first[0] for first, _ in ended.values()}) == 50


def test_the_current_host_is_the_one_that_is_called_or_else_the_last_entered(tmp_path):
    def damage():
        (duellist := Duellist()).hurt(0)
        return 10_000 - duellist.hp

    def in_a_thread():
        (thread := threading.Thread(target=lambda: seen.append(damage()))).start()
        thread.join()

    seen = []
    with SyncHost(Match(), folder(tmp_path, 1)) as first:
        in_a_thread()
        with SyncHost(Match(), folder(tmp_path, 2)):
            in_a_thread()
            seen += damage(), first.run(damage), damage()
        seen.append(damage())
    assert [*seen, damage()] == [1, 0, 2, 1, 2, 1, 0]


def test_hosts_on_threads_keep_their_own_hooks(tmp_path):
    lost, barrier = {}, threading.Barrier(4)

    def play(n):
        with SyncHost(Match(), folder(tmp_path, n), only=["sharp"]) as host:
            barrier.wait(60)
            for _ in range(10):
                host.reload("sharp")
                host.game.duellist.hurt(0)
            lost[n] = 10_000 - host.game.duellist.hp

    threads = [threading.Thread(target=play, args=[n]) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert lost == {0: 0, 1: 10, 2: 20, 3: 30}


@pytest.mark.anyio
async def test_a_mod_does_not_pay_for_its_namesake_in_another_host(tmp_path):
    slow, quick = ModFolder(tmp_path / "slow"), ModFolder(tmp_path / "quick")
    busy = "for n = 1, 2e6 do end"
    slow.write("m.lua", f"for _ = 1, 40 do mod:spawn(function() mod:wait(0) {busy} end) end")
    quick.write(
        "m.lua", "for _ = 1, 40 do mod:spawn(function() mod:wait(0) for n = 1, 2e4 do end end) end"
    )
    async with (
        Host(object(), slow, limits=Limits(tick_seconds=60)) as first,
        Host(object(), quick, limits=Limits(tick_seconds=0.15)) as second,
    ):
        async with anyio.create_task_group() as group:
            group.start_soon(first.tick)
            group.start_soon(second.tick)
        assert (first.faults, second.faults) == ([], [])


def test_a_registry_serves_one_open_host_at_a_time(mods):
    beasts = Registry("beast", Beast, key="slug")
    mods.write("m/content/beast.toml", '[define.bat]\nname = "Bat"\nhp = 4')
    with SyncHost(Studio(beasts), mods):
        with pytest.raises(ModError, match="a Registry for each host"):
            SyncHost(Studio(beasts), mods).__enter__()
        assert beasts.names() == ["m:bat"]
    with SyncHost(Studio(beasts), mods):
        assert beasts.names() == ["m:bat"]
