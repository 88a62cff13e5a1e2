import pytest

from modhost import Host
from tests.hooks.workshop import Workshop


@pytest.fixture
def shop():
    return Workshop()


@pytest.fixture
def install(mods):
    def install(sources):
        for name, source in sources.items():
            mods.write(f"{name}.{source.suffix}", source.text)
        return mods

    return install


@pytest.fixture
def play(shop, install, start):
    """Enters a `SyncHost` with these mods. None may fail to load, unless `faulty`."""

    def play(*, faulty=False, **sources):
        install(sources)
        host = start(shop)
        assert faulty or not host.faults
        return host

    return play


@pytest.fixture
def hosting(shop, install):
    """A `Host` with these mods, to be entered."""
    return lambda **sources: Host(shop, install(sources))
