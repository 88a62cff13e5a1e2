import pytest

from modhost.world import World


@pytest.fixture(params=["asyncio", "trio"])
def anyio_backend(request):
    return request.param


@pytest.fixture
def world():
    return World()


@pytest.fixture
def floor(world):
    floor = world.add_map("floor", 5, 4)
    world.hero.set_floor(floor, 0, 0)
    return floor


@pytest.fixture
def ground(floor):
    return floor.add_layer("ground")


@pytest.fixture
def wall(world):
    return world.blocks.define("wall", solid=True)


@pytest.fixture
def bat(world, floor):
    world.enemy_kinds.define("bat", hp=35, atk=38, defence=3, gold=3)
    return floor.spawn_enemy("bat", 1, 0)


@pytest.fixture
def record():
    """`record(obj, *hooks)` gives the list that all such calls go to, as (hook, *arguments)."""
    calls = []

    def recorder(name):
        return lambda *args: calls.append((name, *args[1:]))

    def record(target, *names):
        target.add_hook(**{name: recorder(name) for name in names})
        return calls

    return record
