import pytest

from modhost.tower import Tower


@pytest.fixture(params=["reload", "restore", "snapshot"])
def restart(request, tmp_path):
    """Restarts the mod `m` in one of the ways that must keep its state, and returns the reply."""

    def restart(host):
        if request.param == "snapshot":
            host.restore(host.snapshot())
            return None
        if request.param == "reload":
            return host.command("reload m")
        host.save(tmp_path / "slot.json")
        return host.command(f"restore {tmp_path / 'slot.json'}")

    return restart


@pytest.fixture
def tower(mods, start):
    """Starts the tower with one mod, `m`, in the language that its source is in."""

    def tower(source, **options):
        mods.write("m.py" if "def " in source else "m.lua", source)
        return start(Tower(), **options)

    return tower
