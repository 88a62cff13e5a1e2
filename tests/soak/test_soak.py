import pytest

from tests.soak.bot import Soak


@pytest.mark.anyio
@pytest.mark.usefixtures("sandbox")
async def test_a_short_soak_never_raises_or_sticks_and_replays_as_recorded(tmp_path, anyio_backend):
    soak = Soak(tmp_path, seed={"asyncio": 1, "trio": 2}[anyio_backend])
    async with soak.host:
        for _ in range(100):
            await soak.act()
    assert len(soak.done) == 10
    assert soak.sandboxed_edits
    assert await soak.replay() > 100
